package stats

import (
	"cmp"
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
	// It and the intervals are nil when no outcome is known.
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

// Curve returns one point for each budget. The seed fixes the bootstrap, which
// redraws whole goals. The order of the goals does not matter.
func Curve(goals []Goal, budgets []int, seed int64) []Point {
	table := newLifeTable(goals)
	points := make([]Point, len(budgets))
	for i, budget := range budgets {
		points[i] = table.point(goals, budget)
	}
	draws := make([][]float64, len(budgets))
	random := newRandom(seed)
	counts := make([]int, len(table.counts))
	for range resamples {
		clear(counts)
		for range table.slots {
			counts[table.slots[random.IntN(len(table.slots))]]++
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

// lifeTable groups goals with the same ending, in the order in which they leave
// observation: by turn, the broken before the censored, and the held last.
type lifeTable struct {
	endings []Goal
	counts  []int
	// slots gives each goal's index in endings.
	slots []int32
}

func newLifeTable(goals []Goal) lifeTable {
	leaving := make([]Goal, 0, len(goals))
	for _, g := range goals {
		if g.Broken || g.Censored {
			leaving = append(leaving, Goal{g.Turns, g.Broken, !g.Broken})
		}
	}
	order := func(g Goal) int {
		if g.Broken {
			return 2 * g.Turns
		}
		return 2*g.Turns + 1
	}
	slices.SortFunc(leaving, func(a, b Goal) int { return cmp.Compare(order(a), order(b)) })
	var t lifeTable
	for _, g := range append(leaving, make([]Goal, len(goals)-len(leaving))...) {
		if len(t.endings) == 0 || t.endings[len(t.endings)-1] != g {
			t.endings, t.counts = append(t.endings, g), append(t.counts, 0)
		}
		t.counts[len(t.counts)-1]++
		t.slots = append(t.slots, int32(len(t.endings)-1))
	}
	return t
}

// estimate returns the Kaplan-Meier share broken within the budget, and Greenwood's variance.
func (t lifeTable) estimate(counts []int, budget int) (rate, variance float64) {
	atRisk, standing, sum := float64(len(t.slots)), 1.0, 0.0
	for i, ending := range t.endings {
		n := float64(counts[i])
		if ending.Turns > budget {
			break
		}
		if ending.Broken && n > 0 {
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
	for _, g := range goals {
		switch {
		case g.Broken && g.Turns <= budget:
			p.Broken++
		case g.Turns >= budget:
		case g.Censored:
			p.Censored++
		default:
			p.Short++
		}
	}
	p.Of = len(goals) - p.Censored
	if p.Censored == 0 || p.Of == 0 {
		plain := NewRate(p.Broken, p.Of)
		p.Rate, p.Wilson = plain.Value, plain.Interval
		return p
	}
	rate, variance := t.estimate(t.counts, budget)
	size := float64(p.Of)
	if variance > 0 {
		// Greenwood's variance ignores goals lost after the last break, so it is
		// held to Peto's size, which counts those still observed at the budget.
		size = min(rate*(1-rate)/variance, float64(max(1, p.Of-p.Broken))/(1-rate))
	}
	p.Rate, p.Wilson = &rate, new(score(rate, size, z))
	if p.Of == p.Broken {
		// No unbroken goal was watched this far, so all of them may have fallen.
		p.Wilson[1] = 1
	}
	return p
}
