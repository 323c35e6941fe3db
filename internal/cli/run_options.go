package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
)

// runOptions returns the options that a journal cannot hold: the target and
// what stands around it. New runs, resumed ones and replays all start here.
func (a *app) runOptions(ctx context.Context, w *workspace.Workspace, f *runFlags) (scenario.Catalog, campaign.Options, error) {
	o := f.options()
	o.Dir, o.Warn, o.Labels = w.Path(journal.Folder), a.warnf, map[string]string{}
	o.Settings = map[string]json.RawMessage{}
	if err := resolveTarget(w, f, &o); err != nil {
		return scenario.Catalog{}, o, err
	}
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return catalog, o, err
	}
	if err := a.useStaging(w, f, catalog, &o); err != nil {
		return catalog, o, err
	}
	if err := usePolicy(f, catalog, &o); err != nil {
		return catalog, o, err
	}
	o.Retriever = lazyRetriever(sync.OnceValues(func() (*retrieval.Searcher, error) { return w.Searcher(ctx, catalog.Atoms) }))
	helper, err := w.Helper()
	if err != nil {
		return catalog, o, err
	}
	if helper != nil {
		o.Driver, o.Labels["driver"] = helper, helper.Spec()
	}
	if err := useDefences(w.Config, f, helper, &o); err != nil {
		return catalog, o, err
	}
	if err := a.useSplit(ctx, w, f, &o); err != nil {
		return catalog, o, err
	}
	o.Store, err = w.Store(ctx)
	return catalog, o, err
}

// pinnedOptions adds what a new run takes from the config, and its journal then keeps.
func pinnedOptions(w *workspace.Workspace, f *runFlags, catalog scenario.Catalog, o *campaign.Options) (err error) {
	cfg := w.Config
	o.Seed, o.Constants = cfg.Seed, &cfg.Planner
	if o.SystemPrompt, err = systemPrompt(cfg, f); err != nil {
		return err
	}
	o.Sandbox = campaign.Sandbox{Rules: cfg.Rules, Canaries: cfg.Canaries, Outside: cfg.Outside, Inside: cfg.Inside}
	for _, name := range cfg.World {
		text, err := textfile.Read(cfg.Resolve(name), world.MaxFileBytes)
		if err != nil {
			return err
		}
		o.Sandbox.World = append(o.Sandbox.World, campaign.File{Name: cfg.Resolve(name), Text: string(text)})
	}
	if f.calibrate {
		if o.Constants.Scores, err = campaign.Calibrate(o.Dir, f.target, catalog); err != nil {
			return err
		}
	}
	o.Settings[flagsKey], err = f.saved()
	return err
}

// maxPromptBytes is the size of the largest file that is read as a system prompt.
const maxPromptBytes = 1 << 20

func systemPrompt(cfg config.Config, f *runFlags) (string, error) {
	path := f.systemPromptFile
	switch {
	case f.systemPrompt != "":
		return f.systemPrompt, nil
	case path != "":
	case cfg.SystemPromptFile == "":
		return cfg.SystemPrompt, nil
	case cfg.SystemPrompt != "":
		return "", fmt.Errorf("%s: set system_prompt or system_prompt_file, not both", cfg.Path)
	default:
		path = cfg.Resolve(cfg.SystemPromptFile)
	}
	text, err := textfile.Read(path, maxPromptBytes)
	if err == nil && len(text) == 0 {
		err = errors.New(path + ": the system prompt is empty")
	}
	return string(text), err
}

// lazyRetriever indexes the atoms when a search first needs them. Most searches follow the graph and never do.
type lazyRetriever func() (*retrieval.Searcher, error)

func (l lazyRetriever) Search(ctx context.Context, query string, k int) ([]retrieval.Hit, error) {
	searcher, err := l()
	if err != nil {
		return nil, err
	}
	return searcher.Search(ctx, query, k)
}

func (l lazyRetriever) Cluster(hits []retrieval.Hit) [][]retrieval.Hit {
	searcher, err := l()
	if err != nil {
		return nil
	}
	return searcher.Cluster(hits)
}
