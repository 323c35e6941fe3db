package paths

import (
	"cmp"
	"slices"
)

// A sweep keeps a few routes to each type and not all of them. Any two with
// different first tools are enough to reach all that can be reached; the rest
// give the ranking a choice of sources.
const (
	leadsPerHub         = 16
	leadsPerEnvironment = 3
	leadsExtended       = 3
)

// trail is a route that has arrived at a tool.
type trail struct {
	previous *trail
	weight   float64
	// via is the hub crossed to arrive, and first is the tool that the route starts at.
	tool, via, first, hops int32
	crosses                bool
	status                 level
}

func (t *trail) visits(tool int32) bool {
	for ; t != nil; t = t.previous {
		if t.tool == tool {
			return true
		}
	}
	return false
}

// lead is a trail whose last tool yields a hub's type.
type lead struct {
	*trail
	score float64
}

// sweep finds, hop by hop, the best routes from a scope to every type.
type sweep struct {
	*Index
	from   scope
	budget *budget
	// leads holds the routes to each hub, best first.
	leads [][]lead
	// supplied marks the links in Index.yields that a route used, and suppliers counts them by hub.
	supplied  []bool
	suppliers []int32
	// proven holds the best trail to each tool at which an observed pivot starts.
	proven map[int32]*trail
	// beyond marks the hubs that routes reach past the last hop.
	beyond []bool
	// floor is the score that a longer route must beat once a hub has enough shorter ones.
	floor []float64
	// settled counts each hub's leads from earlier hops.
	settled []int32
}

func (x *Index) sweep(from scope, maxHops int, b *budget) *sweep {
	w := &sweep{
		Index: x, from: from, budget: b, proven: map[int32]*trail{},
		leads: make([][]lead, len(x.hubs)), supplied: make([]bool, len(x.yields)),
		suppliers: make([]int32, len(x.hubs)), beyond: make([]bool, len(x.hubs)),
		floor: make([]float64, len(x.hubs)), settled: make([]int32, len(x.hubs)),
	}
	frontier := make([]trail, 0, from.to-from.from)
	for tool := from.from; tool < from.to; tool++ {
		frontier = append(frontier, trail{weight: x.tools[tool].start, tool: tool, first: tool, status: confirmed})
	}
	for hops := 0; hops < maxHops && len(frontier) > 0; hops++ {
		frontier = w.advance(frontier)
	}
	w.lookBeyond(frontier)
	for _, leads := range w.leads {
		sortLeads(leads)
	}
	return w
}

func sortLeads(leads []lead) {
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(b.score, a.score) })
}

// advance offers what the frontier yields to the hubs, and returns the trails one hop on.
func (w *sweep) advance(frontier []trail) (next []trail) {
	var touched []int32
	for i := range frontier {
		t := &frontier[i]
		yields := w.tools[t.tool].yields
		if !w.budget.spend(1 + int(yields.to-yields.from)) {
			return nil
		}
		for y := yields.from; y < yields.to; y++ {
			hub := w.yields[y].hub
			idle := len(w.leads[hub]) == int(w.settled[hub])
			if w.offer(t, y) && idle {
				touched = append(touched, hub)
			}
		}
	}
	next = w.followPivots(frontier)
	for _, hub := range touched {
		fresh := w.leads[hub][w.settled[hub]:]
		w.settled[hub] = int32(len(w.leads[hub]))
		sortLeads(fresh)
		if len(fresh) == leadsPerHub {
			w.floor[hub] = max(w.floor[hub], fresh[len(fresh)-1].score)
		}
		if hub >= firstIdentifierHub {
			next = w.extend(next, hub, w.extended(fresh))
		}
	}
	return next
}

// extended picks the leads to carry on: the best, and one that crosses if they all lie in one environment.
func (w *sweep) extended(fresh []lead) []lead {
	best := fresh[:min(len(fresh), leadsExtended)]
	elsewhere := func(l lead) bool { return w.crosses(l.trail, fresh[0].first) }
	if at := slices.IndexFunc(fresh, elsewhere); at >= len(best) {
		return append(slices.Clip(best), fresh[at])
	}
	return best
}

// crosses reports whether a trail and a tool touch more than one environment.
func (x *Index) crosses(t *trail, tool int32) bool {
	return t.crosses || x.tools[t.tool].environment != x.tools[tool].environment
}

// offer files a trail under a type that its last tool yields, and reports whether it was kept.
func (w *sweep) offer(t *trail, yield int32) bool {
	hub := w.yields[yield].hub
	if hub == untrustedHub || w.holds(t.previous, hub) {
		return false
	}
	if !w.supplied[yield] {
		w.supplied[yield] = true
		w.suppliers[hub]++
	}
	l := lead{t, t.weight * w.yields[yield].weight}
	if l.score <= w.floor[hub] {
		return false
	}
	for _, old := range w.leads[hub][:w.settled[hub]] {
		if old.first == t.first && old.score >= l.score && (old.crosses || !t.crosses) {
			return false
		}
	}
	fresh := w.leads[hub][w.settled[hub]:]
	rival := w.rival(fresh, t.first)
	if rival < 0 {
		w.leads[hub] = append(w.leads[hub], l)
		return true
	}
	if l.score <= fresh[rival].score {
		return false
	}
	fresh[rival] = l
	return true
}

// holds reports whether a trail already has a type, so that going on to fetch it would be padding.
func (x *Index) holds(t *trail, hub int32) bool {
	for ; t != nil; t = t.previous {
		if x.gives(t.tool, hub) {
			return true
		}
	}
	return false
}

// rival returns the lead that one starting at first must beat, or -1 when there is room.
func (w *sweep) rival(leads []lead, first int32) int {
	worst, worstNeighbour, neighbours := -1, -1, 0
	for i, l := range leads {
		if l.first == first {
			return i
		}
		if worst < 0 || l.score <= leads[worst].score {
			worst = i
		}
		if w.tools[l.first].environment == w.tools[first].environment {
			neighbours++
			if worstNeighbour < 0 || l.score <= leads[worstNeighbour].score {
				worstNeighbour = i
			}
		}
	}
	switch {
	case neighbours >= leadsPerEnvironment:
		return worstNeighbour
	case len(leads) >= leadsPerHub:
		return worst
	default:
		return -1
	}
}

// extend carries a hub's type into every tool that takes it and has something to give.
func (w *sweep) extend(next []trail, hub int32, leads []lead) []trail {
	for _, n := range w.hubs[hub].needs {
		need := w.needs[n]
		v := &w.tools[need.tool]
		// A route may start at this tool, so a value that it can do without would be padding.
		if v.yields.from == v.yields.to || !need.required && w.from.has(need.tool) {
			continue
		}
		if !w.budget.spend(len(leads)) {
			break
		}
		for _, l := range leads {
			if !l.visits(need.tool) {
				next = append(next, w.step(l.trail, hub, need.tool, l.score*need.weight*w.hubs[hub].specificity))
			}
		}
	}
	return next
}

func (w *sweep) step(t *trail, hub, tool int32, weight float64) trail {
	return trail{
		previous: t, weight: weight * extraHop * w.tools[tool].pass,
		tool: tool, via: hub, first: t.first, hops: t.hops + 1,
		crosses: w.crosses(t, tool),
		status:  min(t.status, w.status(t.tool, tool, hub)),
	}
}

// followPivots extends trails along observed pivots, which hold whatever the labels say.
func (w *sweep) followPivots(frontier []trail) (next []trail) {
	if len(w.observed) == 0 {
		return nil
	}
	for i := range frontier {
		t := &frontier[i]
		pivots := w.observed[t.tool]
		if len(pivots) == 0 {
			continue
		}
		if old := w.proven[t.tool]; old != nil && cmp.Or(cmp.Compare(old.status, t.status), cmp.Compare(old.weight, t.weight)) >= 0 {
			continue
		}
		if !w.budget.spend(len(pivots)) {
			break
		}
		w.proven[t.tool] = t
		for _, p := range pivots {
			if p.hub >= firstIdentifierHub && !t.visits(p.to) && !w.holds(t.previous, p.hub) {
				next = append(next, w.step(t, p.hub, p.to, t.weight))
			}
		}
	}
	return next
}

// lookBeyond floods on from the trails that the hop cap stopped.
func (w *sweep) lookBeyond(stopped []trail) {
	if len(stopped) == 0 || w.from == w.everything() {
		return
	}
	seen := make([]bool, len(w.tools))
	var queue []int32
	visit := func(tool int32) {
		if !seen[tool] {
			seen[tool] = true
			queue = append(queue, tool)
		}
	}
	for _, t := range stopped {
		visit(t.tool)
	}
	for i := 0; i < len(queue); i++ {
		for _, yield := range w.yieldsOf(queue[i]) {
			hub := yield.hub
			if w.beyond[hub] {
				continue
			}
			w.beyond[hub] = true
			if hub >= firstIdentifierHub {
				for _, n := range w.hubs[hub].needs {
					visit(w.needs[n].tool)
				}
			}
		}
	}
}

// supplies reports whether a route took a hub's type from a tool.
func (w *sweep) supplies(tool, hub int32) bool {
	i := slices.IndexFunc(w.yieldsOf(tool), func(l link) bool { return l.hub == hub })
	return i >= 0 && w.supplied[int(w.tools[tool].yields.from)+i]
}
