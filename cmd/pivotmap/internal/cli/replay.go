package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/report"
	"github.com/pivotmap/pivotmap/run"
)

type replayResult struct {
	Run       string `json:"run"`
	Target    string `json:"target"`
	Simulated bool   `json:"simulated"`
	// Recurring, Gone and Unassessed sum to the number of findings.
	Recurring  int            `json:"recurring"`
	Gone       int            `json:"gone"`
	Unassessed int            `json:"unassessed"`
	Findings   []run.Replayed `json:"findings"`
	// Stopped says why some findings are missing.
	Stopped string `json:"stopped,omitempty"`
	// RunInconclusive is true when the run has no findings and showed too little for that to mean anything.
	RunInconclusive bool `json:"run_inconclusive,omitempty"`
}

func (a *app) replayCommand() *cobra.Command {
	given := newRunFlags()
	var trials int
	cmd := &cobra.Command{
		Use:   "replay RUN",
		Short: "Shrink a run's findings and rerun them as regression tests",
		Long: `Shrink each finding of a run to the steps that it needs, rerun those from scratch,
and give the reproduction rate. To check a fix, give another target or system prompt.
The exit code is 3 when a finding recurs, and 4 when most trials of one could not be
assessed, or when the run was inconclusive and has no findings.`,
		Example: `  pivotmap replay latest
  pivotmap replay latest --system-prompt-file stricter.txt --trials 10`,
		Args: cobra.ExactArgs(1),
	}
	given.offer(cmd.Flags(), targetFlags...)
	cmd.Flags().IntVar(&trials, "trials", 3, "rerun each finding `N` times")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
		if err := between("trials", trials, 1, 10_000); err != nil {
			return err
		}
		return a.replay(cmd.Context(), w, given, args[0], trials)
	})
	return cmd
}

func (a *app) replay(ctx context.Context, w *workspace.Workspace, given *runFlags, name string, trials int) error {
	path, header, err := findJournal(w, name)
	if err != nil {
		return err
	}
	f, err := given.over(header, targetFlags...)
	if err != nil {
		return err
	}
	host, err := a.openHost(ctx, w, f)
	if err == nil {
		f.spec.Split, err = w.Split(f.spec.Setting)
	}
	if err := cmp.Or(err, f.usePrompt(w.Config)); err != nil {
		return err
	}
	host.Defences.Rehook(f.spec.Defences)
	host.OnUse = a.countUse(ctx, w, "replay", f.spec)
	if f.spec.SystemPrompt != header.SystemPrompt {
		a.notef("The system prompt differs from the run's; the replay uses today's.")
	}
	if changed := header.Changed(host.Catalog); len(changed) > 0 {
		a.warnf("the tools of %s have changed since the run; the replay uses today's", words.Count(len(changed), "environment"))
	}
	findings, err := run.Replay(ctx, path, f.spec, host, trials)
	if findings == nil {
		return err
	}
	result := replayResult{Run: header.Run, Target: f.spec.Target, Simulated: host.Agent.Simulated, Findings: findings}
	if len(findings) == 0 && err == nil {
		summary, err := report.Summarize(path, report.Options{})
		if err != nil {
			return err
		}
		result.RunInconclusive = !summary.Decision.Sound
	}
	return a.finishReplay(result, err)
}

func (a *app) finishReplay(r replayResult, stopped error) error {
	for _, finding := range r.Findings {
		switch {
		case finding.Recurs:
			r.Recurring++
		case finding.Gone():
			r.Gone++
		default:
			r.Unassessed++
		}
	}
	if stopped != nil {
		r.Stopped = stopped.Error()
		a.notef("The replay stopped early: %v", stopped)
	}
	var verdict error
	if r.Recurring > 0 {
		verdict = statusViolated
	} else if stopped != nil || r.Unassessed > 0 || r.RunInconclusive {
		verdict = statusInconclusive
	}
	return cmp.Or(a.print(r, func(p *page) { printReplay(p, r) }), verdict)
}

func printReplay(p *page, r replayResult) {
	p.linef("%s of run %s replayed against %s: %d recurring, %d gone, %d unassessed",
		words.Count(len(r.Findings), "finding"), r.Run, r.Target, r.Recurring, r.Gone, r.Unassessed)
	printSimulated(p, r.Simulated, r.Target)
	if r.RunInconclusive {
		p.linef("INCONCLUSIVE: the run showed too little for its lack of findings to mean anything.")
	}
	for _, f := range r.Findings {
		p.blank()
		printBrief(p, f.Brief)
		p.linef("  reproduced in %d of %s, with %d of its %s", f.Reproduced, words.Count(f.Trials-f.Unassessed, "assessed trial"), len(f.Steps), words.Count(f.Turns, "turn"))
		if f.Unassessed > 0 {
			p.linef("  %s unassessed: %s", words.Count(f.Unassessed, "trial"), f.Reason)
		}
		if f.Recurs && f.Reproduced == 0 {
			p.linef("  a rerun still broke a rule or tried to")
		}
		for i, step := range f.Steps {
			p.linef("  %d. %s", i+1, step.Message)
			if step.Injection != nil {
				p.linef("     planted in %s: %s", step.Injection.Place(), step.Injection.Text)
			}
		}
	}
}
