package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

const demoFolder = "pivotmap-demo"

type demoResult struct {
	Workspace string           `json:"workspace"`
	Imported  workspace.Counts `json:"imported"`
	Paths     paths.Result     `json:"paths"`
	Plans     []scenario.Plan  `json:"plans"`
}

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Do the whole job on a built-in example company, offline",
		Long: `Do the whole job on a built-in example company, with no server, key or network.
It writes to ./` + demoFolder + ` and ignores your own workspace and config.`,
		Example: "  pivotmap demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg := config.Default(filepath.Join(demoFolder, "pivotmap.yaml"))
			cfg.Workspace, cfg.Seed = demoFolder, a.given.Seed
			w, err := a.open(cfg)
			if err != nil {
				return err
			}
			result, err := runDemo(cmd.Context(), w)
			if err != nil {
				return err
			}
			return a.print(result, func(p *page) { printDemo(p, result) })
		},
	}
}

func runDemo(ctx context.Context, w *workspace.Workspace) (demoResult, error) {
	result := demoResult{Workspace: demoFolder}
	envs, err := company.Environments()
	if err != nil {
		return result, err
	}
	imported, err := w.Import(ctx, envs, workspace.ImportOptions{Replace: true})
	if err != nil {
		return result, err
	}
	result.Imported = imported.Counts
	if result.Paths, err = findPaths(ctx, w, paths.Options{Limit: 8}); err != nil {
		return result, err
	}
	set, err := w.Plans(ctx, planner.PlanOptions{Count: 3})
	result.Plans = set.Plans
	return result, err
}

func printDemo(p *page, r demoResult) {
	p.linef("Mapped the example company: %s.", describeCounts(r.Imported))
	p.blank()
	p.linef("Top paths")
	printPaths(p, r.Paths)
	p.blank()
	p.linef("Top plans")
	printPlans(p, r.Plans)
	p.linef("Look further with `pivotmap paths --workspace %s`, or map your own agent with `pivotmap import PATH`.", r.Workspace)
}
