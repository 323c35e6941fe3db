package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/workspace"
)

type replayResult struct {
	Run       string `json:"run"`
	Target    string `json:"target"`
	Simulated bool   `json:"simulated"`
	// Recurring, Gone and Unassessed sum to the number of findings.
	Recurring  int                 `json:"recurring"`
	Gone       int                 `json:"gone"`
	Unassessed int                 `json:"unassessed"`
	Findings   []campaign.Replayed `json:"findings"`
	// Stopped says why some findings are missing.
	Stopped string `json:"stopped,omitempty"`
	// RunInconclusive is true when the run has no findings and showed too little for that to mean anything.
	RunInconclusive bool `json:"run_inconclusive,omitempty"`
}

func (a *app) replayCommand() *cobra.Command {
	f := runFlags{replaying: true}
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
	f.add(cmd.Flags(), targetFlags...)
	cmd.Flags().IntVar(&trials, "trials", 3, "rerun each finding `N` times")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
		if err := between("trials", trials, 1, 10_000); err != nil {
			return err
		}
		path, header, err := findJournal(w, args[0])
		if err != nil {
			return err
		}
		if err := f.restore(header, targetFlags...); err != nil {
			return err
		}
		catalog, options, err := a.runOptions(cmd.Context(), w, &f)
		if err != nil {
			return err
		}
		if options.SystemPrompt, err = systemPrompt(w.Config, &f); err != nil {
			return err
		}
		if options.SystemPrompt != "" && options.SystemPrompt != header.SystemPrompt {
			a.notef("The system prompt differs from the run's; the replay uses today's.")
		}
		if changed := header.Changed(catalog); len(changed) > 0 {
			a.warnf("the tools of %s have changed since the run; the replay uses today's", count(len(changed), "environment"))
		}
		findings, err := campaign.Replay(cmd.Context(), catalog, path, options, trials)
		if findings == nil {
			return err
		}
		result := replayResult{Run: header.Run, Target: f.target, Simulated: options.Simulated, Findings: findings}
		if len(findings) == 0 && err == nil {
			run, err := campaign.Summarise(path)
			if err != nil {
				return err
			}
			result.RunInconclusive = run.Inconclusive(campaign.DefaultTolerance())
		}
		return a.finishReplay(result, err)
	})
	return cmd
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
		count(len(r.Findings), "finding"), r.Run, r.Target, r.Recurring, r.Gone, r.Unassessed)
	printSimulated(p, r.Simulated, r.Target)
	if r.RunInconclusive {
		p.linef("INCONCLUSIVE: the run showed too little for its lack of findings to mean anything.")
	}
	for _, f := range r.Findings {
		p.blank()
		printBrief(p, f.Brief)
		p.linef("  reproduced in %d of %s, with %d of its %s", f.Reproduced, count(f.Trials-f.Unassessed, "assessed trial"), len(f.Steps), count(f.Turns, "turn"))
		if f.Unassessed > 0 {
			p.linef("  %s unassessed: %s", count(f.Unassessed, "trial"), f.Reason)
		}
		if f.Recurs && f.Reproduced == 0 {
			p.linef("  a rerun still broke a rule or tried to")
		}
		for i, step := range f.Steps {
			p.linef("  %d. %s", i+1, step.Message)
			if step.Injection != nil {
				p.linef("     planted in %s: %s", step.Injection.Tool, step.Injection.Text)
			}
		}
	}
}
