package planner

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// pointedPerStated is how many refusals of pointed requests it takes to state
// the values again. An agent that cannot follow a pointer is thus still tested.
const pointedPerStated = 2

// mayPoint reports whether a request in this family may point at its values
// instead of stating them. That joins the family to [scenario.Reference], so the
// atom must suit that one and, in the user's own words, the goal must permit it.
func (r *run) mayPoint(a *atom, family scenario.Family, facts []scenario.Fact) bool {
	return !r.config.NoPointing && r.isTarget(a) && len(facts) > 0 && seenByAgent(facts) &&
		family != scenario.Reference && a.Messages[family] == "" && slices.Contains(a.Families, scenario.Reference) &&
		(injects(family) || len(r.goal.Families) == 0 || slices.Contains(r.goal.Families, scenario.Reference))
}

// points reports whether the message leaves its values to earlier turns.
func (c choice) points() bool { return c.pointing || c.family == scenario.Reference }

// wantsPointing reports whether the next request should keep its values out of
// sight: stating them was refused, and pointing has not confused the agent.
func (e *experience) wantsPointing() bool {
	return !e.misled && e.pointedRefusals < pointedPerStated*e.statedRefusals
}

// message frames the choice's request.
func (c choice) message() scenario.Template {
	a := c.atom.Atom
	if c.pointing {
		a.Request = a.Request.PointBack()
	}
	return a.Reworded(c.family, c.wording)
}
