package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/scenario"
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

// TitledTaxonomy returns the trees, and the titles of their sources by id.
func (w *Workspace) TitledTaxonomy(ctx context.Context) (taxonomy.Taxonomy, map[string]string, error) {
	s, err := w.Load(ctx, taxonomy.Labels()...)
	if err != nil {
		return taxonomy.Taxonomy{}, nil, err
	}
	titles := map[string]string{}
	for _, source := range taxonomy.ReadSources(s) {
		titles[source.ID] = source.Title
	}
	t, err := taxonomy.Read(s)
	return t, titles, err
}

// Environments returns the imported environments, which may be none.
func (w *Workspace) Environments(ctx context.Context) ([]scenario.Environment, error) {
	catalog, err := w.Catalog(ctx)
	if errors.Is(err, ErrEmpty) {
		err = nil
	}
	return catalog.Environments, err
}

// nameEmbedder returns what merges and places concepts by meaning, or nil with the lexical embedder,
// which knows no more than the extractor's own word lists. After a failure it warns, and gives nothing.
func (w *Workspace) nameEmbedder(ctx context.Context) func([]string) [][]float32 {
	if spec := strings.TrimSpace(w.Config.Embedder); spec == "" || strings.EqualFold(spec, "lexical") {
		return nil
	}
	var embedder retrieval.Embedder
	open, failure := w.embedder()
	warn := sync.OnceFunc(func() { w.Warn("the trees grow without the embedder: %v", failure) })
	return func(names []string) (vectors [][]float32) {
		if failure == nil && embedder == nil {
			embedder, failure = open(ctx)
		}
		if failure == nil {
			vectors, failure = embedder.Embed(ctx, names)
		}
		if failure != nil {
			warn()
			return nil
		}
		return vectors
	}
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
	opts := taxonomy.GrowOptions{MinSources: w.Config.Taxonomy.MinSources, Embed: w.nameEmbedder(ctx)}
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
