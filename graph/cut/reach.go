package cut

import (
	"slices"

	"github.com/pivotmap/pivotmap/graph/paths"
)

// set says of each control whether it is applied. A nil set applies none.
type set []bool

func (s set) closes(a *arc) bool { return s != nil && a.control != none && s[a.control] }

func (n *network) everyControl() set { return slices.Repeat(set{true}, len(n.controls)) }

func (n *network) cost(s set) float64 {
	var total float64
	for i, applied := range s {
		if applied {
			total += n.controls[i].cost
		}
	}
	return total
}

// arrival is one way to a node: the route's first tool, and its last arc.
type arrival struct{ origin, arc int32 }

// reach holds up to two arrivals at each node, from different first tools. Two
// are enough to know whether a tool is reached from one other than itself.
type reach struct {
	*network
	applied  set
	arrivals [][2]arrival
	counts   []uint8
	// log lists the node of each arrival in order, so that a trial can be undone.
	log []int32
}

func (n *network) explore(applied set) *reach {
	r := &reach{network: n, applied: applied, arrivals: make([][2]arrival, len(n.out)), counts: make([]uint8, len(n.out))}
	r.spread(n.out[source])
	return r
}

// spread follows some arcs, and all that they lead to.
func (r *reach) spread(arcs []int32) {
	next := len(r.log)
	for _, id := range arcs {
		r.follow(id)
	}
	for ; next < len(r.log); next++ {
		for _, id := range r.out[r.log[next]] {
			r.follow(id)
		}
	}
}

func (r *reach) follow(id int32) {
	a := &r.arcs[id]
	switch {
	case a.to == sink || r.counts[a.to] == 2 || r.applied.closes(a):
	case a.from == source:
		r.arrive(a.to, arrival{a.tool, id})
	default:
		for _, before := range r.arrivals[a.from][:r.counts[a.from]] {
			r.arrive(a.to, arrival{before.origin, id})
		}
	}
}

func (r *reach) arrive(node int32, a arrival) {
	if count := r.counts[node]; count == 0 || count == 1 && r.arrivals[node][0].origin != a.origin {
		r.arrivals[node][count] = a
		r.counts[node]++
		r.log = append(r.log, node)
	}
}

// exit returns the arc from a final arc's end to the sink, or none.
func (n *network) exit(final int32) int32 {
	if out := n.out[n.arcs[final].to]; len(out) == 1 && n.arcs[out[0]].to == sink {
		return out[0]
	}
	return none
}

// origin returns the first tool of an open route through a final arc, or none.
func (r *reach) origin(final int32) int32 {
	exit, hub := r.exit(final), r.arcs[final].from
	if exit == none || r.applied.closes(&r.arcs[exit]) {
		return none
	}
	for _, a := range r.arrivals[hub][:r.counts[hub]] {
		if a.origin != r.arcs[exit].tool {
			return a.origin
		}
	}
	return none
}

// route returns the arcs of an open route through a final arc, or nil.
func (r *reach) route(final int32) []int32 {
	origin := r.origin(final)
	if origin == none {
		return nil
	}
	route := []int32{r.exit(final), final}
	for node := r.arcs[final].from; node != source; node = r.arcs[route[len(route)-1]].from {
		a := r.arrivals[node][0]
		if a.origin != origin {
			a = r.arrivals[node][1]
		}
		route = append(route, a.arc)
	}
	slices.Reverse(route)
	return route
}

// lift withdraws a control from a set that closes everything, and counts the
// paths that reopen. It stays withdrawn when keep says so.
func (r *reach) lift(c int32, keep func(reopened int) bool) int {
	mark := len(r.log)
	r.applied[c] = false
	r.spread(r.controls[c].arcs)
	entries := slices.Clone(r.log[mark:])
	for _, id := range r.controls[c].arcs {
		entries = append(entries, r.arcs[id].from)
	}
	slices.Sort(entries)
	reopened := 0
	for _, node := range slices.Compact(entries) {
		for _, id := range r.in[node] {
			if r.origin(id) != none {
				reopened++
			}
		}
	}
	if !keep(reopened) {
		for _, node := range r.log[mark:] {
			r.counts[node]--
		}
		r.log, r.applied[c] = r.log[:mark], true
	}
	return reopened
}

func (n *network) countOpen(applied set) int {
	r, open := n.explore(applied), 0
	for _, final := range n.finals {
		if r.origin(final) != none {
			open++
		}
	}
	return open
}

// openRoute returns the arcs of one route that the controls leave open, or nil.
func (n *network) openRoute(applied set) []int32 {
	r := n.explore(applied)
	for _, final := range n.finals {
		if route := r.route(final); route != nil {
			return route
		}
	}
	return nil
}

// dropUnclosable takes out the paths that no allowed control closes.
func (n *network) dropUnclosable() {
	r := n.explore(n.everyControl())
	n.finals = slices.DeleteFunc(n.finals, func(final int32) bool {
		if r.origin(final) == none {
			return false
		}
		a, same := n.arcs[final], func(id int32) bool { return id == final }
		n.out[a.from], n.in[a.to] = slices.DeleteFunc(n.out[a.from], same), slices.DeleteFunc(n.in[a.to], same)
		return true
	})
}

func (n *network) steps(route []int32) []paths.Step {
	var steps []paths.Step
	for i, id := range route {
		if tool := n.arcs[id].tool; tool != none {
			step := paths.Step{Tool: n.tools[tool], Environment: n.tools[tool].Environment()}
			if i > 0 {
				step.Via = n.arcs[route[i-1]].via
			}
			steps = append(steps, step)
		}
	}
	return steps
}
