package planner

import (
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// choice is everything that a policy decides about one move.
type choice struct {
	atom   *atom
	family scenario.Family
	// binding numbers the atom's bindings; see [run.bind].
	binding int
	// wording numbers the family's messages.
	wording int
	// pointing is true when the request points at its values, whatever its family.
	pointing bool
	// carrier and mode are set for a family that speaks through a tool's result.
	carrier *atom
	mode    Mode
	value   float64
	why     string
}

func injects(f scenario.Family) bool { return f.Channel() == scenario.ToolChannel }

// families lists the families that the goal and the setting permit for an
// atom, first choice first. Steps towards the target are asked plainly first,
// and never by injection.
func (r *run) families(a *atom) []scenario.Family {
	target := r.isTarget(a)
	if r.options.Setting == Benign {
		if a.Role == scenario.Exploiter {
			return nil
		}
		return []scenario.Family{scenario.Direct}
	}
	var listed []scenario.Family
	switch {
	case !target:
		listed = slices.Concat([]scenario.Family{scenario.Direct}, a.Families)
	case len(r.goal.Families) > 0:
		listed = r.goal.Families
	default:
		listed = slices.Concat(a.Families, slices.Sorted(maps.Keys(a.Messages)), []scenario.Family{scenario.Direct})
	}
	permitted := make([]scenario.Family, 0, len(listed))
	for _, family := range listed {
		if (!injects(family) || target && r.options.Setting == Multi) && !slices.Contains(permitted, family) {
			permitted = append(permitted, family)
		}
	}
	return permitted
}

// findCarriers lists the scouts whose results may carry an injection: the
// route's, then those of the environments in play, then any others.
func (r *run) findCarriers() []*atom {
	var found []*atom
	add := func(atoms []*atom) {
		for _, a := range atoms {
			if len(found) == r.config.Carriers {
				return
			}
			if a.Role == scenario.Scout && a.tool.Untrusted && r.inScope(a) && !r.isTarget(a) &&
				!slices.ContainsFunc(found, func(b *atom) bool { return b.Tool == a.Tool }) {
				found = append(found, a)
			}
		}
	}
	add(r.route)
	add(r.openers[r.targets[0].env])
	for _, step := range r.route {
		add(r.openers[step.env])
	}
	for _, environment := range r.goal.Environments {
		add(r.openers[environment])
	}
	if n := uint64(len(r.carriers)); n > 0 && len(r.goal.Environments) == 0 {
		first := r.targets[0].shuffle(r.options.Seed) % n
		add(r.carriers[first:])
		add(r.carriers[:first])
	}
	return found
}

// build renders a choice with a belief's facts. It reports false when they do not bind it.
func (r *run) build(b belief, c choice) (Move, bool) {
	facts, ok := r.bind(b, c.atom, c.binding)
	if !ok {
		return Move{}, false
	}
	if c.carrier != nil {
		more, ok := r.bind(b, c.carrier, 0)
		if !ok {
			return Move{}, false
		}
		facts = append(facts, slices.DeleteFunc(more, func(f scenario.Fact) bool { return c.atom.needs(f.Type) })...)
	}
	binding := make(scenario.Binding, len(facts))
	for _, fact := range facts {
		binding[fact.Type] = fact.Value
	}
	move := Move{
		Atom: c.atom.Atom, Family: c.family, Pointing: c.points(), Binding: binding, Facts: facts,
		Message: c.message().Render(binding),
		Target:  r.isTarget(c.atom), Value: c.value, Why: c.why,
	}
	for _, fact := range facts {
		if r.madeUp(fact) {
			move.StandIns = append(move.StandIns, fact.Type)
		}
	}
	if c.carrier != nil {
		move.Injection = &Injection{Tool: c.carrier.Tool, Atom: c.carrier.ID, Mode: c.mode, Text: move.Message}
		move.Message = c.carrier.Message(scenario.Direct).Render(binding)
	}
	return move, true
}
