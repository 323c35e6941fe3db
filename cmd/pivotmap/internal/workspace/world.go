package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
)

// DraftedWorld is the outcome of drafting records.
type DraftedWorld struct {
	File string `json:"file"`
	// Collections names those that were drafted now.
	Collections []string        `json:"collections"`
	Refused     []world.Refusal `json:"refused"`
	Work        DraftedWork     `json:"work"`
}

// DraftWorld has the configured model draft records, tasks and wordings for the named environments, or for all.
// Those that pass replace earlier drafts of the same collections, also when a later request fails.
func (w *Workspace) DraftWorld(ctx context.Context, environments []string) (DraftedWorld, error) {
	result := DraftedWorld{File: w.Path(config.DraftedWorld), Collections: []string{}}
	helper, err := w.drafter()
	if err != nil {
		return result, err
	}
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return result, err
	}
	if i := slices.IndexFunc(environments, func(name string) bool { _, ok := catalog.Environment(name); return !ok }); i >= 0 {
		return result, unknownEnvironment(environments[i])
	}
	if len(environments) == 0 {
		for _, environment := range catalog.Environments {
			environments = append(environments, environment.Name)
		}
	}
	model, earlier, err := w.undraftedWorld(catalog)
	if err != nil {
		return result, err
	}
	environments = slices.Compact(slices.Sorted(slices.Values(environments)))
	draft, refused, failure := model.Draft(ctx, helper, environments)
	if failure == nil {
		result.Work, failure = w.draftWork(ctx, helper, catalog, environments)
	}
	if result.Refused = refused; len(draft.Records) == 0 {
		return result, failure
	}
	result.Collections = slices.Sorted(maps.Keys(draft.Records))
	maps.Copy(earlier.Records, draft.Records)
	draft.Records = earlier.Records
	text, err := json.MarshalIndent(draft, "", " ")
	if err == nil {
		_, err = world.ParseRefinements(result.File, text) // Runs must be able to read what is kept.
	}
	if err == nil {
		err = textfile.WriteAtomic(result.File, append(text, '\n'))
	}
	return result, errors.Join(failure, err)
}

// undraftedWorld returns the world with only the user's own refinements, and the earlier draft apart from it.
func (w *Workspace) undraftedWorld(catalog scenario.Catalog) (*world.Model, world.Draft, error) {
	earlier := world.Draft{Records: map[string][]map[string]any{}}
	sandbox, err := w.Config.Sandbox()
	if err != nil {
		return nil, earlier, err
	}
	var own []world.Refinements
	for _, file := range sandbox.World {
		refinements, err := world.ParseRefinements(file.Name, []byte(file.Text))
		if err != nil {
			return nil, earlier, err
		}
		if file.Name == w.Path(config.DraftedWorld) {
			earlier.Records = refinements.Records()
		} else {
			own = append(own, refinements)
		}
	}
	model, err := company.Model(catalog, w.Config.Seed, own...)
	return model, earlier, err
}

// ForgetWorld removes the drafted records, tasks and wordings, and reports whether there were any.
func (w *Workspace) ForgetWorld() (removed bool, _ error) {
	for _, name := range []string{config.DraftedWorld, config.DraftedWork} {
		err := os.Remove(w.Path(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return removed, err
		}
		removed = removed || err == nil
	}
	return removed, nil
}
