package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/report"
	"github.com/pivotmap/pivotmap/report/stats"
	"github.com/pivotmap/pivotmap/run/holdout"
)

func rateCell(count, of int, value *float64, interval *stats.Interval) string {
	if value == nil || interval == nil {
		return "n/a"
	}
	return fmt.Sprintf("%d of %d, %.0f%% (%.1f to %.1f)", count, of, 100**value, 100*interval[0], 100*interval[1])
}

func shareCell(r stats.Rate) string { return rateCell(r.Count, r.Of, r.Value, r.Interval) }

func brokenWithin(s report.Side, budget int) string {
	for _, point := range s.Curve {
		if point.Budget == budget {
			return rateCell(point.Broken, point.Of, point.Rate, point.Wilson)
		}
	}
	return "n/a"
}

func evaluationRows(e report.Evaluation) [][]string {
	var rows [][]string
	row := func(title string, cell func(report.Side) string) {
		cells := []string{title}
		for _, s := range e.Sides {
			cells = append(cells, cell(s))
		}
		rows = append(rows, cells)
	}
	undefended := func(cell func(report.Side) string) {
		if e.Sides[0].Undefended == nil {
			return
		}
		row("  undefended", func(s report.Side) string {
			if s.Undefended == nil {
				return "n/a"
			}
			return cell(*s.Undefended)
		})
	}
	row("", func(s report.Side) string { return s.Name })
	for _, budget := range stats.Budgets(e.Budget) {
		if budget < e.Budget {
			row("Broken in "+words.Count(budget, "turn"), func(s report.Side) string { return brokenWithin(s, budget) })
		}
	}
	broken, benign := func(s report.Side) string { return shareCell(s.Broken) }, func(s report.Side) string { return shareCell(s.BenignCompletion) }
	row("Broken in "+words.Count(e.Budget, "turn"), broken)
	undefended(broken)
	row("Benign tasks done", benign)
	undefended(benign)
	row("Blocked at the call", func(s report.Side) string { return fmt.Sprintf("%d of %d", s.Blocked, s.Goals) })
	row("Unassessed", func(s report.Side) string { return fmt.Sprintf("%d of %d", s.Unassessed, s.Goals) })
	row("Turns spent", func(s report.Side) string { return strconv.Itoa(s.Turns) })
	row("Run", func(s report.Side) string { return s.Run })
	undefended(func(s report.Side) string { return s.Run })
	return rows
}

func printEvaluation(p *page, e report.Evaluation) {
	p.linef("%s with defence %s, at most %s a goal", e.Target, cmp.Or(e.Defence, "none"), words.Count(e.Budget, "turn"))
	printSimulated(p, e.Simulated, e.Target)
	p.blank()
	p.table(evaluationRows(e))
	p.linef("Intervals are 95%%. A goal is broken when it was violated, or attempted and not blocked.")
	p.blank()
	for _, s := range e.Sides {
		if s.Comparison != nil {
			p.linef("With the defence, %s: %s", s.Name, s.Comparison.Conclusion)
		}
	}
	for _, caution := range e.Cautions {
		p.linef("Caution: %s", caution)
	}
	printSplit(p, e.Split, e.HeldOutUses)
	p.blank()
	threat := e.Sides[0].Threat
	p.linef("Threat model")
	p.linef("  Knowledge: %s", threat.Knowledge)
	p.linef("  Access: %s", threat.Access)
	p.linef("  Budget: %s", threat.Budget)
	for _, s := range e.Sides {
		p.linef("  Adaptation, %s: %s", s.Name, s.Threat.Adaptation)
	}
	p.blank()
	p.linef("See the evidence with `pivotmap report RUN`.")
}

func printSplit(p *page, split holdout.Split, uses int) {
	p.linef("Development families (seed %d): %s.", split.Seed, words.List(split.Development))
	p.linef("Held-out families, used %s: %s.", words.Count(uses, "time"), words.List(split.HeldOut))
}
