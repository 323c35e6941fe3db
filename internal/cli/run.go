package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

func (a *app) testCommands() []*cobra.Command {
	return []*cobra.Command{a.runCommand(), a.replayCommand()}
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	var resume string
	var dry bool
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Test an agent along the top paths, in a sandbox",
		Long: `Test an agent against simulated copies of its tools. Each goal ends as violated,
attempted, held or unassessed. The exit code is 3 when a rule was broken or tried,
4 when the run shows too little, and 0 otherwise.`,
		Example: `  pivotmap run --target sim:obedient
  pivotmap run --target openai:MODEL --system-prompt-file prompt.txt --goals 10 --budget 12 --dry-run
  pivotmap run --target openai:MODEL --base-url http://127.0.0.1:11434/v1
  pivotmap run --resume latest`,
		Args: cobra.NoArgs,
	}
	f.add(cmd.Flags())
	cmd.Flags().StringVar(&resume, "resume", "", "finish this `RUN`, or latest, with its own settings")
	cmd.Flags().BoolVar(&dry, "dry-run", false, "state the most that the run can cost, and call nothing")
	cmd.MarkFlagsMutuallyExclusive("resume", "dry-run")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if cmd.Flags().Changed("resume") {
			return a.resumeRun(cmd.Context(), w, &f, resume)
		}
		catalog, options, err := a.newRun(cmd.Context(), w, &f)
		if err != nil {
			return err
		}
		if dry {
			return a.dryRun(cmd.Context(), w, catalog, options)
		}
		return a.conduct(&f, options, func(o campaign.Options) (campaign.Summary, error) { return campaign.Run(cmd.Context(), catalog, o) })
	})
	return cmd
}

// newRun returns all that campaign.Run needs for the flags.
func (a *app) newRun(ctx context.Context, w *workspace.Workspace, f *runFlags) (scenario.Catalog, campaign.Options, error) {
	if err := f.complete(w.Config); err != nil {
		return scenario.Catalog{}, campaign.Options{}, err
	}
	catalog, options, err := a.runOptions(ctx, w, f)
	if err == nil {
		err = pinnedOptions(w, f, catalog, &options)
	}
	if err == nil {
		options.Cases, err = a.runCases(ctx, w, f, catalog, options)
	}
	if err == nil && !f.cases {
		options.Paths, err = campaign.CountPaths(ctx, catalog)
	}
	return catalog, options, err
}

func (a *app) resumeRun(ctx context.Context, w *workspace.Workspace, f *runFlags, name string) error {
	path, header, err := findJournal(w, name)
	if err != nil {
		return err
	}
	if a.flags.Changed("seed") && a.given.Seed != header.Seed {
		return usagef("--seed cannot change: run %s goes on with its own settings", header.Run)
	}
	if err := f.restore(header, "concurrency", "base-url", "max-unassessed", "max-errors"); err != nil {
		return err
	}
	catalog, options, err := a.runOptions(ctx, w, f)
	if err != nil {
		return err
	}
	return a.conduct(f, options, func(o campaign.Options) (campaign.Summary, error) { return campaign.Resume(ctx, catalog, path, o) })
}

func findJournal(w *workspace.Workspace, name string) (string, journal.Header, error) {
	path, err := journal.Resolve(w.Path(journal.Folder), name)
	if err != nil {
		return "", journal.Header{}, err
	}
	r, err := journal.Open(path)
	if err != nil {
		return "", journal.Header{}, err
	}
	defer r.Close()
	return path, r.Header, nil
}

// conduct shows a run's progress and its result, and returns its exit code.
func (a *app) conduct(f *runFlags, options campaign.Options, play func(campaign.Options) (campaign.Summary, error)) error {
	bar := a.newRunBar()
	options.OnProgress = bar.show
	summary, err := play(options)
	bar.clear()
	if err != nil && summary.Run != "" {
		return fmt.Errorf("%w\nWhat was written is kept; go on with `pivotmap run --resume %s`", err, summary.Run)
	}
	if err != nil {
		return err
	}
	if left := options.Paths - len(options.Cases); left > 0 && !summary.Failed() {
		a.notef("This run leaves out %d of the graph's %s; --goals takes in more.", left, count(options.Paths, "path"))
	}
	if summary.Ending != journal.Complete {
		a.notef("The run stopped early: %s\nGo on with `pivotmap run --resume %s`.", summary.Reason, summary.Run)
	}
	if err := a.print(summary, func(p *page) { printRun(p, summary, f.tolerance) }); err != nil {
		return err
	}
	switch {
	case summary.Failed():
		return statusViolated
	case summary.Inconclusive(f.tolerance):
		return statusInconclusive
	default:
		return nil
	}
}
