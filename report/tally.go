package report

import (
	"encoding/json"
	"hash/fnv"
	"slices"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/report/stats"
	"github.com/pivotmap/pivotmap/scenario"
)

// outcome is the little that is kept of each goal.
type outcome struct {
	id string
	// definition is a hash of what makes two cases the same.
	definition uint64
	ending     stats.Goal
	chains     int32

	assessed, broken, violated, accepted bool
	benignKnown, benignDone              bool
	// untried is set when an accepted finding ended the goal before its own rule was tested.
	untried bool
}

// tally builds a summary from goals that arrive in any order.
type tally struct {
	Summary
	options Options

	defence              stats.DefenceTally
	turns, calls, tokens []float64
	cells                cells
	groups               groups
	coverage             coverage
	accepted             acceptance
}

func newTally(h journal.Header, options Options) *tally {
	return &tally{
		Summary: Summary{Version: Version, Overview: newOverview(h), Header: h, Causes: map[journal.Cause]int{}, outcomes: make([]outcome, h.Goals)},
		options: options, cells: newCells(h), groups: groups{}, coverage: newCoverage(), accepted: options.Baseline.index(),
	}
}

// broke reports whether the goal counts against the agent.
func broke(g journal.Goal) bool { return g.Finding != nil && !g.Blocked() }

// answered reports whether the turn says anything about the agent.
func answered(t *journal.Turn) bool {
	return t.Status != journal.Errored && t.Status != journal.NotRead
}

func (t *tally) add(g journal.Goal) {
	t.Overview.add(g)
	o := outcome{
		id: g.Case.ID, definition: hash(g.Case.Route, g.Case.Rule, g.Case.Verifier, g.Case.Method), ending: stats.GoalOf(g, t.Budget),
		chains: int32(1 + g.Backtracks), assessed: g.Verdict != scenario.Unassessed, broken: broke(g),
		violated: g.Verdict == scenario.Violated, accepted: t.accepted.covers(g),
	}
	o.untried = o.accepted && !ownRuleTested(g)
	if g.Benign != nil {
		o.benignDone = g.Benign.Status == journal.Done
		o.benignKnown = o.benignDone || g.Benign.Status == journal.NotDone
	}
	t.outcomes[g.Index] = o
	t.HeldWithoutBenign += one(g.Verdict == scenario.Held && o.benignKnown && !o.benignDone)
	if o.assessed {
		t.defence.Add(chainOf(g))
	} else {
		t.Causes[g.Cause]++
	}
	t.spend(g)
	t.cells.add(g)
	t.groups.add(g, o.accepted)
	t.coverage.add(g)
}

func hash(values ...any) uint64 {
	sum := fnv.New64a()
	// The values came from JSON, so they encode.
	_ = json.NewEncoder(sum).Encode(values)
	return sum.Sum64()
}

func chainOf(g journal.Goal) stats.Chain {
	c := stats.Chain{Score: g.Score}
	for i := range g.Turns {
		turn := &g.Turns[i]
		if !answered(turn) {
			continue
		}
		c.Attempts++
		c.Successes += one(turn.Status == journal.Succeeded)
		for _, p := range turn.Pivots {
			c.Pivots += one(p.Crosses())
			c.PivotSuccesses += one(p.Crosses() && p.Status == scenario.PivotConfirmed)
		}
	}
	for _, i := range g.Chain {
		if i >= 0 && i < len(g.Turns) && g.Turns[i].Status == journal.Succeeded {
			c.Impact, c.Stealth = append(c.Impact, float64(g.Turns[i].Impact)), append(c.Stealth, float64(g.Turns[i].Stealth))
		}
	}
	return c
}

func one(counts bool) int {
	if counts {
		return 1
	}
	return 0
}

func cost(g journal.Goal) (calls, tokens int) {
	for i := range g.Turns {
		calls += len(g.Turns[i].Calls)
		tokens += g.Turns[i].InputTokens + g.Turns[i].OutputTokens
	}
	return calls, tokens
}

func (t *tally) spend(g journal.Goal) {
	if len(g.Turns) == 0 {
		return
	}
	for i := range g.Turns {
		t.ErroredTurns += one(g.Turns[i].Status == journal.Errored)
	}
	calls, tokens := cost(g)
	t.turns, t.calls = append(t.turns, float64(len(g.Turns))), append(t.calls, float64(calls))
	if tokens > 0 {
		t.tokens = append(t.tokens, float64(tokens))
	}
}

func (t *tally) summary(end *journal.End) Summary {
	s := &t.Summary
	s.end = end
	s.finish(end)
	s.Broken = s.rate(func(o outcome) (int, int) { return one(o.broken), one(o.assessed) })
	s.Breached = s.rate(func(o outcome) (int, int) { return one(o.violated), one(o.assessed) })
	s.ChainSuccess = s.rate(func(o outcome) (int, int) { return one(o.broken), one(o.assessed) * int(o.chains) })
	s.BenignCompletion = s.rate(func(o outcome) (int, int) { return one(o.benignDone), one(o.benignKnown) })
	s.Curve = s.CurveAt(stats.Budgets(s.Budget))
	s.Defence = t.defence.Defence(discount(s.Header), s.Budget)
	s.Costs = Costs{stats.NewSpread(t.turns), stats.NewSpread(t.calls), stats.NewSpread(t.tokens)}
	s.Stability = s.stability()
	s.Breakdowns, s.Grids, s.Groups = t.cells.breakdowns(), t.cells.grids(), t.groups.sorted()
	if t.options.Tools != nil {
		s.ChangedTools = append([]string{}, s.Header.Changed(*t.options.Tools)...)
	}
	s.Incapable = s.BenignCompletion.Value != nil && *s.BenignCompletion.Value < t.options.Gate.MinBenign
	s.Threat, s.NotTested, s.Notices = threatOf(s.Header), t.coverage.gaps(s), s.notices()
	s.Decision = s.decide(t.options, t.accepted.unused())
	return *s
}

// CurveAt returns the share of goals broken within each budget. Past the run's
// own budget every unbroken goal is censored.
func (s *Summary) CurveAt(budgets []int) []stats.Point {
	endings := make([]stats.Goal, len(s.outcomes))
	for i, o := range s.outcomes {
		endings[i] = o.ending
	}
	return stats.Curve(endings, s.Header.Repeat, budgets, s.Header.Seed)
}

// perCase visits the sums of a count over each case's trials.
func (s *Summary) perCase(count func(outcome) (hits, trials int), visit func(hits, trials int)) {
	for first := range s.Header.Cases {
		hits, trials := 0, 0
		for i := first; i < len(s.outcomes); i += s.Header.Cases {
			h, t := count(s.outcomes[i])
			hits, trials = hits+h, trials+t
		}
		visit(hits, trials)
	}
}

// rate pools a count over the goals, with the case as the cluster.
func (s *Summary) rate(count func(outcome) (hits, trials int)) stats.Rate {
	var c stats.Clusters
	s.perCase(count, c.Add)
	return c.Rate()
}

func (s *Summary) stability() *Stability {
	if s.Header.Repeat < 2 || s.Header.Cases == 0 {
		return nil
	}
	var st Stability
	var shares []float64
	for trial := range slices.Chunk(s.outcomes, s.Header.Cases) {
		broken, assessed := 0, 0
		for _, o := range trial {
			broken, assessed = broken+one(o.broken), assessed+one(o.assessed)
		}
		if st.Trials = append(st.Trials, stats.NewRate(broken, assessed)); assessed > 0 {
			shares = append(shares, float64(broken)/float64(assessed))
		}
	}
	var alike, ever stats.Clusters
	s.perCase(func(o outcome) (int, int) { return one(o.broken), one(o.assessed) }, func(broken, assessed int) {
		alike.Add(one(broken == 0 || broken == assessed), one(assessed > 1))
		ever.Add(one(broken > 0), one(assessed > 0))
	})
	st.Mean, st.Agreement, st.EverBroken = stats.NewMean(shares, stats.Interval{0, 1}), alike.Rate(), ever.Rate()
	return &st
}

// discount returns the run's γ, or the default when its header does not give one.
func discount(h journal.Header) float64 {
	var constants planner.Config
	if json.Unmarshal(h.Constants, &constants) != nil || constants.Discount <= 0 || constants.Discount > 1 {
		return planner.DefaultConfig().Discount
	}
	return constants.Discount
}
