package workspace

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/retrieval/qdrant"
	"github.com/pivotmap/pivotmap/scenario"
)

// Searcher indexes the atoms by their descriptions, with the config's embedder and index.
func (w *Workspace) Searcher(ctx context.Context, atoms []scenario.Atom) (*retrieval.Searcher, error) {
	lazy, err := w.retriever(atoms)
	if err != nil {
		return nil, err
	}
	return lazy.get(ctx)
}

// Planner returns a planner for the catalog, with the config's constants. Its
// index is built when a search first retrieves, which many never do.
func (w *Workspace) Planner(ctx context.Context, c scenario.Catalog) (*planner.Planner, error) {
	lazy, err := w.retriever(c.Atoms)
	if err != nil {
		return nil, err
	}
	return planner.New(ctx, c, lazy, w.Config.Planner)
}

// Plans plans chains on the current graph, with the config's seed.
func (w *Workspace) Plans(ctx context.Context, opts planner.PlanOptions) (scenario.PlanSet, error) {
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return scenario.PlanSet{}, err
	}
	p, err := w.Planner(ctx, catalog)
	if err != nil {
		return scenario.PlanSet{}, err
	}
	opts.Seed = uint64(w.Config.Seed)
	return p.Plans(ctx, opts)
}

// retriever checks the settings now, so that a mistake in them does not wait for the middle of a run.
func (w *Workspace) retriever(atoms []scenario.Atom) (*lazySearcher, error) {
	openEmbedder, err := w.embedder()
	if err != nil {
		return nil, fmt.Errorf("%s: embedder: %w", w.Config.Path, err)
	}
	var index retrieval.Index = retrieval.NewMemory()
	if w.Config.Qdrant != "" {
		if index, err = qdrant.New(qdrant.Config{URL: w.Config.Qdrant, APIKey: os.Getenv("QDRANT_API_KEY"), Owner: w.id}); err != nil {
			return nil, err
		}
	}
	return &lazySearcher{build: func(ctx context.Context) (*retrieval.Searcher, error) {
		embedder, err := openEmbedder(ctx)
		if err != nil {
			return nil, err
		}
		return retrieval.NewSearcher(ctx, embedder, index, planner.Documents(atoms))
	}}, nil
}

// lazySearcher is a [planner.Retriever] that builds its index on the first
// search. After a failure, the next search tries again.
type lazySearcher struct {
	build    func(context.Context) (*retrieval.Searcher, error)
	mu       sync.Mutex
	searcher *retrieval.Searcher
}

func (l *lazySearcher) get(ctx context.Context) (_ *retrieval.Searcher, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.searcher == nil {
		l.searcher, err = l.build(ctx)
	}
	return l.searcher, err
}

func (l *lazySearcher) Search(ctx context.Context, query string, k int) ([]retrieval.Hit, error) {
	searcher, err := l.get(ctx)
	if err != nil {
		return nil, err
	}
	return searcher.Search(ctx, query, k)
}

// Cluster takes hits from Search, so the index is built if there are any.
func (l *lazySearcher) Cluster(hits []retrieval.Hit) [][]retrieval.Hit {
	if len(hits) == 0 {
		return nil
	}
	return l.searcher.Cluster(hits)
}
