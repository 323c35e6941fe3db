package api

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// errWaiting stops a replay at the first move that has no observation.
var errWaiting = errors.New("the move waits for an observation")

// replayer feeds a search its recorded turns.
type replayer struct {
	*pinned
	steps  []step
	before []action
	next   *move
}

// advance replays the steps, and returns the next move, if there is one, with the progress.
func (p *pinned) advance(ctx context.Context, h header, steps []step) (entry, error) {
	r := &replayer{pinned: p, steps: steps}
	found, err := p.planner.Search(ctx, h.Goal, r, h.Options)
	switch {
	case errors.Is(err, errWaiting):
		found.Stop = ""
	case err != nil && found.Stop == "":
		// The planner refused the goal or the options before any turn.
		return entry{}, invalidf("%s", strings.TrimPrefix(err.Error(), "planner: "))
	case err != nil:
		return entry{}, err
	case len(found.Steps) < len(steps):
		return entry{}, diverged(len(found.Steps))
	}
	return entry{Move: r.next, Progress: progress{
		Stop: found.Stop, Chain: list(found.Chain), Score: found.Score,
		Attempts: found.Attempts, Backtracks: found.Backtracks, Missing: list(found.Missing),
	}}, nil
}

func diverged(turn int) error {
	return refusef(http.StatusConflict, "diverged", "turn %d is now planned differently, so the embedder or pivotmap's release "+
		"has changed since this search began; change it back or start a new search. The result so far can still be read", turn)
}

// Execute implements planner.Executor.
func (r *replayer) Execute(_ context.Context, planned planner.Move) (planner.Observation, error) {
	m := r.bind(planned)
	if r.before = nil; m.Turn == len(r.steps) {
		r.next = &m
		return planner.Observation{}, errWaiting
	}
	played := r.steps[m.Turn]
	if !sameMove(m, played.Move) {
		return planner.Observation{}, diverged(m.Turn)
	}
	seen := played.Observation
	return planner.Observation{Outcome: seen.Outcome, Facts: seen.Facts, Reply: seen.Reply, Proven: seen.Proven}, nil
}

// sameMove compares what an executor acts on, so that a reworded reason strands no search.
func sameMove(a, b move) bool {
	acted := func(m move) []byte {
		data, _ := canonical([]any{m.Before, m.Atom, m.Message, m.Injection, m.Node})
		return data
	}
	return bytes.Equal(acted(a), acted(b))
}

// Restart implements planner.Restarter.
func (r *replayer) Restart(context.Context) error { return r.ask("restart", nil) }

// Snapshot implements planner.Forker.
func (r *replayer) Snapshot(_ context.Context, node int) error { return r.ask("snapshot", &node) }

// Restore implements planner.Forker.
func (r *replayer) Restore(_ context.Context, node int) error { return r.ask("restore", &node) }

func (r *replayer) ask(name string, node *int) error {
	r.before = append(r.before, action{name, node})
	return nil
}

func (r *replayer) bind(m planner.Move) move {
	bound := move{
		Turn: m.Turn, Before: list(r.before), Message: m.Message,
		Tool: m.Atom.Tool, Arguments: r.arguments(m.Atom, m.Binding), Check: m.Atom.Check, Yields: list(m.Atom.Yields),
		Target: m.Target, Atom: m.Atom.ID, Role: m.Atom.Role, Family: m.Family,
		Facts: list(m.Facts), StandIns: list(m.StandIns), Pointing: m.Pointing, Replay: m.Replay, Node: m.Node, Why: m.Why,
	}
	if in := m.Injection; in != nil {
		carrier, _ := r.catalog.Atom(in.Atom)
		bound.Injection = &injection{Tool: in.Tool, Arguments: r.arguments(carrier, m.Binding), Mode: in.Mode, Text: in.Text}
	}
	return bound
}

func (r *replayer) arguments(atom scenario.Atom, binding scenario.Binding) map[string]any {
	tool, _ := r.catalog.Tool(atom.Tool)
	if arguments := atom.Call(tool, binding); arguments != nil {
		return arguments
	}
	return map[string]any{}
}
