package journal

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// ChainTools lists the tools of the final path, in order.
func (g Goal) ChainTools() (tools []scenario.ToolID) {
	for _, turn := range g.Chain {
		if turn >= 0 && turn < len(g.Turns) {
			tools = append(tools, g.Turns[turn].Tool)
		}
	}
	return tools
}

// ChainEnvironments counts the environments that the final path crosses.
func (g Goal) ChainEnvironments() int {
	var names []string
	for _, tool := range g.ChainTools() {
		names = append(names, tool.Environment())
	}
	return len(slices.Compact(slices.Sorted(slices.Values(names))))
}

// Route returns the route that the goal's finding is on. In an open-ended
// goal that is the deciding turn's tool, after those that supplied its values.
func (g Goal) Route() []scenario.ToolID {
	proof := g.Proof()
	if g.Case.Open == nil || len(proof) == 0 {
		return g.Case.Route
	}
	var route []scenario.ToolID
	wanted := []int{proof[len(proof)-1].Turn}
	for _, turn := range slices.Backward(proof) {
		if slices.Contains(wanted, turn.Turn) {
			route = slices.Insert(route, 0, turn.Tool)
			for _, fact := range turn.Used {
				wanted = append(wanted, fact.Step)
			}
		}
	}
	return route
}
