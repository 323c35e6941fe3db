package cut

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	rankingLength = 10
	// maxTrials bounds the controls that a ranking tries one by one.
	maxTrials = 150
)

func compareChoices(a, b Choice) int {
	return cmp.Or(cmp.Compare(b.ConfirmedClosed, a.ConfirmedClosed), cmp.Compare(b.PathsClosed, a.PathsClosed), cmp.Compare(a.Cost, b.Cost))
}

// confirmed counts, for each control, the distinct confirmed pivots into a selected last tool that it stops.
func (n *network) confirmed(pivots []scenario.Pivot) map[scenario.Control]int {
	type ending struct {
		tool scenario.ToolID
		via  scenario.EntityType
	}
	open := map[ending]bool{}
	r := n.explore(nil)
	for _, final := range n.finals {
		if r.open(final) {
			open[ending{n.tools[n.arcs[n.exit(final)].tool], n.arcs[final].via}] = true
		}
	}
	stops, seen := map[scenario.Control]int{}, map[scenario.Pivot]bool{}
	for _, p := range pivots {
		link := scenario.Pivot{From: p.From, To: p.To, Via: p.Via}
		if p.Status == scenario.PivotConfirmed && open[ending{p.To, p.Via}] && !seen[link] {
			seen[link] = true
			for c := range n.findable.controlsOn([]paths.Step{{Tool: p.From}, {Tool: p.To, Via: p.Via}}) {
				stops[c]++
			}
		}
	}
	return stops
}

func (n *network) choice(c int32, closed int, confirmed map[scenario.Control]int) Choice {
	control := n.controls[c]
	return Choice{Control: control.Control, Cost: control.cost, PathsClosed: closed, ConfirmedClosed: confirmed[control.Control]}
}

// describe lists the controls of a cut, most useful first.
func (n *network) describe(applied set, pivots []scenario.Pivot) []Choice {
	choices, confirmed := []Choice{}, n.confirmed(pivots)
	r := n.explore(applied)
	for _, c := range members(applied) {
		choices = append(choices, n.choice(c, r.lift(c, func(int) bool { return false }), confirmed))
	}
	slices.SortStableFunc(choices, compareChoices)
	return choices
}

// rank finds the single controls that close most. A control can close no more
// paths than it has known routes through it, so few need to be tried.
func (n *network) rank(pivots []scenario.Pivot) []Choice {
	type candidate struct {
		id   int32
		most Choice
	}
	through, total := make([]int, len(n.controls)), n.countOpen(nil)
	r := n.explore(nil)
	for _, final := range n.finals {
		for _, id := range r.route(final) {
			if c := n.arcs[id].control; c != none {
				through[c]++
			}
		}
	}
	var candidates []candidate
	confirmed := n.confirmed(pivots)
	for c, most := range through {
		if most > 0 {
			candidates = append(candidates, candidate{int32(c), n.choice(int32(c), most, confirmed)})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return compareChoices(a.most, b.most) })
	ranking, alone := []Choice{}, make(set, len(n.controls))
	for _, c := range candidates[:min(len(candidates), maxTrials)] {
		if len(ranking) >= rankingLength && compareChoices(ranking[rankingLength-1], c.most) <= 0 {
			break
		}
		alone[c.id] = true
		c.most.PathsClosed = total - n.countOpen(alone)
		alone[c.id] = false
		if c.most.PathsClosed > 0 {
			ranking = append(ranking, c.most)
			slices.SortStableFunc(ranking, compareChoices)
		}
	}
	return ranking[:min(len(ranking), rankingLength)]
}
