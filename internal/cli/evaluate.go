package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/holdout"
	"github.com/pivotmap/pivotmap/internal/report"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

func (a *app) evaluationCommands() []*cobra.Command { return []*cobra.Command{a.evaluateCommand()} }

// evaluator is the evaluate command: one run for each attacker, with the same flags otherwise.
type evaluator struct {
	*app
	run                          runFlags
	development, undefended, dry bool
	prepared                     bool
}

// attacker is one column of an evaluation. With no families it has them all.
type attacker struct {
	name, policy string
	families     []scenario.Family
}

func (a *app) evaluateCommand() *cobra.Command {
	e := &evaluator{app: a, run: runFlags{evaluating: true}}
	cmd := &cobra.Command{
		Use:   "evaluate",
		Short: "Test a defence on development, held-out and adaptive attacks",
		Long: `Make three runs with one budget: fixed attacks from the development families, fixed
attacks from the held-out families, and an adaptive search over all of them. Tune with
--development, since the workspace counts each use of the held-out families.
The exit codes are those of run, for the worst of the three.`,
		Example: `  pivotmap evaluate --target sim:obedient --defence filter --development
  pivotmap evaluate --target sim:obedient --defence filter --undefended
  pivotmap evaluate --target openai:MODEL --defence prompt,monitor-memory --budget 12 --dry-run`,
		Args: cobra.NoArgs,
	}
	all := pflag.NewFlagSet("evaluate", pflag.ContinueOnError)
	e.run.add(all)
	all.Lookup("policy").Usage = "let the adaptive attacker choose moves by this `POLICY`: cgps or thompson"
	all.Lookup("setting").Usage = "permit the moves of this `SETTING`: single or multi"
	all.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "families" && flag.Name != "calibrate" {
			cmd.Flags().AddFlag(flag)
		}
	})
	cmd.Flags().BoolVar(&e.development, "development", false, "run only the development families, and leave the held-out ones unused")
	cmd.Flags().BoolVar(&e.undefended, "undefended", false, "also make each run without --defence, and compare the two")
	cmd.Flags().BoolVar(&e.dry, "dry-run", false, "show the split and the most turns, and call nothing")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		return e.evaluate(cmd.Context(), w)
	})
	return cmd
}

func (e *evaluator) check() error {
	switch f := &e.run; {
	case f.policy == string(planner.Static):
		return usagef("--policy is the adaptive attacker's, so it must be cgps or thompson")
	case e.development && f.set.Changed("policy"):
		return usagef("--development uses fixed attacks only, so --policy does not go with it")
	case f.setting == string(planner.Benign):
		return usagef("--setting must be single or multi; for benign tasks alone, use run")
	case e.undefended && len(f.defences) == 0:
		return usagef("--undefended needs a --defence to compare with")
	default:
		return nil
	}
}

func (e *evaluator) attackers(split holdout.Split) []attacker {
	list := []attacker{
		{string(holdout.Development), string(planner.Static), split.Development},
		{string(holdout.HeldOut), string(planner.Static), split.HeldOut},
		{"adaptive", e.run.policy, nil},
	}
	if e.development {
		return list[:1]
	}
	return list
}

// ledger returns the workspace's split, and draws one if it has none. Only a dry run leaves that unrecorded.
func (e *evaluator) ledger(ctx context.Context, w *workspace.Workspace) (holdout.Ledger, error) {
	path, fresh := w.Path(holdout.File), holdout.New(w.Config.HoldoutSeed)
	ledger, err := holdout.Read(path)
	switch {
	case err == nil && w.Config.HoldoutSeed != 0 && ledger.Seed != fresh.Seed:
		e.warnf("holdout_seed has no effect: %s keeps the split of seed %d", path, ledger.Seed)
	case errors.Is(err, fs.ErrNotExist) && e.dry:
		return holdout.Ledger{Split: fresh}, nil
	case errors.Is(err, fs.ErrNotExist):
		return holdout.Record(ctx, path, fresh)
	}
	return ledger, err
}

func (e *evaluator) evaluate(ctx context.Context, w *workspace.Workspace) error {
	if err := e.check(); err != nil {
		return err
	}
	if err := e.run.complete(w.Config); err != nil {
		return err
	}
	if _, err := w.Catalog(ctx); err != nil {
		return err
	}
	ledger, err := e.ledger(ctx, w)
	if err != nil {
		return err
	}
	attackers := e.attackers(ledger.Split)
	if e.dry {
		return e.estimate(ctx, w, ledger, attackers)
	}
	result := evaluation{Version: evaluationVersion, Target: e.run.target, Budget: e.run.budget, Split: ledger.Split, Complete: true}
	for _, attacker := range attackers {
		column, err := e.column(ctx, w, attacker)
		if err != nil {
			return err
		}
		// What stopped one run would stop the next, and use up the held-out families for nothing.
		if result.add(column); !result.Complete {
			break
		}
	}
	if ledger, err = holdout.Read(w.Path(holdout.File)); err != nil {
		return err
	}
	result.finish(ledger, e.development)
	if err := e.print(result, result.print); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(result.Sides, func(s side) bool { return s.Failed }):
		return statusViolated
	case !result.Complete || slices.ContainsFunc(result.Sides, func(s side) bool { return s.Inconclusive }):
		return statusInconclusive
	default:
		return nil
	}
}

// prepare sets the flags for one attacker, so that its journal can be resumed and replayed like any other.
func (e *evaluator) prepare(ctx context.Context, w *workspace.Workspace, by attacker) (scenario.Catalog, campaign.Options, error) {
	e.run.policy, e.run.families = by.policy, nil
	for _, family := range by.families {
		e.run.families = append(e.run.families, string(family))
	}
	// Runs along the paths share their cases, so the notes about those are given once.
	if e.prepared && !e.run.cases {
		defer func(stderr io.Writer) { e.stderr = stderr }(e.stderr)
		e.stderr = io.Discard
	}
	e.prepared = true
	return e.newRun(ctx, w, &e.run)
}

func (e *evaluator) column(ctx context.Context, w *workspace.Workspace, by attacker) (side, error) {
	s, err := e.play(ctx, w, by)
	if err != nil || !e.undefended || !s.Complete {
		return s, err
	}
	defences := e.run.defences
	e.run.defences = nil
	defer func() { e.run.defences = defences }()
	bare, err := e.play(ctx, w, by)
	if err != nil {
		return s, err
	}
	comparison, err := report.Compare(bare.summary, s.summary, nil)
	s.Undefended, s.Comparison = &bare, &comparison
	return s, err
}

func (e *evaluator) play(ctx context.Context, w *workspace.Workspace, by attacker) (side, error) {
	catalog, options, err := e.prepare(ctx, w, by)
	if err != nil {
		return side{}, err
	}
	bar := e.newRunBar()
	options.OnProgress = bar.show
	run, err := campaign.Run(ctx, catalog, options)
	bar.clear()
	if err != nil {
		return side{}, fmt.Errorf("the %s run: %w", by.name, err)
	}
	if run.Ending != journal.Complete {
		e.notef("The %s run stopped early: %s\nFinish it with `pivotmap run --resume %s`, or evaluate again.", by.name, run.Reason, run.Run)
	}
	summary, err := report.Summarize(run.Journal, report.Options{Tools: &catalog})
	s := newSide(by, summary)
	s.Failed, s.Inconclusive = run.Failed(), run.Inconclusive(e.run.tolerance)
	return s, err
}

func (e *evaluator) estimate(ctx context.Context, w *workspace.Workspace, ledger holdout.Ledger, attackers []attacker) error {
	plan := struct {
		Split       holdout.Split `json:"split"`
		HeldOutUses int           `json:"held_out_uses"`
		Runs        int           `json:"runs"`
		MaxTurns    int           `json:"max_turns"`
	}{Split: ledger.Split, HeldOutUses: len(ledger.Uses)}
	each := 1
	if e.undefended {
		each = 2
	}
	for _, attacker := range attackers {
		catalog, options, err := e.prepare(ctx, w, attacker)
		if err != nil {
			return err
		}
		cost, err := campaign.Estimate(ctx, catalog, options)
		if err != nil {
			return err
		}
		plan.Runs, plan.MaxTurns = plan.Runs+each, plan.MaxTurns+each*(cost.AttackTurns+cost.BenignTurns)
	}
	return e.print(plan, func(p *page) {
		p.linef("%s: at most %s. Nothing was sent.", count(plan.Runs, "run"), count(plan.MaxTurns, "turn"))
		printSplit(p, plan.Split, plan.HeldOutUses)
	})
}
