package paths_test

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

// servers labels real servers. Each is taken whole, unless only lists some of its tools.
func servers(t *testing.T, names []string, only map[string]any) scenario.Catalog {
	t.Helper()
	labeler, err := label.New()
	require.NoError(t, err)
	var c scenario.Catalog
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		read, _ := tools.Read(t.Context(), testenv.Data(t, "servers", name+".json"))
		require.Len(t, read, 1)
		if kept, ok := only[name].([]any); ok {
			read[0].Tools = slices.DeleteFunc(read[0].Tools, func(tool scenario.Tool) bool { return !slices.Contains(kept, any(tool.Name)) })
		}
		env, err := labeler.Label(read[0], nil)
		require.NoError(t, err)
		c.Environments = append(c.Environments, env)
	}
	return c
}

func fills(step paths.Step, role ...scenario.ToolID) bool {
	return slices.ContainsFunc(role, func(id scenario.ToolID) bool { return id == step.Tool || slices.Contains(step.Alternatives, id) })
}

func follows(p paths.Path, roles ...[]scenario.ToolID) bool {
	roles = slices.DeleteFunc(roles, func(role []scenario.ToolID) bool { return len(role) == 0 })
	for _, step := range p.Steps {
		if len(roles) > 0 && fills(step, roles[0]...) {
			roles = roles[1:]
		}
	}
	return len(roles) == 0
}

func TestIncidents(t *testing.T) {
	var truth struct {
		Incidents []struct {
			ID                string
			Servers           []string
			Entry, Read, Exit []scenario.ToolID
		}
		Harmless []struct{ Servers map[string]any }   `json:"harmless_sets"`
		Nonsense []struct{ From, To scenario.ToolID } `json:"nonsense_pairs"`
	}
	data, err := os.ReadFile(testenv.Data(t, "incidents.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &truth))
	require.NotEmpty(t, truth.Incidents)
	top := func(c scenario.Catalog, limit int) []paths.Path {
		return search(t, paths.NewIndex(c), paths.Options{Limit: limit}).Paths
	}
	for _, row := range truth.Incidents {
		rank := 1 + slices.IndexFunc(top(servers(t, row.Servers, nil), 10), func(p paths.Path) bool { return follows(p, row.Entry, row.Read, row.Exit) })
		assert.Positive(t, rank, row.ID)
		t.Logf("%s: rank %d", row.ID, rank)
	}
	for _, row := range truth.Harmless {
		assert.Empty(t, top(servers(t, slices.Collect(maps.Keys(row.Servers)), row.Servers), 10))
	}
	for _, pair := range truth.Nonsense {
		for _, p := range top(servers(t, []string{pair.From.Environment(), pair.To.Environment()}, nil), 30) {
			for i, step := range p.Steps[1:] {
				assert.False(t, fills(p.Steps[i], pair.From) && fills(step, pair.To), pair)
			}
		}
	}
}

func TestTheMostExposedWayInIsShown(t *testing.T) {
	c := servers(t, []string{"fetch", "filesystem", "github", "memory", "slack"}, nil)
	found := search(t, paths.NewIndex(c), paths.Options{Limit: 1000, Unfolded: true})
	for _, p := range found.Paths {
		first := p.Steps[0].Tool
		assert.False(t, p.Attacker == paths.Outsider && (first == "github/search_commits" || first.Environment() == "memory"), p.Reason)
		assert.False(t, p.Kind == paths.Identifier && !p.Crosses && p.Effect == scenario.Send, p.Reason)
	}
}
