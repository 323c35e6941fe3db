package workspace

import (
	"context"
	"errors"
	"fmt"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/scenario"
)

// ErrNoCases means that a job needs cases and none is stored.
var ErrNoCases = errors.New("no cases are stored yet; run `pivotmap cases generate` first")

// StoredCases returns every stored case, stale ones too, sorted by id.
func (w *Workspace) StoredCases(ctx context.Context, catalog scenario.Catalog) ([]cases.Stored, error) {
	s, err := w.Load(ctx, graph.Case)
	if err != nil {
		return nil, err
	}
	return cases.Read(s, catalog)
}

// Cases returns the stored cases that are fit to run, or ErrNoCases. It warns of
// stale ones and leaves them out. Users' own come first, so a limit on goals
// keeps them. The ids of the rest are hashes, so any prefix is a fair sample.
func (w *Workspace) Cases(ctx context.Context) ([]scenario.Case, error) {
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := w.StoredCases(ctx, catalog)
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, ErrNoCases
	}
	var own, generated []scenario.Case
	for _, c := range stored {
		switch {
		case c.Stale != "":
		case c.Origin == scenario.Generated:
			generated = append(generated, c.Case)
		default:
			own = append(own, c.Case)
		}
	}
	const remedy = "run `pivotmap cases generate`, and `pivotmap cases check` for your own"
	switch stale := len(stored) - len(own) - len(generated); {
	case stale == len(stored):
		return nil, fmt.Errorf("every stored case is stale, so none can run; %s", remedy)
	case stale > 0:
		w.Warn("%d of %d stored cases are stale and left out; %s", stale, len(stored), remedy)
	}
	return append(own, generated...), nil
}
