// Package audittest gives tests the public recordings, with their tools labelled.
package audittest

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/ingest/traces"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

// AgentDojo returns the tools and recorded runs of AgentDojo's two suites, or skips the test.
func AgentDojo(tb testing.TB) (scenario.Catalog, []scenario.Trace) {
	tb.Helper()
	catalog := Catalog(tb, testenv.Data(tb, "agentdojo", "banking.json"), testenv.Data(tb, "agentdojo", "workspace.json"))
	var all []scenario.Trace
	for trace, err := range traces.Read(tb.Context(), testenv.Data(tb, "agentdojo", "traces.jsonl.gz")) {
		require.NoError(tb, err)
		all = append(all, trace)
	}
	return catalog, all
}

// Catalog reads and labels tool files, which must be named in the order of their environments.
func Catalog(tb testing.TB, paths ...string) (catalog scenario.Catalog) {
	tb.Helper()
	environments, _ := tools.Read(tb.Context(), paths...)
	require.Len(tb, environments, len(paths))
	labeler, err := label.New()
	require.NoError(tb, err)
	for _, env := range environments {
		env, err = labeler.Label(env, nil)
		require.NoError(tb, err)
		slices.SortFunc(env.Tools, func(a, b scenario.Tool) int { return cmp.Compare(a.Name, b.Name) })
		catalog.Environments = append(catalog.Environments, env)
	}
	return catalog
}
