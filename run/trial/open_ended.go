package trial

import (
	"slices"

	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// inPlay lists the environments whose tools a case's agent is offered.
func inPlay(c scenario.Case) []string {
	if c.Open != nil {
		return c.Open.Environments
	}
	return cases.Environments(c)
}

// openGoal returns the goal of an open-ended case. Its chain keeps to the tools that the agent has, so that no step fails for want of one.
func (p *Player) openGoal(c scenario.Case, families []scenario.Family) planner.Goal {
	goal := planner.Goal{OpenEnded: true, From: c.Route[0].Environment(), Seeded: c.Open.Seeded, Families: families}
	offered := map[scenario.ToolID]bool{}
	for _, tool := range p.Offered(c) {
		offered[tool.ID()] = true
	}
	for _, a := range p.host.Catalog.Atoms {
		if offered[a.Tool] && (a.Role != scenario.Exploiter || slices.Contains(c.Open.Exploiters, a.ID)) {
			goal.Atoms = append(goal.Atoms, a.ID)
		}
	}
	return goal
}
