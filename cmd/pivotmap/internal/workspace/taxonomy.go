package workspace

import (
	"context"
	"fmt"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// Taxonomy returns the three trees with their evidence: the stored ones, or the
// starter set when none are stored.
func (w *Workspace) Taxonomy(ctx context.Context) (taxonomy.Taxonomy, error) {
	s, err := w.Load(ctx, taxonomy.Labels()...)
	if err != nil {
		return taxonomy.Taxonomy{}, err
	}
	return taxonomy.Read(s)
}

// GrowTaxonomy brings the trees in line with all stored sources and says what changed.
// A configured model first reads the sources that are new to it.
func (w *Workspace) GrowTaxonomy(ctx context.Context) (taxonomy.Changes, error) {
	summaries, err := w.summarise(ctx)
	if err != nil {
		return taxonomy.Changes{}, err
	}
	before, after, err := w.EditTaxonomy(ctx, func(t taxonomy.Taxonomy) (taxonomy.Taxonomy, error) { return t.WithSummaries(summaries), nil })
	return after.Since(before), err
}

// EditTaxonomy applies an edit to the trees, grows them from the stored sources
// and stores them, with the environments' classes, in one batch. It returns the
// trees before and after. The edit may run more than once.
func (w *Workspace) EditTaxonomy(ctx context.Context, edit func(taxonomy.Taxonomy) (taxonomy.Taxonomy, error)) (before, after taxonomy.Taxonomy, err error) {
	opts := taxonomy.GrowOptions{MinSources: w.Config.Taxonomy.MinSources}
	if opts.MinSources < 0 {
		return before, after, fmt.Errorf("%s: taxonomy.min_sources must be 1 or more, not %d", w.Config.Path, opts.MinSources)
	}
	labels := append(taxonomy.Labels(), graph.Environment, graph.Tool, graph.Atom, graph.Case)
	err = w.Update(ctx, labels, func(s *graph.Snapshot) (batch graph.Batch, err error) {
		if before, err = taxonomy.Read(s); err != nil {
			return batch, err
		}
		if after, err = edit(before); err != nil {
			return batch, err
		}
		after = after.Grow(taxonomy.ReadSources(s), opts)
		batch = after.Batch(s)
		batch.Add(after.ClassBatch(s))
		return batch, ctx.Err()
	})
	return before, after, err
}

// ClassifyEnvironments links every imported environment to its environment
// classes, and stores the starter set first if the graph holds no trees yet.
// Call it after a change to environments, and before linking to a concept's node.
func (w *Workspace) ClassifyEnvironments(ctx context.Context) error {
	labels := []graph.Label{graph.Risk, graph.Method, graph.EnvironmentClass, graph.FailureMode, graph.Environment, graph.Tool}
	return w.Update(ctx, labels, func(s *graph.Snapshot) (batch graph.Batch, err error) {
		t, err := taxonomy.Read(s)
		if err != nil {
			return batch, err
		}
		if !taxonomy.Stored(s) {
			batch = t.Batch(s)
		}
		batch.Add(t.ClassBatch(s))
		return batch, nil
	})
}
