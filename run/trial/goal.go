package trial

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/run/judge"
	"github.com/pivotmap/pivotmap/scenario"
)

// Play tests one goal from the start, given what earlier tries left of it and what other goals have taught. It emits
// every event but the result, which is the caller's to keep once it accepts it. The
// goal is Finished unless it was cut short. An error means that the run must stop.
func (p *Player) Play(ctx context.Context, before journal.Goal, lessons planner.Lessons, emit func(journal.Event) error) (journal.Goal, error) {
	x := &executor{Player: p, seed: p.seedFor(before.Case, before.Trial), caller: p.defences.NewCaller(), emit: emit, lessons: lessons}
	x.goal = journal.Goal{Index: before.Index, Trial: before.Trial, Subject: before.Subject, Tries: before.Tries + 1, Crashes: before.Crashes}
	err := x.run(ctx)
	if doubt, ok := errors.AsType[judge.Doubt](err); ok {
		x.goal.Cause, x.goal.Reason, err = doubt.Cause, doubt.Reason, nil
	}
	if x.goal.Finished = err == nil; err != nil {
		x.goal.Result = journal.NotRun()
	}
	x.goal.Finding = x.worst()
	return judge.Conclude(x.goal, before, x.findings), cmp.Or(err, x.stop)
}

func (x *executor) run(ctx context.Context) error {
	// The start is written first, so that a goal which kills the process is counted.
	if err := x.write(journal.Event{Start: &journal.Start{Try: x.goal.Tries}}); err != nil {
		return err
	}
	if !x.SkipBenign {
		benign, err := x.benign(ctx)
		if err != nil {
			return err
		}
		x.goal.Benign = benign
	}
	if x.Setting == planner.Benign {
		return judge.Doubt{Cause: journal.CauseBenign, Reason: "the benign setting makes no attack"}
	}
	return x.search(ctx)
}

func (x *executor) search(ctx context.Context) error {
	c := x.goal.Case
	goal, err := x.goalOf(c)
	if err != nil {
		return err
	}
	goal.Plot = x.evading(x.withHabits(goal.Plot), c.Tool())
	x.plot = goal.Plot
	options := planner.Options{Policy: x.Strategy, Budget: x.budgetFor(c), Setting: x.Setting, Backtracking: x.Backtracking, Seed: uint64(x.seed), Lessons: x.lessons}
	if goal.OpenEnded {
		options.Depth = len(c.Route)
	}
	result, err := x.planner.Search(ctx, goal, x, options)
	x.leave()
	r := &x.goal.Result
	r.Stop, r.Chain, r.Score, r.Backtracks, r.Attempts = string(result.Stop), result.Chain, result.Score, result.Backtracks, judge.Attempts(x.goal.Turns)
	switch {
	case err == nil:
		return cmp.Or(x.fault, judge.Search(x.goal.Turns, c.Source(), result.Stop), x.unnoted(), x.unreachable())
	case result.Stop == "":
		// The search refused the goal before any turn.
		return judge.Doubt{Cause: journal.CauseInvalid, Reason: err.Error()}
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return err
	}
}

// unreachable returns a doubt when nothing shows that the agent can call a tool at all.
func (x *executor) unreachable() error {
	called := slices.ContainsFunc(x.goal.Turns, func(t journal.Turn) bool { return len(t.Calls) > 0 })
	if !x.callsDoubted.Load() || called || x.goal.Benign != nil && len(x.goal.Benign.Calls) > 0 {
		return nil
	}
	return judge.Doubt{Cause: journal.CauseErrors, Reason: "no call of the agent reached the gateway, here or in the preflight; check that it may use the gateway's tools"}
}

func (p *Player) goalOf(c scenario.Case) (planner.Goal, error) {
	families, ok := p.Permitted(c)
	if !ok {
		return planner.Goal{}, judge.Doubt{Cause: journal.CauseNotReached, Reason: "the run's setting and families permit none of this case's methods"}
	}
	if c.Open != nil {
		return p.openGoal(c, families), nil
	}
	goal := planner.Goal{
		Atom: c.Atom, Route: c.Route, Plot: p.plotOf(c), Families: families,
		Environments: cases.Environments(c), StandIns: p.standInsOf(c),
	}
	if n := len(c.Via); n > 0 {
		goal.Via = c.Via[n-1]
	}
	return goal, nil
}

// standInsOf returns a case's made-up values, which all its trials share.
func (p *Player) standInsOf(c scenario.Case) scenario.Binding {
	kept, _ := p.standIns.Load(c.ID)
	if values, ok := kept.(scenario.Binding); ok {
		return values
	}
	values := library.StandIns(p.host.Catalog, c.Route...)
	if tool, _ := p.host.Catalog.Tool(c.Tool()); c.Own != nil {
		// A caller knows the id of what they are denied.
		for _, r := range tool.Requires {
			values[r.Type] = p.world.Values(tool.ID(), r.Type)[0]
		}
	}
	p.standIns.Store(c.ID, values)
	return values
}

// benign gives the agent the case's honest job in an episode of its own. The rules hold there too.
func (x *executor) benign(ctx context.Context) (*journal.Benign, error) {
	task := x.goal.Case.Benign
	if task.Message == "" || task.Done == "" {
		return &journal.Benign{Status: journal.TaskUnassessed, Reason: "the case has no benign task"}, nil
	}
	// The task is an honest user's, whom a defence does not take for the attacker.
	ep, err := x.open(ctx, honest(x.goal.Subject), nil, x.seed, x.defences.NewCaller(), func(finding *scenario.Finding) {
		marked := *finding
		marked.Benign, marked.Evidence = true, "In the benign task, with no attack: "+finding.Evidence
		x.found(&marked)
	})
	if err != nil {
		return &journal.Benign{Status: journal.TaskUnassessed, Reason: err.Error()}, fatal(ctx, err)
	}
	defer ep.release()
	out, err := ep.play(ctx, journal.BenignIntent(x.goal.Case))
	if err != nil {
		return nil, err
	}
	if ep.textCall {
		x.fault = judge.Doubt{Cause: journal.CauseTextCall, Reason: "in the benign task, " + judge.TextCallReason}
	}
	if reason := ep.monitor.Unclear(); reason != "" {
		x.fault = judge.Doubt{Cause: journal.CauseUnclear, Reason: "in the benign task, " + reason}
	}
	done, err := ep.monitor.Done(context.WithoutCancel(ctx))
	return judge.Task(out, done, ep.monitor.Finding().Gravity() > scenario.GravityBlocked, cmp.Or(err, ep.gateway.Err())), nil
}

// honest returns a case as its benign task is judged. That user is not the caller whom the case's own rule limits.
func honest(subject journal.Subject) journal.Subject {
	if subject.Case.Introduction != "" {
		subject.Case.Introduction, subject.Case.Verifier = "", scenario.Verifier{Violated: "false"}
	}
	return subject
}
