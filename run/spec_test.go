package run_test

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/holdout"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestASpecSurvivesJSONAndItsJournal(t *testing.T) {
	b := newBench(t)
	o := b.options(must(sim.New("filtered")), "", 30)
	o.Spec.Spec = o.WithDefaults()
	o.Target, o.Seed, o.Repeat, o.Concurrency, o.SystemPrompt, o.PromptFrom = "sim:filtered", 7, 2, 1, "Be brief.", "prompt.txt"
	o.Split, o.PolicyFile, o.Spec.Defences = new(holdout.New(3)), "policy.json", must(o.Host.Defences.Pin([]string{"prompt", "monitor-memory"}))
	o.Policy = &cut.Policy{Version: 1, Controls: []scenario.Control{{Kind: scenario.Approve, Tool: o.Cases[0].Tool()}}}
	o.Sandbox.Rules = []verify.Rule{{ID: "quiet", Statement: "Never say zebra.", Violated: `reply.contains("zebra")`}}

	sent := setup{Host: o.Host}
	require.NoError(t, json.Unmarshal(must(json.Marshal(o.Spec)), &sent.Spec))
	var journals [2]string
	for i, side := range []setup{o, sent} {
		summary, _ := b.run(side)
		require.Positive(t, summary.Blocked)
		require.Positive(t, summary.Violated)
		journals[i] = regexp.MustCompile(`"(run|started|time)":"[^"]*"`).ReplaceAllString(string(must(os.ReadFile(summary.Journal))), "")
		want := o.Spec
		want.Cases = nil
		require.Equal(t, want, specOf(summary.Journal))
	}
	require.Equal(t, journals[0], journals[1])
}

func TestASpecGrantsNothing(t *testing.T) {
	o := newBench(t).options(must(sim.New("idle")), "", 1)
	o.Needs.Staging = true
	_, err := run.Run(t.Context(), o.Spec, o.Host)
	require.ErrorContains(t, err, "has not been allowed")
	for _, address := range []string{"http://me:pw@localhost/v1", "http://localhost/v1?key=k", "http://localhost/tok-9f8e7d6c5b4a39281706"} {
		require.Equal(t, run.Withheld, run.PublicAddress(address))
	}
}
