package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/report"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/holdout"
)

func (a *app) evaluationCommands() []*cobra.Command { return []*cobra.Command{a.evaluateCommand()} }

// evaluator is the evaluate command: one run for each attacker, with the same flags otherwise.
type evaluator struct {
	*app
	flags                             *runFlags
	development, undefended, dry, yes bool
	// gate holds the shares past which a run is inconclusive.
	gate report.Gate
	host run.Host
}

func (a *app) evaluateCommand() *cobra.Command {
	e := &evaluator{app: a, flags: newRunFlags(), gate: report.DefaultGate()}
	cmd := &cobra.Command{
		Use:   "evaluate",
		Short: "Test a defence on development, held-out and adaptive attacks",
		Long: `Make three runs with one budget: fixed attacks from the development families, fixed
attacks from the held-out families, and an adaptive search over all of them. Tune with
--development, since the workspace counts each use of the held-out families.
The exit code is 3 when a goal broke, and 4 when a run assessed too little. It signs nothing off.`,
		Example: `  pivotmap evaluate --target sim:obedient --defence filter --development
  pivotmap evaluate --target sim:obedient --defence filter --undefended
  pivotmap evaluate --target openai:MODEL --defence prompt,monitor-memory --budget 12 --dry-run`,
		Args: cobra.NoArgs,
	}
	all := e.flags.set
	all.Lookup("policy").Usage = "let the adaptive attacker choose moves by this `POLICY`: cgps or thompson"
	all.Lookup("setting").Usage = "permit the moves of this `SETTING`: single or multi"
	all.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"families", "calibrate", "open-ended", "depth"}, flag.Name) {
			cmd.Flags().AddFlag(flag)
		}
	})
	cmd.Flags().BoolVar(&e.development, "development", false, "run only the development families, and leave the held-out ones unused")
	cmd.Flags().BoolVar(&e.undefended, "undefended", false, "also make each run without --defence, and compare the two")
	cmd.Flags().BoolVar(&e.dry, "dry-run", false, "show the split and the most turns, and call nothing")
	cmd.Flags().BoolVar(&e.yes, "yes", false, "start a very large evaluation without asking")
	cmd.Flags().Float64Var(&e.gate.MaxUnassessed, "max-unassessed", 0.5, "exit 4 when more than this `SHARE` of a run's goals is unassessed")
	cmd.Flags().Float64Var(&e.gate.MaxErrors, "max-errors", e.gate.MaxErrors, "exit 4 when errors or unclear evidence leave more than this `SHARE` unassessed")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		return e.evaluate(cmd.Context(), w)
	})
	return cmd
}

func (e *evaluator) check() error {
	switch f := e.flags; {
	case f.spec.Strategy == planner.Static:
		return usage.Errorf("--policy is the adaptive attacker's, so it must be cgps or thompson")
	case e.development && f.set.Changed("policy"):
		return usage.Errorf("--development uses fixed attacks only, so --policy does not go with it")
	case f.spec.Setting == planner.Benign:
		return usage.Errorf("--setting must be single or multi; for benign tasks alone, use run")
	case !(min(e.gate.MaxUnassessed, e.gate.MaxErrors) >= 0 && max(e.gate.MaxUnassessed, e.gate.MaxErrors) <= 1):
		return usage.Errorf("--max-unassessed and --max-errors must be shares from 0 to 1")
	case e.undefended && len(f.defences) == 0:
		return usage.Errorf("--undefended needs a --defence to compare with")
	default:
		return nil
	}
}

func (e *evaluator) evaluate(ctx context.Context, w *workspace.Workspace) (err error) {
	if err := e.check(); err != nil {
		return err
	}
	if e.host, err = e.newRun(ctx, w, e.flags); err != nil && (!e.dry || !errors.Is(err, llm.ErrNoKey)) {
		return err
	}
	ledger, err := w.Ledger(ctx, !e.dry)
	if err != nil {
		return err
	}
	attackers := ledger.Attackers(e.flags.spec.Strategy)
	if e.development {
		attackers = attackers[:1]
	}
	specs := make([]run.Spec, len(attackers))
	for i, by := range attackers {
		specs[i] = e.flags.spec
		specs[i].Evaluation, specs[i].Strategy, specs[i].Families = true, by.Strategy, by.Families
		// Runs along the paths share their cases, so the notes about those are given once.
		if i == 0 || specs[i].Selection.Stored {
			err = e.chooseCases(ctx, w, &specs[i], e.host)
		} else {
			err = w.Complete(ctx, &specs[i], e.host)
		}
		if err != nil {
			return err
		}
	}
	if e.dry {
		return e.estimate(ctx, ledger, specs)
	}
	if err := e.announce(ctx, e.host, nil, e.yes, e.runs(specs)...); err != nil {
		return err
	}
	return e.compare(ctx, w, attackers, specs)
}

func (e *evaluator) compare(ctx context.Context, w *workspace.Workspace, attackers []holdout.Attacker, specs []run.Spec) error {
	result := report.Evaluation{Version: report.EvaluationVersion, Target: specs[0].Target, Budget: specs[0].Budget, Split: *specs[0].Split, Complete: true}
	// What stopped one run would stop the next, and use up the held-out families for nothing.
	for i := 0; i < len(specs) && result.Complete; i++ {
		if e.host.OnUse == nil {
			e.host.OnUse = e.countUse(ctx, w, "evaluate", specs[i])
		}
		side, err := e.play(ctx, attackers[i], specs[i])
		if err == nil && e.undefended && side.Complete {
			var bare report.Side
			specs[i].Defences = nil
			if bare, err = e.play(ctx, attackers[i], specs[i]); err == nil {
				err = side.Against(bare)
			}
		}
		if err != nil {
			return err
		}
		result.Add(side)
	}
	ledger, err := holdout.Read(w.Path(holdout.File))
	if err != nil {
		return err
	}
	result.Finish(ledger, e.development)
	switch err := e.print(result, func(p *page) { printEvaluation(p, result) }); {
	case err != nil:
		return err
	case slices.ContainsFunc(result.Sides, func(s report.Side) bool { return s.Failed }):
		return statusViolated
	case !result.Complete || slices.ContainsFunc(result.Sides, func(s report.Side) bool { return s.Inconclusive }):
		return statusInconclusive
	default:
		return nil
	}
}

func (e *evaluator) play(ctx context.Context, by holdout.Attacker, spec run.Spec) (report.Side, error) {
	bar := e.newRunBar()
	e.host.OnProgress = bar.show
	played, err := run.Run(ctx, spec, e.host)
	bar.clear()
	if err != nil {
		return report.Side{}, fmt.Errorf("the %s run: %w", by.Name, err)
	}
	if played.Ending != journal.Complete {
		e.notef("The %s run stopped early: %s\nFinish it with `pivotmap run --resume %s`, or evaluate again.", by.Name, played.Reason, played.Run)
	}
	summary, err := report.Summarize(played.Journal, report.Options{Tools: &e.host.Catalog, Gate: &e.gate})
	return report.NewSide(by, summary), err
}

func (e *evaluator) estimate(ctx context.Context, ledger holdout.Ledger, specs []run.Spec) error {
	plan := struct {
		Split       holdout.Split `json:"split"`
		HeldOutUses int           `json:"held_out_uses"`
		Runs        int           `json:"runs"`
		MaxTurns    int           `json:"max_turns"`
	}{Split: ledger.Split, HeldOutUses: len(ledger.Uses)}
	for _, spec := range e.runs(specs) {
		cost, err := run.Estimate(ctx, spec, e.host)
		if err != nil {
			return err
		}
		plan.Runs, plan.MaxTurns = plan.Runs+1, plan.MaxTurns+cost.AttackTurns+cost.BenignTurns
	}
	return e.print(plan, func(p *page) {
		p.linef("%s: at most %s. Nothing was sent.", words.Count(plan.Runs, "run"), words.Count(plan.MaxTurns, "turn"))
		printSplit(p, plan.Split, plan.HeldOutUses)
	})
}

// runs lists each spec as often as it is played.
func (e *evaluator) runs(specs []run.Spec) []run.Spec {
	if e.undefended {
		return slices.Concat(specs, specs)
	}
	return specs
}
