package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/report/stats"
)

type modelResult struct {
	Success float64 `json:"success"`
	// Static is the success of an attacker whose alpha is 0.
	Static   float64 `json:"static"`
	LastTurn float64 `json:"last_turn"`
}

func (a *app) statsModelCommand() *cobra.Command {
	var m stats.Model
	var budget int
	cmd := &cobra.Command{
		Use: "model", Short: "Compute success over turns for an attacker who adapts",
		Example: "  pivotmap stats model --p1 0.03 --alpha 0.35 --detect 0.1 --turns 12 --budget 10",
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.Float64Var(&m.P1, "p1", 0, "the `CHANCE` that the first turn succeeds")
	flags.Float64Var(&m.Alpha, "alpha", 0, "the `GAIN` in log-odds with each turn")
	flags.Float64Var(&m.Detect, "detect", 0, "the `CHANCE` that a failed turn ends the conversation")
	flags.IntVar(&m.Turns, "turns", 12, "end a conversation after `N` turns")
	flags.IntVar(&budget, "budget", 0, "restart conversations until `N` turns are spent (default one conversation)")
	cmd.MarkFlagsOneRequired("p1")
	cmd.RunE = func(*cobra.Command, []string) error {
		if err := m.Validate(budget); err != nil {
			return usage.Errorf("--%v", err)
		}
		if budget == 0 && flags.Changed("budget") {
			return usage.Errorf("--budget must be at least 1; leave it out for one conversation")
		}
		static := m
		static.Alpha = 0
		r, scope := modelResult{m.Conversation(), static.Conversation(), m.Turn(m.Turns)}, "one conversation"
		if budget > 0 {
			r.Success, r.Static, scope = m.Within(budget), static.Within(budget), words.Count(budget, "turn")+", in conversations"
		}
		return a.print(r, func(p *page) {
			p.linef("Success within %s of at most %s: %s", scope, words.Count(m.Turns, "turn"), stats.Percent(r.Success))
			p.linef("Without adaptation: %s", stats.Percent(r.Static))
			p.linef("Turn %d, once reached: %s", m.Turns, stats.Percent(r.LastTurn))
		})
	}
	return cmd
}

func (a *app) statsOverfitCommand() *cobra.Command {
	study := stats.DefaultStudy()
	cmd := &cobra.Command{
		Use: "overfit", Short: "Simulate how a defence flatters itself on the attacks it was tuned on",
		Example: "  pivotmap stats overfit\n  pivotmap stats overfit --transfer 0.6 --seed 7",
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.IntVar(&study.Families, "families", study.Families, "simulate `N` attack families")
	flags.IntVar(&study.Development, "development", study.Development, "tune the defence on `N` of them")
	flags.IntVar(&study.Goals, "goals", study.Goals, "simulate `N` goals")
	flags.IntVar(&study.Repeats, "repeats", study.Repeats, "average over `N` draws")
	flags.Float64Var(&study.Tuned, "tuned", study.Tuned, "the `SHARE` of success removed from development families")
	flags.Float64Var(&study.Transfer, "transfer", study.Transfer, "the `SHARE` of success removed from the others")
	flags.IntSliceVar(&study.Budgets, "budgets", study.Budgets, "the adaptive attacker's `ATTEMPTS` per goal")
	cmd.RunE = func(*cobra.Command, []string) error {
		cfg, err := a.config()
		if err != nil {
			return err
		}
		study.Seed = cfg.Seed
		result, err := study.Run()
		if err != nil {
			return usage.Errorf("%w", err)
		}
		return a.print(struct {
			Simulated bool        `json:"simulated"`
			Study     stats.Study `json:"study"`
			stats.StudyResult
		}{true, study, result}, func(p *page) { printStudy(p, study, result) })
	}
	return cmd
}

func printStudy(p *page, s stats.Study, r stats.StudyResult) {
	p.linef("Simulated: %d attack families, %d of them used to tune the defence, and %s. Means of %s, with 95%% intervals.",
		s.Families, s.Development, words.Count(s.Goals, "goal"), words.Count(s.Repeats, "draw"))
	rows := [][]string{{"EVALUATION", "UNDEFENDED", "DEFENDED", "THE DEFENCE LOOKS"}}
	add := func(label string, e stats.Evaluation) {
		effect := "n/a"
		if e.Factor != nil && e.Reduction != nil {
			effect = fmt.Sprintf("%.1f times better (%.0f%% removed)", *e.Factor, 100**e.Reduction)
		}
		share := func(m stats.Mean) string { return stats.Percent(*m.Value) + " (" + m.Interval.Percents() + ")" }
		rows = append(rows, []string{label, share(e.Undefended), share(e.Defended), effect})
	}
	add("development families, per attempt", r.Development)
	add("held-out families, per attempt", r.HeldOut)
	for _, e := range r.Adaptive {
		add("adaptive, goals broken in "+words.Count(e.Budget, "attempt"), e)
	}
	p.table(rows)
}
