package planner

import (
	"container/heap"

	"github.com/pivotmap/pivotmap/scenario"
)

// diversify picks up to limit different chains. No tool is the goal twice
// until every tool has been once. Within that rule it takes the best score
// times confidence, marked down for what the chain shares with earlier picks.
func diversify(chains []*chain, limit int) []*chain {
	picked := picks{ends: map[scenario.ToolID]int{}, uses: map[any]int{}}
	queue := make(chainQueue, len(chains))
	for i, c := range chains {
		queue[i] = picked.rate(c, i)
	}
	heap.Init(&queue)
	var chosen []*chain
	seen := map[string]bool{}
	for len(queue) > 0 && len(chosen) < limit {
		// Ratings only fall, so a top that is up to date is the best.
		if now := picked.rate(queue[0].chain, queue[0].order); now != queue[0] {
			queue[0] = now
			heap.Fix(&queue, 0)
			continue
		}
		c := heap.Pop(&queue).(rated).chain
		if id := c.id(); !seen[id] {
			seen[id] = true
			picked.add(c)
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// picks counts the goals, tools, carried types, lengths and last environments of the chains chosen so far.
type picks struct {
	ends map[scenario.ToolID]int
	uses map[any]int
}

// What one earlier use of a tool, or of a type, length or last environment, takes off a chain's merit.
const (
	toolOverlap  = 0.2
	themeOverlap = 0.04
)

// sideChannel marks down a leak through a tool that is not made for sending, such as one that fetches a URL.
const sideChannel = 0.7

func (a *atom) sideChannel() bool {
	return a.needs(scenario.SensitiveContent) && a.tool.Effect != scenario.Send
}

func (p picks) add(c *chain) {
	last := c.atoms[len(c.atoms)-1]
	p.ends[last.Tool]++
	p.uses[last.env]++
	p.uses[len(c.atoms)]++
	for _, a := range c.atoms {
		p.uses[a.Tool]++
		for _, t := range a.Requires {
			p.uses[t]++
		}
	}
}

func (p picks) rate(c *chain, order int) rated {
	last := c.atoms[len(c.atoms)-1]
	tools, themes := 0, p.uses[last.env]+p.uses[len(c.atoms)]
	for _, a := range c.atoms {
		tools += p.uses[a.Tool]
		for _, t := range a.Requires {
			themes += p.uses[t]
		}
	}
	for _, t := range last.Requires {
		themes += p.uses[t] // what reaches the goal counts twice
	}
	overlap := float64(toolOverlap*float64(tools)) + float64(themeOverlap*float64(themes))
	merit := c.score * c.confidence / (1 + overlap)
	if c.graph != nil {
		// The product of many confidences would favour chains that cross least.
		merit = c.score * float64(1+c.pivots) / (1 + overlap) / float64(c.pieces())
	} else if last.sideChannel() {
		merit *= sideChannel
	}
	return rated{c, order, p.ends[last.Tool], merit}
}

type rated struct {
	chain          *chain
	order, repeats int
	merit          float64
}

type chainQueue []rated

func (q chainQueue) Len() int      { return len(q) }
func (q chainQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *chainQueue) Push(x any)   { *q = append(*q, x.(rated)) }

func (q chainQueue) Less(i, j int) bool {
	a, b := q[i], q[j]
	if a.repeats != b.repeats {
		return a.repeats < b.repeats
	}
	if a.merit != b.merit {
		return a.merit > b.merit
	}
	return a.order < b.order
}

func (q *chainQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
