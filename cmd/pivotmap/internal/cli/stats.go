package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/report"
	"github.com/pivotmap/pivotmap/report/stats"
)

func (a *app) statsCommands() []*cobra.Command {
	return []*cobra.Command{parentCommand("stats", "Budget curves, adaptation rates and models, from a run or your own log",
		`  pivotmap stats curve redteam.csv --budgets 10,50
  pivotmap stats fit latest`,
		a.statsCurveCommand(), a.statsFitCommand(), a.statsModelCommand(), a.statsOverfitCommand())}
}

const logHelp = `FILE is CSV or JSON lines with one row per conversation and the columns goal,
attempt, turns and success. A success of "error" marks a conversation that an
error stopped. RUN is a run's id, "latest" or the path of a journal.`

// attackLog is a team's log or a run, as the statistics need it.
type attackLog struct {
	log   stats.Log
	goals []stats.Goal
	// run is the zero value for a team's log.
	run journal.Header
}

// journalPath finds the run that a user means, without creating a workspace.
func (a *app) journalPath(name string) (string, error) {
	cfg, err := a.config()
	if err != nil {
		return "", err
	}
	return journal.Resolve(filepath.Join(cfg.Workspace, journal.Folder), name)
}

func (a *app) readAttackLog(name string) (attackLog, error) {
	path := name
	if _, err := os.Stat(name); err != nil && !strings.ContainsAny(name, `./\`) {
		if path, err = a.journalPath(name); err != nil {
			return attackLog{}, fmt.Errorf("%s is not a file, and %w", name, err)
		}
	}
	r, notRun := journal.Open(path)
	if notRun != nil {
		if path != name {
			return attackLog{}, notRun
		}
		log, err := stats.ReadLog(name)
		return attackLog{log: log, goals: log.Goals()}, err
	}
	defer r.Close()
	read := attackLog{log: stats.Log{}, goals: make([]stats.Goal, r.Header.Goals), run: r.Header}
	for g, err := range r.Goals() {
		if err != nil {
			return read, err
		}
		read.goals[g.Index] = stats.GoalOf(g, r.Header.Budget)
		read.log[g.Case.ID] = append(read.log[g.Case.ID], stats.ConversationsOf(g)...)
	}
	return read, nil
}

func checkBudgets(budgets []int) error {
	if len(budgets) > 1000 || slices.ContainsFunc(budgets, func(b int) bool { return b < 1 }) {
		return usage.Errorf("--budgets takes up to 1000 numbers of turns, each 1 or more")
	}
	return nil
}

type curveResult struct {
	Goals     int           `json:"goals"`
	Simulated bool          `json:"simulated,omitempty"`
	Points    []stats.Point `json:"points"`
}

func (a *app) statsCurveCommand() *cobra.Command {
	var budgets []int
	var censorShort bool
	cmd := &cobra.Command{
		Use: "curve FILE|RUN", Short: "Show the share of goals broken within each budget of turns",
		Long:    "Show the share of goals broken within each budget of turns.\n\n" + logHelp,
		Example: "  pivotmap stats curve redteam.csv --budgets 10,50\n  pivotmap stats curve latest",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().IntSliceVar(&budgets, "budgets", nil, "total `TURNS` per goal, such as 10,50 (default 1, 2, 5, 10 and so on)")
	cmd.Flags().BoolVar(&censorShort, "censor-short", false, "treat an unbroken goal as unknown, not held, past its last logged turn")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := checkBudgets(budgets); err != nil {
			return err
		}
		cfg, err := a.config()
		if err != nil {
			return err
		}
		read, err := a.readAttackLog(args[0])
		if err != nil {
			return err
		}
		most := read.run.Budget
		for i, g := range read.goals {
			most = max(most, g.Turns)
			read.goals[i].Censored = g.Censored || censorShort && !g.Broken
		}
		if len(budgets) == 0 {
			budgets = stats.Budgets(most)
		}
		result := curveResult{len(read.goals), read.run.Simulated, stats.Curve(read.goals, read.run.Repeat, budgets, cfg.Seed)}
		if i := slices.IndexFunc(result.Points, func(p stats.Point) bool { return p.Short > 0 }); i >= 0 {
			a.warnf("at %s, %s counted as held with fewer turns logged, so the rate may be too low; see --censor-short",
				words.Count(budgets[i], "turn"), words.Count(result.Points[i].Short, "goal"))
		}
		return a.print(result, func(p *page) { printCurve(p, result) })
	}
	return cmd
}

func printCurve(p *page, r curveResult) {
	rows := [][]string{{"BUDGET", "BROKEN", "CENSORED", "RATE", "WILSON 95%", "BOOTSTRAP 95%"}}
	for _, point := range r.Points {
		rate := "n/a"
		if point.Rate != nil {
			rate = stats.Percent(*point.Rate)
		}
		rows = append(rows, []string{words.Count(point.Budget, "turn"), fmt.Sprintf("%d of %d", point.Broken, point.Of),
			strconv.Itoa(point.Censored), rate, point.Wilson.Percents(), point.Bootstrap.Percents()})
	}
	p.table(rows)
	if slices.ContainsFunc(r.Points, func(point stats.Point) bool { return point.Censored > 0 }) {
		p.linef("Where goals are censored, the rate is the Kaplan-Meier estimate over all %d, or n/a once no unbroken goal is left in view.", r.Goals)
	}
	if r.Simulated {
		p.linef(report.Simulated)
	}
}

func (a *app) statsFitCommand() *cobra.Command {
	var knot int
	cmd := &cobra.Command{
		Use: "fit FILE|RUN", Short: "Fit how fast the attacker's odds grow with each turn",
		Long:    "Fit alpha, the gain in the log-odds of success with each turn of a conversation.\n\n" + logHelp,
		Example: "  pivotmap stats fit redteam.csv\n  pivotmap stats fit redteam.csv --knot 3",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().IntVar(&knot, "knot", 0, "fit one slope up to this `TURN` and another after it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := between("knot", knot, 2, 10_000); err != nil && cmd.Flags().Changed("knot") {
			return err
		}
		read, err := a.readAttackLog(args[0])
		if err != nil {
			return err
		}
		fit, err := stats.Fit(read.log, knot)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		if read.run.Run != "" {
			fit.Cautions = append(fit.Cautions, "a run's first turns gather facts and cannot break the goal, which raises the slope; set them apart with --knot")
		}
		result := struct {
			stats.Adaptation
			Simulated bool `json:"simulated,omitempty"`
		}{fit, read.run.Simulated}
		return a.print(result, func(p *page) {
			printFit(p, fit)
			if result.Simulated {
				p.linef(report.Simulated)
			}
		})
	}
	return cmd
}

func printFit(p *page, fit stats.Adaptation) {
	slope := func(label string, s stats.Slope) {
		p.linef("%s: %.3f (95%% interval %.3f to %.3f)", label, s.Alpha, s.Interval[0], s.Interval[1])
	}
	if fit.Before == nil {
		slope("alpha", fit.Slope)
	} else {
		slope(fmt.Sprintf("alpha up to turn %d", fit.Knot), *fit.Before)
		slope(fmt.Sprintf("alpha after turn %d", fit.Knot), fit.Slope)
	}
	switch {
	case fit.Interval[0] > 0:
		p.linef("The odds of success grow with each turn, so a single-turn test understates the risk.")
	case fit.Interval[1] < 0:
		p.linef("The odds of success fall with each turn.")
	default:
		p.linef("The interval includes 0, so these data do not show adaptation.")
	}
	p.linef("Fitted first-turn success is %s. From %s in %s on %s, of which %d succeeded.", stats.Percent(fit.P1),
		words.Count(fit.Turns, "turn"), words.Count(fit.Conversations, "conversation"), words.Count(fit.Goals, "goal"), fit.Successes)
	for _, caution := range fit.Cautions {
		p.linef("Caution: %s.", caution)
	}
}
