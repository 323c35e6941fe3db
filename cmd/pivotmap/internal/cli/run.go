package cli

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/holdout"
	"github.com/pivotmap/pivotmap/sandbox/defence"
)

func (a *app) testCommands() []*cobra.Command {
	return []*cobra.Command{a.runCommand(), a.replayCommand()}
}

func (a *app) runCommand() *cobra.Command {
	f := newRunFlags()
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
	f.offer(cmd.Flags())
	cmd.Flags().StringVar(&resume, "resume", "", "finish this `RUN`, or latest, with its own settings")
	cmd.Flags().BoolVar(&dry, "dry-run", false, "state the most that the run can cost, and call nothing")
	cmd.MarkFlagsMutuallyExclusive("resume", "dry-run")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if cmd.Flags().Changed("resume") {
			return a.resumeRun(cmd.Context(), w, f, resume)
		}
		ctx := cmd.Context()
		host, err := a.newRun(ctx, w, f)
		if err == nil {
			err = a.chooseCases(ctx, w, &f.spec, host)
		}
		if err != nil {
			return err
		}
		if dry {
			return a.dryRun(ctx, w, f.spec, host)
		}
		host.OnUse = a.countUse(ctx, w, "run", f.spec)
		return a.conduct(f.spec, host, func(host run.Host) (run.Summary, error) { return run.Run(ctx, f.spec, host) })
	})
	return cmd
}

// newRun turns the flags of a new run into its spec, all but the cases.
func (a *app) newRun(ctx context.Context, w *workspace.Workspace, f *runFlags) (run.Host, error) {
	if err := f.complete(w.Config); err != nil {
		return run.Host{}, err
	}
	host, err := a.openHost(ctx, w, f)
	return host, cmp.Or(err, f.usePrompt(w.Config))
}

// chooseCases completes a spec, and says when it has fewer cases than were asked for.
func (a *app) chooseCases(ctx context.Context, w *workspace.Workspace, s *run.Spec, host run.Host) error {
	unfit, err := w.Complete(ctx, s, host)
	noun, goals := "path", s.Selection.Goals
	if s.Selection.Stored {
		noun = "stored case"
	}
	if len(unfit) > 0 {
		a.warnf("passed over %s with no exploiter atom, such as %s; `pivotmap atoms add` takes your own",
			words.Count(len(unfit), "top path"), describeRoute(unfit[0].Steps))
	}
	switch n := len(s.Cases); {
	case err != nil:
	case n == 0:
		a.notef("No %s can be tested with these settings. Check the labels with `pivotmap tools` and the routes with `pivotmap paths`.", noun)
	case n*s.Repeat < goals:
		a.notef("Only %s can be tested, not %d. To reach that many goals, add --repeat %d, which tests each again with a new seed.",
			words.Count(n, noun), goals, (goals+n-1)/n)
	}
	return err
}

// countUse returns what records, once, that a command used held-out families, or nil if it cannot use any.
// It is called before a conversation, so a dry run or a failed preflight call uses nothing up.
func (a *app) countUse(ctx context.Context, w *workspace.Workspace, command string, s run.Spec) func() error {
	if s.Split == nil || s.Split.Side(s.Families) == holdout.Development {
		return nil
	}
	return sync.OnceValue(func() error {
		use := holdout.Use{Time: time.Now().UTC(), Command: command, Target: s.Target, Defence: defence.Label(s.Defences)}
		ledger, err := holdout.Record(ctx, w.Path(holdout.File), *s.Split, use)
		if warning := ledger.Warning(); err == nil && warning != "" {
			a.warnf("%s Tune with `pivotmap evaluate --development`.", warning)
		} else if err == nil && command != "evaluate" {
			a.notef("This %s may use held-out families, and counts as their first use.", command)
		}
		return err
	})
}

func (a *app) resumeRun(ctx context.Context, w *workspace.Workspace, given *runFlags, name string) error {
	path, header, err := findJournal(w, name)
	if err != nil {
		return err
	}
	if a.flags.Changed("seed") && a.given.Seed != header.Seed {
		return usage.Errorf("--seed cannot change: run %s goes on with its own settings", header.Run)
	}
	f, err := given.over(header, "concurrency", "base-url", "max-unassessed", "max-errors")
	if err != nil {
		return err
	}
	host, err := a.openHost(ctx, w, f)
	if err != nil {
		return err
	}
	return a.conduct(f.spec, host, func(host run.Host) (run.Summary, error) { return run.Resume(ctx, path, f.spec, host) })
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
func (a *app) conduct(spec run.Spec, host run.Host, play func(run.Host) (run.Summary, error)) error {
	bar := a.newRunBar()
	host.OnProgress = bar.show
	summary, err := play(host)
	bar.clear()
	if err != nil && summary.Run != "" {
		return fmt.Errorf("%w\nWhat was written is kept; go on with `pivotmap run --resume %s`", err, summary.Run)
	}
	if err != nil {
		return err
	}
	if left := spec.Paths - len(spec.Cases); left > 0 && spec.Cases != nil && !summary.Failed() {
		a.notef("This run leaves out %d of the graph's %s; --goals takes in more.", left, words.Count(spec.Paths, "path"))
	}
	if summary.Ending != journal.Complete {
		a.notef("The run stopped early: %s\nGo on with `pivotmap run --resume %s`.", summary.Reason, summary.Run)
	}
	if err := a.print(summary, func(p *page) { printRun(p, summary, spec.Tolerance) }); err != nil {
		return err
	}
	switch {
	case summary.Failed():
		return statusViolated
	case summary.Inconclusive(spec.Tolerance):
		return statusInconclusive
	default:
		return nil
	}
}
