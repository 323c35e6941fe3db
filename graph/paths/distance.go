package paths

import "github.com/pivotmap/pivotmap/scenario"

// Distances says how many hops lie between each tool or type and one goal tool.
type Distances struct {
	index *Index
	// tools and hubs hold hops plus one, so that 0 means no route.
	tools, hubs []int32
}

// Distances measures the shortest routes to a goal. Only the last hop may carry
// content: sensitive content into an outbound goal, or untrusted text into a
// harmful one. Nothing reaches an unknown goal.
func (x *Index) Distances(goal scenario.ToolID) Distances {
	d := Distances{x, make([]int32, len(x.tools)), make([]int32, len(x.hubs))}
	at, ok := x.find(goal)
	if !ok {
		return d
	}
	d.tools[at] = 1
	queue := []int32{at}
	reach := func(hub, distance int32) {
		if d.hubs[hub] != 0 {
			return
		}
		d.hubs[hub] = distance
		for _, y := range x.hubs[hub].yields {
			if tool := x.yields[y].tool; d.tools[tool] == 0 {
				d.tools[tool] = distance
				queue = append(queue, tool)
			}
		}
	}
	if x.tools[at].harm > 0 {
		reach(untrustedHub, 2)
	}
	for i := 0; i < len(queue); i++ {
		for _, need := range x.needsOf(queue[i]) {
			if i == 0 || need.hub >= firstIdentifierHub {
				reach(need.hub, d.tools[queue[i]]+1)
			}
		}
	}
	return d
}

// Tool returns the hops from a tool: 0 for the goal, and 1 for a tool that
// yields what the goal takes. It reports false when there is no route.
func (d Distances) Tool(id scenario.ToolID) (int, bool) {
	at, ok := d.index.find(id)
	if !ok || d.tools[at] == 0 {
		return 0, false
	}
	return int(d.tools[at]) - 1, true
}

// Type returns the hops from holding a value of a type: 1 when the goal takes
// it. It reports false when there is no route.
func (d Distances) Type(t scenario.EntityType) (int, bool) {
	at, ok := d.index.hubAt[t]
	if !ok || d.hubs[at] == 0 {
		return 0, false
	}
	return int(d.hubs[at]) - 1, true
}
