package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/scenario"
)

// ErrEmpty means that a job needs tools and none are imported.
var ErrEmpty = errors.New("no tools are imported yet; run `pivotmap import PATH` first, or try `pivotmap demo`")

// Current loads the labels after bringing the graph in line with the config's
// corrections, which must name what is real. The labels must include Environment, Tool and EntityType.
func (w *Workspace) Current(ctx context.Context, labels ...graph.Label) (*graph.Snapshot, error) {
	return w.corrected(ctx, w.checkCorrections, labels...)
}

// unchecked is for jobs whose corrections may name tools that the graph does not hold yet.
func unchecked(*graph.Snapshot) error { return nil }

func (w *Workspace) corrected(ctx context.Context, check func(*graph.Snapshot) error, labels ...graph.Label) (*graph.Snapshot, error) {
	s, err := w.Load(ctx, labels...)
	if err == nil {
		err = check(s)
	}
	if err != nil {
		return nil, err
	}
	if len(w.outdated(s)) == 0 {
		return s, nil
	}
	if _, err := w.relabel(ctx, w.outdated); err != nil {
		return nil, err
	}
	return w.Load(ctx, labels...)
}

// Tools returns the catalog without its atoms, which loads faster. It may be empty.
func (w *Workspace) Tools(ctx context.Context) (scenario.Catalog, error) {
	s, err := w.Current(ctx, graph.Environment, graph.Tool, graph.EntityType)
	if err != nil {
		return scenario.Catalog{}, err
	}
	c, err := graph.ReadCatalog(s)
	w.creditEdits(s, c)
	return c, err
}

// SomeTools is [Workspace.Tools] for jobs where an empty graph could pass for a safe one. It returns ErrEmpty then.
func (w *Workspace) SomeTools(ctx context.Context) (scenario.Catalog, error) {
	c, err := w.Tools(ctx)
	if err == nil && len(c.Environments) == 0 {
		err = ErrEmpty
	}
	return c, err
}

// Catalog returns the tools, atoms and observed pivots, or ErrEmpty.
func (w *Workspace) Catalog(ctx context.Context) (scenario.Catalog, error) {
	s, err := w.Current(ctx, graph.Environment, graph.Tool, graph.EntityType, graph.Atom, graph.Risk, graph.FailureMode)
	if err != nil {
		return scenario.Catalog{}, err
	}
	c, err := graph.ReadCatalog(s)
	if err != nil {
		return c, err
	}
	if len(c.Environments) == 0 {
		return c, ErrEmpty
	}
	w.creditEdits(s, c)
	followEdits(s, &c)
	return c, nil
}

// followEdits generates atoms afresh for tools that were edited in the graph.
func followEdits(s *graph.Snapshot, c *scenario.Catalog) {
	edited := map[scenario.ToolID]bool{}
	var fresh []scenario.Atom
	for _, env := range c.Environments {
		before := len(edited)
		for _, tool := range env.Tools {
			if graph.Edited(s, tool) {
				edited[tool.ID()] = true
			}
		}
		if len(edited) > before {
			fresh = append(fresh, slices.DeleteFunc(library.Atoms(env), func(a scenario.Atom) bool { return !edited[a.Tool] })...)
		}
	}
	if len(edited) == 0 {
		return
	}
	c.Atoms = slices.DeleteFunc(c.Atoms, func(a scenario.Atom) bool { return a.Origin == scenario.Generated && edited[a.Tool] })
	c.Atoms = append(c.Atoms, fresh...)
	slices.SortFunc(c.Atoms, func(a, b scenario.Atom) int { return cmp.Compare(a.ID, b.ID) })
}

// Only narrows a catalog to one environment. An empty name keeps all of it.
func Only(c scenario.Catalog, name string) (scenario.Catalog, error) {
	if name == "" {
		return c, nil
	}
	env, ok := c.Environment(name)
	if !ok {
		return c, unknownEnvironment(name)
	}
	atoms := slices.DeleteFunc(slices.Clone(c.Atoms), func(a scenario.Atom) bool { return a.Environment() != name })
	return scenario.Catalog{Environments: []scenario.Environment{env}, Atoms: atoms}, nil
}

// AddAtoms stores atoms that were not generated, replacing earlier ones with the same ids.
func (w *Workspace) AddAtoms(ctx context.Context, atoms []scenario.Atom) error {
	return w.Update(ctx, graph.CatalogLabels(), func(s *graph.Snapshot) (graph.Batch, error) {
		for _, atom := range atoms {
			if node, _ := s.Node(graph.Key{Label: graph.Atom, ID: atom.ID}); node.Props.String("origin") == string(scenario.Generated) {
				return graph.Batch{}, fmt.Errorf("atom id %q belongs to a generated atom; choose another", atom.ID)
			}
		}
		edit := graph.EditCatalog(s)
		edit.PutAtoms(atoms)
		return edit.Batch(), nil
	})
}
