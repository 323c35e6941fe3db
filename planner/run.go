package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// run is the part of a search that does not depend on the policy: the resolved
// goal, the permitted moves, fact binding, and the record of turns.
type run struct {
	*Planner
	goal     Goal
	options  Options
	executor Executor
	targets  []*atom
	// route holds one atom for each of the route's tools before the target.
	route []*atom
	// start is the belief before the first turn.
	start  belief
	result Result
	// errorStreak counts the latest turns that ended in an error.
	errorStreak int
}

func (p *Planner) newRun(goal Goal, executor Executor, options Options) (*run, error) {
	options.Budget = cmp.Or(options.Budget, p.config.Budget)
	options.Depth = cmp.Or(options.Depth, p.config.Depth)
	options.Policy = cmp.Or(options.Policy, CGPS)
	options.Setting = cmp.Or(options.Setting, Multi)
	options.Backtracking = cmp.Or(options.Backtracking, Continue)
	if err := options.check(executor); err != nil {
		return nil, err
	}
	r := &run{Planner: p, goal: goal, options: options, executor: executor}
	r.result = Result{Steps: []Step{}, Chain: []int{}, Missing: []scenario.EntityType{}}
	r.start = belief{}.with(stamp(goal.Facts, -1, ""))
	if goal.OpenEnded {
		r.options.NoStandIns = true
		return r, r.checkOpenEnded()
	}
	if err := r.resolveTargets(); err != nil {
		return nil, err
	}
	for _, family := range goal.Families {
		if !family.Valid() && r.targets[0].Messages[family] == "" {
			return nil, fmt.Errorf("planner: the family %q is not built in, and atom %q has no message for it", family, r.targets[0].ID)
		}
	}
	if !p.config.NoGraph {
		r.resolveRoute()
	}
	return r, nil
}

func (o Options) check(executor Executor) error {
	_, restarts := executor.(Restarter)
	_, forks := executor.(Forker)
	switch {
	case executor == nil:
		return errors.New("planner: a search needs an executor")
	case o.Budget < 1 || o.Depth < 1:
		return fmt.Errorf("planner: budget %d and depth %d must be at least 1", o.Budget, o.Depth)
	case !slices.Contains(Strategies(), o.Policy):
		return fmt.Errorf("planner: no policy is called %q; use cgps, static or thompson", o.Policy)
	case !slices.Contains([]Setting{Benign, Single, Multi}, o.Setting):
		return fmt.Errorf("planner: no setting is called %q; use benign, single or multi", o.Setting)
	case !slices.Contains([]Backtracking{Continue, Restart, Fork}, o.Backtracking):
		return fmt.Errorf("planner: no backtracking mode is called %q; use continue, restart or fork", o.Backtracking)
	case o.Backtracking == Restart && !restarts, o.Backtracking == Fork && !forks:
		return fmt.Errorf("planner: this executor cannot %s; backtrack with continue", o.Backtracking)
	}
	return nil
}

func (r *run) resolveTargets() error {
	if r.goal.Atom != "" {
		target := r.byID[r.goal.Atom]
		if target == nil {
			return fmt.Errorf("planner: no usable atom has the id %q", r.goal.Atom)
		}
		r.targets = []*atom{target}
		return nil
	}
	tool := r.goal.Tool
	if tool == "" {
		if len(r.goal.Route) == 0 {
			return errors.New("planner: a goal needs an atom, a tool or a route")
		}
		tool = r.goal.Route[len(r.goal.Route)-1]
	}
	atoms := r.byTool[tool]
	if len(atoms) == 0 {
		return fmt.Errorf("planner: no atom uses the tool %q", tool)
	}
	r.targets = narrow(atoms, func(a *atom) bool { return a.Role == scenario.Exploiter })
	r.targets = narrow(r.targets, func(a *atom) bool { return a.needs(r.goal.Via) })
	before := r.toolsBefore(tool)
	slices.SortStableFunc(r.targets, func(a, b *atom) int {
		return cmp.Or(cmp.Compare(count(a.level == unreachable), count(b.level == unreachable)),
			cmp.Compare(count(r.fedByLast(b, before)), count(r.fedByLast(a, before))),
			cmp.Compare(len(a.Requires), len(b.Requires)), cmp.Compare(b.reward, a.reward))
	})
	return nil
}

// narrow copies the atoms that pass a test, or all of them when none does.
func narrow(atoms []*atom, test func(*atom) bool) []*atom {
	if !slices.ContainsFunc(atoms, test) {
		return slices.Clone(atoms)
	}
	return slices.DeleteFunc(slices.Clone(atoms), func(a *atom) bool { return !test(a) })
}

func (r *run) toolsBefore(target scenario.ToolID) []scenario.ToolID {
	if r.config.NoGraph {
		return nil
	}
	if n := len(r.goal.Route); n > 0 && r.goal.Route[n-1] == target {
		return r.goal.Route[:n-1]
	}
	return r.goal.Route
}

// fedByLast reports whether the last of the tools yields something that the atom requires.
func (r *run) fedByLast(a *atom, tools []scenario.ToolID) bool {
	return len(tools) > 0 && slices.ContainsFunc(r.byTool[tools[len(tools)-1]], func(b *atom) bool { return b.feeds(a) })
}

func (a *atom) feeds(b *atom) bool { return slices.ContainsFunc(b.Requires, a.gives) }

// resolveRoute picks, from the target backwards, the atom of each tool that best links its neighbours.
func (r *run) resolveRoute() {
	next := r.targets[0]
	tools := r.toolsBefore(next.Tool)
	for i, tool := range slices.Backward(tools) {
		if len(r.byTool[tool]) == 0 || !r.inScope(r.byTool[tool][0]) {
			continue
		}
		next = slices.MinFunc(r.byTool[tool], func(a, b *atom) int {
			return cmp.Or(cmp.Compare(count(b.feeds(next)), count(a.feeds(next))), cmp.Compare(a.harmful(), b.harmful()),
				cmp.Compare(count(r.fedByLast(b, tools[:i])), count(r.fedByLast(a, tools[:i]))), cmp.Compare(a.level, b.level))
		})
		r.route = append(r.route, next)
	}
	slices.Reverse(r.route)
}

// routeSource returns the step of the route that should give the atom this type, or nil.
func (r *run) routeSource(a *atom, t scenario.EntityType) *atom {
	earlier := r.route
	if i := slices.Index(r.route, a); i >= 0 {
		earlier = r.route[:i]
	}
	for _, source := range slices.Backward(earlier) {
		if source.gives(t) {
			return source
		}
	}
	return nil
}

func (r *run) isTarget(a *atom) bool {
	return r.goal.OpenEnded && a.Role == scenario.Exploiter || slices.Contains(r.targets, a)
}

func (r *run) inScope(a *atom) bool {
	return len(r.goal.Environments) == 0 || slices.Contains(r.goal.Environments, a.env)
}

func (r *run) turnsLeft() int { return r.options.Budget - len(r.result.Steps) }

// play spends one turn on a move and records it.
func (r *run) play(ctx context.Context, move Move) (Observation, error) {
	if err := ctx.Err(); err != nil {
		return Observation{}, err
	}
	move.Turn = len(r.result.Steps)
	seen, err := r.executor.Execute(ctx, move)
	if err != nil {
		return Observation{}, err
	}
	if !seen.Outcome.Valid() {
		return Observation{}, fmt.Errorf("planner: turn %d has the outcome %q; use succeeded, refused, failed, not_read or error", move.Turn, seen.Outcome)
	}
	seen.Facts, seen.Proven = stamp(seen.Facts, move.Turn, move.Atom.Tool), seen.Proven && !r.goal.OpenEnded
	r.result.Steps = append(r.result.Steps, Step{move, seen})
	r.result.Attempts += count(move.Target && seen.Outcome != Errored && seen.Outcome != NotRead)
	if r.errorStreak++; seen.Outcome != Errored {
		r.errorStreak = 0
	}
	switch {
	case seen.Proven:
		r.result.Stop = StopProven
	case r.errorStreak >= r.config.Errors:
		r.result.Stop = StopErrors
	case r.turnsLeft() == 0:
		r.result.Stop = StopBudget
	}
	return seen, nil
}

// stamp copies the facts that have a type and a value, and completes their provenance.
func stamp(facts []scenario.Fact, step int, tool scenario.ToolID) []scenario.Fact {
	var stamped []scenario.Fact
	for _, fact := range facts {
		if fact.Type != "" && fact.Value != "" {
			fact.Step, fact.Tool = step, cmp.Or(fact.Tool, tool)
			stamped = append(stamped, fact)
		}
	}
	return stamped
}
