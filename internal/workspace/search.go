package workspace

import (
	"context"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/scenario"
)

// Searcher indexes the atoms by their descriptions.
func (w *Workspace) Searcher(ctx context.Context, atoms []scenario.Atom) (*retrieval.Searcher, error) {
	return retrieval.NewSearcher(ctx, retrieval.Lexical{}, retrieval.NewMemory(), planner.Documents(atoms))
}

// Planner returns a planner for the catalog, with the config's constants.
func (w *Workspace) Planner(ctx context.Context, c scenario.Catalog) (*planner.Planner, error) {
	searcher, err := w.Searcher(ctx, c.Atoms)
	if err != nil {
		return nil, err
	}
	return planner.New(ctx, c, searcher, w.Config.Planner)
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
