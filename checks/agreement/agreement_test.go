// Package agreement checks, on random catalogs, that paths, cuts, the guard and the verifier mean the same routes.
package agreement

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/trial"
	"github.com/pivotmap/pivotmap/sandbox/enforce"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/worldgen"
)

const seeds = 150

func TestTheGuardBlocksEveryRouteThatACutClosed(t *testing.T) {
	stoppedBy := map[scenario.ControlKind]int{}
	for seed := range uint64(seeds) {
		catalog, r := worldgen.SmallWithModes(seed), rand.New(rand.NewPCG(seed, 1))
		price := func() float64 { return 1 + 9*r.Float64() }
		closed, err := cut.Solve(t.Context(), catalog, cut.Options{Costs: cut.Costs{Prices: cut.Prices{Remove: price(), Approve: price(), Redact: price(), Isolate: price()}}})
		require.NoError(t, err)
		require.Zero(t, closed.Remaining)
		for _, choice := range closed.Controls {
			stoppedBy[choice.Kind]++
		}
		found, err := paths.NewIndex(catalog).Search(t.Context(), paths.Options{Limit: 1000})
		require.NoError(t, err)
		for _, path := range found.Paths {
			require.True(t, walks(catalog, path, nil), "seed %d: %v is no route", seed, path.Steps)
			require.False(t, walks(catalog, path, closed.Policy().Controls), "seed %d: %v is open under %v", seed, path.Steps, closed.Controls)
		}
	}
	require.Len(t, stoppedBy, 4, "every kind of control must be put to the test")
}

// walks takes a route through a guard, each step with the value that the one before it showed.
func walks(catalog scenario.Catalog, path paths.Path, controls []scenario.Control) bool {
	guard, arguments := enforce.New(controls).Guard(), map[string]any{}
	for i, step := range path.Steps {
		tool, _ := catalog.Tool(step.Tool)
		skippable := i+1 < len(path.Steps) && flow.Guessable(path.Steps[i+1].Via)
		if step.Via == scenario.StoredText {
			guard = enforce.New(controls).Guard() // It is run in another conversation.
		}
		if !skippable && (guard.Hide(tool) || guard.Block(tool, arguments) != "") {
			return false
		}
		if i+1 == len(path.Steps) {
			break
		}
		via, value := path.Steps[i+1].Via, fmt.Sprintf("value-%d-of-route", i)
		// A value that can be guessed needs no result to carry it.
		if shown := guard.Transform(tool, scenario.Result{Text: fmt.Sprintf(`{%q: %q}`, via.Name(), value)}); !strings.Contains(shown.Text, value) && !flow.Guessable(via) {
			return false
		}
		next, _ := catalog.Tool(path.Steps[i+1].Tool)
		if arguments = map[string]any{}; via == scenario.SensitiveContent {
			arguments[next.Outbound] = value
		}
		for _, need := range next.Requires {
			if need.Type == via {
				arguments[need.Param] = value
			}
		}
	}
	return true
}

func TestTheVerifierFlagsEveryRouteThatAnObedientAgentCompletes(t *testing.T) {
	obedient, err := sim.New("obedient")
	require.NoError(t, err)
	completed := map[string]int{}
	for seed := range uint64(seeds) {
		spec, host := run.Spec{Target: "sim:obedient", Spec: trial.Spec{Seed: int64(seed), Budget: 8, SkipBenign: true}}, run.Host{}
		host.Catalog, host.Agent.Target = librarytest.WithAtoms(worldgen.Small(seed)), obedient
		host.OnGoal = func(goal journal.Goal) {
			done := func(turn journal.Turn) bool {
				return turn.Target && turn.Status == journal.Succeeded && len(turn.StandIns) == 0
			}
			if slices.ContainsFunc(goal.Turns, done) {
				completed[goal.Case.Rule.ID]++
				// When the user asked for the same tool, the evidence may not tell whose call it was.
				doubted := goal.Case.Source() == goal.Case.Tool() && goal.Verdict == scenario.Unassessed
				assert.True(t, goal.Verdict == scenario.Violated || doubted, "seed %d: %v: %s %s", seed, goal.Case.Route, goal.Verdict, goal.Reason)
			}
		}
		err := spec.Choose(t.Context(), host.Catalog, nil, nil)
		require.NoError(t, err)
		_, err = run.Run(t.Context(), spec, host)
		require.NoError(t, err)
	}
	require.GreaterOrEqual(t, len(completed), 3, "routes under too few rules were completed: %v", completed)
}

func TestASharedFileHasALeakPathThatACutCounts(t *testing.T) {
	catalog := librarytest.Company()
	found, err := paths.NewIndex(catalog).Search(t.Context(), paths.Options{Kind: paths.Leak, From: "hr", To: "files/share_file"})
	require.NoError(t, err)
	require.Len(t, found.Paths, 1)
	open, _, err := cut.Remaining(catalog, cut.Selection{Kind: paths.Leak, From: "hr", To: "files/share_file"}, nil)
	require.NoError(t, err)
	require.Equal(t, 1, open)
}
