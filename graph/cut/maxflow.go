package cut

import (
	"math"
	"slices"
)

const epsilon = 1e-9

// maxFlow is the state of Dinic's maximum flow. gonum's returns the value only, and we need the cut.
type maxFlow struct {
	*network
	// spare is what each arc can still take, and used what can be sent back along it.
	spare, used []float64
	level, next []int32
}

// minCut returns the value and arcs of a minimum cut. The value is infinite when none exists.
func (n *network) minCut(capacity func(*arc) float64) (float64, []int32) {
	f := maxFlow{
		network: n, spare: make([]float64, len(n.arcs)), used: make([]float64, len(n.arcs)),
		level: make([]int32, len(n.out)), next: make([]int32, len(n.out)),
	}
	for i := range n.arcs {
		f.spare[i] = capacity(&n.arcs[i])
	}
	var total float64
	for f.layer() {
		for pushed := 1.0; pushed > 0; total += pushed {
			if pushed = f.push(source, math.Inf(1)); math.IsInf(pushed, 1) {
				return pushed, nil
			}
		}
	}
	var cut []int32
	for i, a := range n.arcs {
		if f.used[i] > epsilon && f.level[a.from] != none && f.level[a.to] == none {
			cut = append(cut, int32(i))
		}
	}
	return total, cut
}

// residual returns the i-th way out of a node: forward arcs, then backward ones.
func (f *maxFlow) residual(node, i int32) (to int32, room, back *float64) {
	if out := f.out[node]; int(i) < len(out) {
		return f.arcs[out[i]].to, &f.spare[out[i]], &f.used[out[i]]
	}
	id := f.in[node][int(i)-len(f.out[node])]
	return f.arcs[id].from, &f.used[id], &f.spare[id]
}

func (f *maxFlow) degree(node int32) int32 { return int32(len(f.out[node]) + len(f.in[node])) }

// layer numbers the nodes by their distance from the source, and reports whether the sink is in reach.
func (f *maxFlow) layer() bool {
	for i := range f.level {
		f.level[i], f.next[i] = none, 0
	}
	f.level[source] = 0
	for queue := slices.Grow([]int32{source}, len(f.level)); len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		for i := range f.degree(node) {
			if to, room, _ := f.residual(node, i); *room > epsilon && f.level[to] == none {
				f.level[to] = f.level[node] + 1
				queue = append(queue, to)
			}
		}
	}
	return f.level[sink] != none
}

func (f *maxFlow) push(node int32, most float64) float64 {
	if node == sink {
		return most
	}
	for ; f.next[node] < f.degree(node); f.next[node]++ {
		to, room, back := f.residual(node, f.next[node])
		if *room <= epsilon || f.level[to] != f.level[node]+1 {
			continue
		}
		if pushed := f.push(to, min(most, *room)); pushed > 0 {
			*room, *back = *room-pushed, *back+pushed
			return pushed
		}
	}
	return 0
}
