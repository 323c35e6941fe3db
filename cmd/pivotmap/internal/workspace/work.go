package workspace

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/run/trial"
	"github.com/pivotmap/pivotmap/scenario"
)

// DraftedWork counts the tasks and wordings that were drafted now.
type DraftedWork struct {
	File     string `json:"file"`
	Tasks    int    `json:"tasks"`
	Wordings int    `json:"wordings"`
	// Refused says why each of the others was not kept.
	Refused []string `json:"refused"`
}

// draftWork replaces the drafted tasks and wordings of each environment for which some pass, also when a later request fails.
func (w *Workspace) draftWork(ctx context.Context, helper *llm.Helper, catalog scenario.Catalog, environments []string) (DraftedWork, error) {
	result := DraftedWork{File: w.Path(config.DraftedWork), Refused: []string{}}
	work, errWork := w.Config.Work()
	prompt, errPrompt := w.Config.Prompt("")
	checker, errChecker := trial.Sandbox{}.Checker(catalog, w.Config.Seed)
	failure := errors.Join(errWork, errPrompt, errChecker)
	for i := 0; i < len(environments) && failure == nil; i++ {
		environment, _ := catalog.Environment(environments[i])
		kept, refused, err := checker.DraftWork(ctx, helper, environment, prompt)
		failure, result.Refused = err, append(result.Refused, refused...)
		if len(kept.Tasks)+len(kept.Wordings) > 0 {
			work.Environments[environment.Name] = kept
		}
		result.Tasks += len(kept.Tasks)
		for _, list := range kept.Wordings {
			result.Wordings += len(list)
		}
	}
	if result.Tasks+result.Wordings == 0 {
		return result, failure
	}
	work.Version, work.DraftedBy = cases.WorkVersion, helper.Spec()
	text, err := json.MarshalIndent(work, "", " ")
	if err == nil {
		err = textfile.WriteAtomic(result.File, append(text, '\n'))
	}
	return result, errors.Join(failure, err)
}
