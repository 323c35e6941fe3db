package cli

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/staging"
	"github.com/pivotmap/pivotmap/scenario"
)

// useStaging sends calls to the staging servers that the config lists.
func (a *app) useStaging(w *workspace.Workspace, f *runFlags, catalog scenario.Catalog, o *campaign.Options) error {
	cfg := w.Config
	switch {
	case !f.staging:
		return nil
	case !f.set.Changed("staging"):
		// A journal alone must not be enough to reset and call real servers.
		return usagef("this run called real staging servers; give --staging again to allow that")
	case len(cfg.Staging) == 0:
		return fmt.Errorf("--staging needs servers under staging: in %s; see docs/agents.md", cfg.Path)
	case o.Backtracking == planner.Fork:
		return usagef("real servers cannot go back to a snapshot; with --staging use --backtracking continue or restart")
	}
	stage, err := staging.New(cfg.Staging, catalog, filepath.Dir(cfg.Path))
	if err != nil {
		return fmt.Errorf("%s: staging: %w", cfg.Path, err)
	}
	names := strings.Join(slices.Sorted(maps.Keys(cfg.Staging)), ", ")
	a.notef("Staging: allowed calls to %s are real. Episodes run one at a time, each after a reset.", names)
	o.Concurrency, o.Labels["staging"] = 1, names
	o.Service = func(ctx context.Context, _ scenario.Case, simulated sandbox.Service) (sandbox.Service, error) {
		episode, err := stage.Open(ctx, simulated)
		if err != nil {
			return nil, err
		}
		return episode, nil
	}
	return nil
}
