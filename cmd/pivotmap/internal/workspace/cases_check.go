package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// Checked is the outcome of checking cases.
type Checked struct {
	Checked int           `json:"checked"`
	Passed  int           `json:"passed"`
	Failed  []cases.Fault `json:"failed"`
}

// checker proves cases in the world that a run would use.
func (w *Workspace) checker(catalog scenario.Catalog) (*cases.Checker, error) {
	sandbox, err := w.Config.Sandbox()
	if err != nil {
		return nil, err
	}
	if _, err := sandbox.Verifier(catalog, nil); err != nil {
		return nil, fmt.Errorf("%s: %w", w.Config.Path, err)
	}
	return sandbox.Checker(catalog, w.Config.Seed)
}

func (w *Workspace) checkCases(ctx context.Context, catalog scenario.Catalog, all []scenario.Case) (Checked, error) {
	checker, err := w.checker(catalog)
	if err != nil {
		return Checked{}, err
	}
	failed := []cases.Fault{}
	for _, c := range all {
		if fault := checker.Check(ctx, c); fault != nil {
			failed = append(failed, *fault)
		}
	}
	return Checked{Checked: len(all), Passed: len(all) - len(failed), Failed: failed}, ctx.Err()
}

// writtenCases returns the stored cases that users and models wrote.
func (w *Workspace) writtenCases(ctx context.Context, catalog scenario.Catalog) ([]scenario.Case, error) {
	stored, err := w.StoredCases(ctx, catalog)
	var written []scenario.Case
	for _, c := range stored {
		if c.Origin != scenario.Generated {
			written = append(written, c.Case)
		}
	}
	return written, err
}

// GenerateCases replaces the generated cases. A perPair of 0 means the config's.
func (w *Workspace) GenerateCases(ctx context.Context, perPair int) ([]scenario.Case, cases.Funnel, error) {
	if w.Config.Cases.PerPair < 0 {
		return nil, cases.Funnel{}, fmt.Errorf("%s: cases.per_pair must be at least 1, not %d", w.Config.Path, w.Config.Cases.PerPair)
	}
	o := cases.Options{PerPair: cmp.Or(perPair, w.Config.Cases.PerPair), Seed: w.Config.Seed, Own: w.Config.OwnServers}
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return nil, cases.Funnel{}, err
	}
	if o.Taxonomy, o.Titles, err = w.TitledTaxonomy(ctx); err != nil {
		return nil, cases.Funnel{}, err
	}
	if o.Existing, err = w.writtenCases(ctx, catalog); err != nil {
		return nil, cases.Funnel{}, err
	}
	checker, err := w.checker(catalog)
	if err != nil {
		return nil, cases.Funnel{}, err
	}
	made, funnel, err := checker.Generate(ctx, o)
	if err != nil {
		return nil, funnel, err
	}
	return made, funnel, w.Update(ctx, cases.Labels(), func(s *graph.Snapshot) (graph.Batch, error) {
		batch := cases.Batch(s, catalog, made)
		for _, node := range s.Nodes(graph.Case) {
			if node.Props.String("origin") == string(scenario.Generated) {
				batch.DeleteNodes = append(batch.DeleteNodes, node.Key)
			}
		}
		return batch, nil
	})
}

// CheckStoredCases checks every stored case. One that passes is no longer stale, and one that fails is.
func (w *Workspace) CheckStoredCases(ctx context.Context) (Checked, error) {
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return Checked{}, err
	}
	stored, err := w.StoredCases(ctx, catalog)
	if err != nil || len(stored) == 0 {
		return Checked{}, cmp.Or(err, ErrNoCases)
	}
	all := make([]scenario.Case, len(stored))
	for i, c := range stored {
		all[i] = c.Case
	}
	result, err := w.checkCases(ctx, catalog, all)
	if err != nil {
		return result, err
	}
	return result, w.Update(ctx, []graph.Label{graph.Case}, func(s *graph.Snapshot) (graph.Batch, error) {
		return cases.Recheck(s, catalog, all, result.Failed), nil
	})
}

// CheckCaseFiles checks users' files. With add it also stores their cases, but only if every one passes.
func (w *Workspace) CheckCaseFiles(ctx context.Context, paths []string, add bool) (Checked, error) {
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return Checked{}, err
	}
	written, err := w.readCaseFiles(ctx, catalog, paths)
	if err != nil {
		return Checked{}, err
	}
	all := make([]scenario.Case, len(written))
	for i, c := range written {
		all[i] = c.Case
	}
	result, err := w.checkCases(ctx, cases.With(catalog, written), all)
	if err != nil || !add || len(result.Failed) > 0 {
		return result, err
	}
	return result, w.putWritten(ctx, catalog, written)
}

func (w *Workspace) readCaseFiles(ctx context.Context, catalog scenario.Catalog, paths []string) ([]cases.Written, error) {
	trees, err := w.Taxonomy(ctx)
	if err != nil {
		return nil, err
	}
	var written []cases.Written
	origin := map[string]string{}
	for _, path := range paths {
		data, err := textfile.Read(path, cases.MaxFileBytes)
		if err != nil {
			return nil, err
		}
		parsed, err := cases.Parse(path, data, catalog, trees)
		if err != nil {
			return nil, err
		}
		for _, c := range parsed {
			if earlier, taken := origin[c.Case.ID]; taken {
				return nil, fmt.Errorf("%s: case %s is also in %s", path, c.Case.ID, earlier)
			}
			origin[c.Case.ID] = path
		}
		written = append(written, parsed...)
	}
	return written, nil
}

// putWritten stores cases with their own atoms, in one change.
func (w *Workspace) putWritten(ctx context.Context, catalog scenario.Catalog, written []cases.Written) error {
	catalog = cases.With(catalog, written)
	return w.Update(ctx, append(graph.CatalogLabels(), graph.Case), func(s *graph.Snapshot) (graph.Batch, error) {
		edit := graph.EditCatalog(s)
		var all []scenario.Case
		var unused graph.Batch
		for _, c := range written {
			if all = append(all, c.Case); c.Atom != nil {
				edit.PutAtoms([]scenario.Atom{*c.Atom})
			} else if own := cases.OwnAtom(c.Case.ID); own != c.Case.Atom {
				unused.DeleteNodes = append(unused.DeleteNodes, graph.Key{Label: graph.Atom, ID: own})
			}
		}
		batch := edit.Batch()
		batch.Add(unused)
		batch.Add(cases.Batch(s, catalog, all))
		return batch, nil
	})
}

// RemoveCases drops cases by id, with the atoms that their own requests made.
func (w *Workspace) RemoveCases(ctx context.Context, ids []string) error {
	return w.Update(ctx, []graph.Label{graph.Case}, func(s *graph.Snapshot) (graph.Batch, error) {
		var batch graph.Batch
		for _, id := range ids {
			key := graph.Key{Label: graph.Case, ID: id}
			if _, ok := s.Node(key); !ok {
				return graph.Batch{}, fmt.Errorf("no stored case has the id %q; `pivotmap cases list` shows them", id)
			}
			batch.DeleteNodes = append(batch.DeleteNodes, key, graph.Key{Label: graph.Atom, ID: cases.OwnAtom(id)})
		}
		return batch, nil
	})
}

// DraftCases has the configured model draft count cases for each named
// environment, and stores those that pass, also when a later request fails.
// A leaf, if named, is the risk or method to draft for.
func (w *Workspace) DraftCases(ctx context.Context, environments []string, leaf string, count int) ([]cases.Written, cases.Funnel, error) {
	helper, err := w.drafter()
	if err != nil {
		return nil, cases.Funnel{}, err
	}
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return nil, cases.Funnel{}, err
	}
	o := cases.DraftOptions{Count: count}
	if leaf != "" {
		if o.Leaf, o.Titles, err = w.draftable(ctx, leaf); err != nil {
			return nil, cases.Funnel{}, err
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(environments))) {
		environment, ok := catalog.Environment(name)
		if !ok {
			return nil, cases.Funnel{}, unknownEnvironment(name)
		}
		o.Environments = append(o.Environments, environment)
	}
	if o.Existing, err = w.writtenCases(ctx, catalog); err != nil {
		return nil, cases.Funnel{}, err
	}
	checker, err := w.checker(catalog)
	if err != nil {
		return nil, cases.Funnel{}, err
	}
	drafted, funnel, err := checker.Draft(ctx, helper, o)
	return drafted, funnel, errors.Join(err, w.putWritten(context.WithoutCancel(ctx), catalog, drafted))
}

// draftable returns the leaf that a user means, if a model can draft for it, and the titles of the sources.
func (w *Workspace) draftable(ctx context.Context, name string) (taxonomy.Concept, map[string]string, error) {
	trees, titles, err := w.TitledTaxonomy(ctx)
	if err != nil {
		return taxonomy.Concept{}, nil, err
	}
	leaf, err := trees.Find(name)
	if err != nil {
		return leaf, nil, err
	}
	return leaf, titles, cases.CheckDraftable(trees, leaf)
}
