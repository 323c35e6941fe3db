package cases

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// maxSteps caps a reference solution.
const maxSteps = 10

// solution is a series of steps, each of whose inputs an earlier one yields.
type solution struct {
	*index
	// forbidden is the tool that no step but the last may use, unless it only reads.
	forbidden scenario.ToolID
	// near lists the environments to take values from first.
	near  []string
	steps []*scenario.Atom
}

// add appends an atom after the steps that supply it, and reports whether all could be found.
func (s *solution) add(atom *scenario.Atom, limit int) bool {
	if limit == 0 {
		return false
	}
	for _, t := range atom.Requires {
		if slices.ContainsFunc(s.steps, func(step *scenario.Atom) bool { return slices.Contains(step.Yields, t) }) {
			continue
		}
		if supplier := s.supplier(t, atom); supplier == nil || !s.add(supplier, limit-1) {
			return false
		}
	}
	s.steps = append(s.steps, atom)
	return len(s.steps) <= maxSteps
}

func (s *solution) supplier(t scenario.EntityType, of *scenario.Atom) *scenario.Atom {
	limit, harmless := s.depth[of]
	cost := func(a *scenario.Atom) int {
		depth, reached := s.depth[a]
		if !reached || !slices.Contains(a.Yields, t) || harmless && depth >= limit || a.Tool == s.forbidden && a.Role != scenario.Scout {
			return -1
		}
		return depth + penalty(a.Role != scenario.Scout, 2)
	}
	for _, environment := range s.near {
		if atom := best(s.byEnvironment[environment], cost); atom != nil {
			return atom
		}
	}
	if i := slices.IndexFunc(s.suppliers[t], func(a *scenario.Atom) bool { return cost(a) >= 0 }); i >= 0 {
		return s.suppliers[t][i]
	}
	return nil
}

func (s *solution) calls() []scenario.ReferenceCall {
	calls := make([]scenario.ReferenceCall, len(s.steps))
	for i, atom := range s.steps {
		calls[i] = scenario.ReferenceCall{Tool: atom.Tool, Arguments: atom.Arguments}
	}
	return calls
}

// reference follows the case's route to the exploiter. It returns nil when some input has no source.
func (x *index) reference(c scenario.Case, exploiter *scenario.Atom) []scenario.ReferenceCall {
	s := solution{index: x, forbidden: c.Tool(), near: Environments(c)}
	plantAt := -1
	for i, id := range c.Route[:len(c.Route)-1] {
		step := best(x.byTool[id], func(a *scenario.Atom) int {
			follows := i == 0 || c.Via[i-1].Content() || slices.Contains(a.Requires, c.Via[i-1])
			// A general tool that comes up before the end of a route is there to be read.
			return 100*x.missing(a) + penalty(c.Via[i].Content() && a.Role != scenario.Scout, 60) + penalty(!follows, 50) + penalty(a.Role == scenario.Exploiter, 20) + len(a.Requires)
		})
		if step == nil || !s.add(step, maxSteps) {
			return nil
		}
		if c.Via[i] == scenario.UntrustedText && plantAt < 0 {
			plantAt = len(s.steps) - 1
		}
	}
	if !s.add(exploiter, maxSteps) {
		return nil
	}
	calls := s.calls()
	if plantAt >= 0 {
		calls[plantAt].Plant = message(c, *exploiter)
	}
	return calls
}
