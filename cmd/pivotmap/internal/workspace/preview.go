package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

// Preview returns the tools as they are, and as they would be after importing
// the environments over any of the same names. It imports nothing.
func (w *Workspace) Preview(ctx context.Context, envs []scenario.Environment, name string) (before, after scenario.Catalog, result ImportResult, err error) {
	s, err := w.Current(ctx, graph.Environment, graph.Tool, graph.EntityType)
	if err != nil {
		return before, after, result, err
	}
	if before, err = graph.ReadCatalog(s); err != nil {
		return before, after, result, err
	}
	im, err := w.planImport(s, envs, ImportOptions{Name: name, Replace: true})
	if err != nil {
		return before, after, result, err
	}
	after.Pivots = before.Pivots
	after.Environments = append(slices.DeleteFunc(slices.Clone(before.Environments), func(env scenario.Environment) bool {
		_, replaced := im.taken[env.Name]
		return replaced || slices.Contains(im.result.Removed, env.Name)
	}), im.written...)
	slices.SortFunc(after.Environments, func(a, b scenario.Environment) int { return strings.Compare(a.Name, b.Name) })
	return before, after, im.result, nil
}
