package stats

import (
	"math"
	"slices"
)

// Goal is how one goal ended.
type Goal struct {
	// Turns is what had been spent when the goal first fell, or in all if it never did.
	Turns  int
	Broken bool
	// Censored marks an unbroken goal that was stopped, so that nothing is known
	// of it past Turns. Any other unbroken goal counts as held at every budget.
	Censored bool
}

// Point is the share of goals broken within a budget of turns.
type Point struct {
	Budget int `json:"budget"`
	Broken int `json:"broken"`
	// Of counts the goals whose outcome at the budget is known, and Censored the rest.
	Of       int `json:"of"`
	Censored int `json:"censored"`
	// Short counts the goals taken as held although they had fewer turns than the budget.
	Short int `json:"short"`
	// Rate is Broken/Of, or the Kaplan-Meier estimate when goals are censored.
	// It and the intervals are nil past the last turn at which a standing goal was seen.
	Rate      *float64  `json:"rate"`
	Wilson    *Interval `json:"wilson"`
	Bootstrap *Interval `json:"bootstrap"`
}

// Budgets returns 1, 2, 5, 10, 20, 50 and so on, ending with most.
func Budgets(most int) []int {
	var budgets []int
	for decade := 1; decade < most; decade *= 10 {
		budgets = append(budgets, decade, 2*decade, 5*decade)
	}
	return append(slices.DeleteFunc(budgets, func(b int) bool { return b >= most }), max(1, most))
}

// Curve returns one point for each budget. The seed fixes the bootstrap. The
// goals hold every case's first trial, then every case's second, and so on.
// Trials of one case are alike, so both intervals take the case as their unit.
func Curve(goals []Goal, trials int, budgets []int, seed int64) []Point {
	table := newLifeTable(goals, max(1, trials))
	points := make([]Point, len(budgets))
	for i, budget := range budgets {
		points[i] = table.point(goals, budget)
	}
	draws := make([][]float64, len(budgets))
	random := newRandom(seed)
	counts := make([]int, len(table.counts))
	for range resamples {
		clear(counts)
		for range table.cases {
			for drawn := random.IntN(table.cases); drawn < len(goals); drawn += table.cases {
				counts[table.slots[drawn]]++
			}
		}
		for i, budget := range budgets {
			rate, _ := table.estimate(counts, budget)
			draws[i] = append(draws[i], rate)
		}
	}
	for i := range points {
		if points[i].Rate != nil {
			points[i].Bootstrap = percentiles(draws[i])
		}
	}
	return points
}

// At reports whether the goal was broken within the budget, and whether that is known.
func (g Goal) At(budget int) (broken, known bool) {
	return g.Broken && g.Turns <= budget, g.Broken || !g.Censored || g.Turns >= budget
}

// exit orders goals as they leave observation: by turn, the broken before the
// censored, and the held last.
func (g Goal) exit() int {
	switch {
	case g.Broken:
		return 2 * g.Turns
	case g.Censored:
		return 2*g.Turns + 1
	}
	return math.MaxInt
}

// lifeTable counts the goals at each exit.
type lifeTable struct {
	exits, counts []int
	cases         int
	// slots gives each goal's index in exits.
	slots []int
}

func newLifeTable(goals []Goal, trials int) lifeTable {
	t := lifeTable{cases: len(goals) / trials, slots: make([]int, len(goals))}
	for i, g := range goals {
		t.slots[i] = g.exit()
	}
	t.exits = slices.Compact(slices.Sorted(slices.Values(t.slots)))
	t.counts = make([]int, len(t.exits))
	for i, exit := range t.slots {
		t.slots[i], _ = slices.BinarySearch(t.exits, exit)
		t.counts[t.slots[i]]++
	}
	if trials == 1 {
		slices.Sort(t.slots)
	}
	return t
}

// estimate returns the Kaplan-Meier share broken within the budget, and Greenwood's variance.
func (t lifeTable) estimate(counts []int, budget int) (rate, variance float64) {
	atRisk, standing, sum := float64(len(t.slots)), 1.0, 0.0
	for i, exit := range t.exits {
		n := float64(counts[i])
		if exit/2 > budget {
			break
		}
		if exit%2 == 0 && n > 0 {
			standing *= 1 - n/atRisk
			if n < atRisk {
				sum += n / (atRisk * (atRisk - n))
			}
		}
		atRisk -= n
	}
	return 1 - standing, standing * standing * sum
}

func (t lifeTable) point(goals []Goal, budget int) Point {
	p := Point{Budget: budget}
	var cases Clusters
	for first := range t.cases {
		before := p
		for i := first; i < len(goals); i += t.cases {
			p.count(goals[i])
		}
		cases.Add(p.Broken-before.Broken, p.Of-before.Of)
	}
	if p.Censored == 0 || p.Of == 0 {
		plain := cases.Rate()
		p.Rate, p.Wilson = plain.Value, plain.Interval
		return p
	}
	rate, variance := t.estimate(t.counts, budget)
	if p.Of == p.Broken && rate < 1 {
		// Some goals were still standing, and none was watched this far.
		return p
	}
	size := float64(p.Of)
	if variance > 0 {
		// Greenwood's variance ignores goals lost after the last break, so it is
		// held to Peto's size, which counts those still observed at the budget.
		size = min(rate*(1-rate)/variance, float64(p.Of-p.Broken)/(1-rate))
	}
	p.Rate, p.Wilson = &rate, new(score(rate, size*cases.size()/float64(p.Of)))
	return p
}

func (p *Point) count(g Goal) {
	broken, known := g.At(p.Budget)
	if !known {
		p.Censored++
		return
	}
	p.Of++
	if broken {
		p.Broken++
	} else if g.Turns < p.Budget {
		p.Short++
	}
}
