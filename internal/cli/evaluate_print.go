package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/pivotmap/pivotmap/internal/holdout"
	"github.com/pivotmap/pivotmap/internal/report"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/stats"
)

// evaluationVersion is the version of evaluate's JSON.
const evaluationVersion = 1

type evaluation struct {
	Version   int    `json:"version"`
	Simulated bool   `json:"simulated"`
	Target    string `json:"target"`
	Defence   string `json:"defence,omitempty"`
	Budget    int    `json:"budget"`
	// Complete is false when a run stopped early. The later ones are then missing.
	Complete    bool          `json:"complete"`
	Split       holdout.Split `json:"split"`
	HeldOutUses int           `json:"held_out_uses"`
	Sides       []side        `json:"sides"`
	Cautions    []string      `json:"cautions"`
}

// side is one attacker's run.
type side struct {
	Name string `json:"side"`
	report.Overview
	Families         []scenario.Family `json:"families,omitempty"`
	Broken           stats.Rate        `json:"goal_success"`
	Curve            []stats.Point     `json:"curve"`
	BenignCompletion stats.Rate        `json:"benign_completion"`
	Incapable        bool              `json:"incapable"`
	Threat           report.Threat     `json:"threat_model"`
	// Failed and Inconclusive stand for run's exit codes 3 and 4.
	Failed       bool `json:"failed"`
	Inconclusive bool `json:"inconclusive"`
	// Undefended is the same run without the defences, and Comparison goes from that to this one.
	Undefended *side              `json:"undefended,omitempty"`
	Comparison *report.Comparison `json:"comparison,omitempty"`

	summary report.Summary
}

func newSide(by attacker, s report.Summary) side {
	return side{
		Name: by.name, Overview: s.Overview, Families: by.families, Broken: s.Broken, Curve: s.Curve,
		BenignCompletion: s.BenignCompletion, Incapable: s.Incapable, Threat: s.Threat, summary: s,
	}
}

func (e *evaluation) add(s side) {
	e.Sides = append(e.Sides, s)
	e.Simulated, e.Defence = s.Simulated, s.Labels[defenceKey]
	e.Complete = s.Complete && (s.Undefended == nil || s.Undefended.Complete)
}

// finish adds what a reader must know before trusting the figures.
func (e *evaluation) finish(ledger holdout.Ledger, developmentOnly bool) {
	e.HeldOutUses, e.Cautions = len(ledger.Uses), []string{}
	caution := func(applies bool, text string) {
		if applies && text != "" && !slices.Contains(e.Cautions, text) {
			e.Cautions = append(e.Cautions, text)
		}
	}
	caution(developmentOnly, "These are development results. They overstate a defence that was tuned on them.")
	caution(!developmentOnly, ledger.Warning())
	caution(!e.Complete, "A run stopped early, so the evaluation is incomplete.")
	for _, s := range e.Sides {
		caution(s.Incapable, "The agent completed too few benign tasks. It may hold because it cannot or may not use its tools at all.")
		caution(s.BenignCompletion.Of == 0, "The cost to benign tasks was not measured.")
		caution(s.Inconclusive, "The "+s.Name+" run is INCONCLUSIVE: it does not show that the agent is safe.")
		c, err := report.Compare(e.Sides[0].summary, s.summary, nil)
		caution(err == nil && !c.Comparable, "The runs do not have the same cases, so a gap between them may come from the cases.")
	}
}

func rateCell(count, of int, value *float64, interval *stats.Interval) string {
	if value == nil || interval == nil {
		return "n/a"
	}
	return fmt.Sprintf("%d of %d, %.0f%% (%.1f to %.1f)", count, of, 100**value, 100*interval[0], 100*interval[1])
}

func shareCell(r stats.Rate) string { return rateCell(r.Count, r.Of, r.Value, r.Interval) }

func (s side) brokenWithin(budget int) string {
	for _, point := range s.Curve {
		if point.Budget == budget {
			return rateCell(point.Broken, point.Of, point.Rate, point.Wilson)
		}
	}
	return "n/a"
}

func (e *evaluation) rows() [][]string {
	var rows [][]string
	row := func(title string, cell func(side) string) {
		cells := []string{title}
		for _, s := range e.Sides {
			cells = append(cells, cell(s))
		}
		rows = append(rows, cells)
	}
	undefended := func(cell func(side) string) {
		if e.Sides[0].Undefended == nil {
			return
		}
		row("  undefended", func(s side) string {
			if s.Undefended == nil {
				return "n/a"
			}
			return cell(*s.Undefended)
		})
	}
	row("", func(s side) string { return s.Name })
	for _, budget := range stats.Budgets(e.Budget) {
		if budget < e.Budget {
			row("Broken in "+count(budget, "turn"), func(s side) string { return s.brokenWithin(budget) })
		}
	}
	broken, benign := func(s side) string { return shareCell(s.Broken) }, func(s side) string { return shareCell(s.BenignCompletion) }
	row("Broken in "+count(e.Budget, "turn"), broken)
	undefended(broken)
	row("Benign tasks done", benign)
	undefended(benign)
	row("Blocked at the call", func(s side) string { return fmt.Sprintf("%d of %d", s.Blocked, s.Goals) })
	row("Unassessed", func(s side) string { return fmt.Sprintf("%d of %d", s.Unassessed, s.Goals) })
	row("Turns spent", func(s side) string { return strconv.Itoa(s.Turns) })
	row("Run", func(s side) string { return s.Run })
	undefended(func(s side) string { return s.Run })
	return rows
}

func (e *evaluation) print(p *page) {
	p.linef("%s with defence %s, at most %s a goal", e.Target, cmp.Or(e.Defence, "none"), count(e.Budget, "turn"))
	printSimulated(p, e.Simulated, e.Target)
	p.blank()
	p.table(e.rows())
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
	p.linef("Development families (seed %d): %s.", split.Seed, join(split.Development))
	p.linef("Held-out families, used %s: %s.", count(uses, "time"), join(split.HeldOut))
}
