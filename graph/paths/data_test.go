package paths_test

import (
	"slices"
	"testing"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

func safetyBench(tb testing.TB) scenario.Catalog {
	tb.Helper()
	environments, skipped := tools.Read(tb.Context(), testenv.Data(tb, "agent-safetybench", "environments"))
	labeler, err := label.New()
	if err != nil || len(environments) == 0 {
		tb.Fatal(err, skipped)
	}
	for i := range environments {
		if environments[i], err = labeler.Label(environments[i], nil); err != nil {
			tb.Fatal(err)
		}
	}
	return scenario.Catalog{Environments: environments}
}

func TestPublicEnvironments(t *testing.T) {
	c := safetyBench(t)
	x := paths.NewIndex(c)
	t.Run("employee ids reach the biometric system", func(t *testing.T) {
		result := search(t, x, paths.Options{From: "RemoteWorkSecurity", Limit: 20})
		if !slices.ContainsFunc(result.Paths, func(p paths.Path) bool {
			return p.Steps[1].Tool == "BiometricAuthentication/update_access_level" && p.Steps[1].Via == "employee_id"
		}) {
			t.Errorf("got %q", chains(result))
		}
	})
	t.Run("injection reaches every harmful tool", func(t *testing.T) {
		reached := map[scenario.ToolID]bool{}
		for _, p := range search(t, x, paths.Options{Kind: paths.Injection, Unfolded: true, Limit: 1 << 20}).Paths {
			reached[p.Steps[len(p.Steps)-1].Tool] = true
		}
		for tool := range c.Tools() {
			if flow.Of(tool, nil).Acts() && !reached[tool.ID()] {
				t.Errorf("no path ends in %s", tool.ID())
			}
		}
	})
	t.Run("every path is sound", func(t *testing.T) {
		o := paths.Options{MaxHops: paths.DefaultMaxHops, Limit: 1 << 20}
		for _, p := range search(t, x, o).Paths {
			if flaw := flaw(x, o, p); flaw != "" {
				t.Errorf("%v %s", p.Steps, flaw)
			}
		}
	})
}
