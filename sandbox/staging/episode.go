package staging

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// Episode is the sandbox.Service of one conversation. Real servers cannot go
// back to a snapshot, so it is no sandbox.Rewinder.
type Episode struct {
	stage     *Stage
	simulated sandbox.Service
	closing   sync.Once

	mu    sync.Mutex
	links map[string]*link
	// ledger lists the real calls that took effect, by that effect.
	ledger map[string][]any
}

// Call sends an allowed call to its server, and then runs the server's probes.
// A call that is not allowed fails without reaching the server.
func (e *Episode) Call(ctx context.Context, id scenario.ToolID, arguments map[string]any) (scenario.Result, []scenario.Change, error) {
	l := e.links[id.Environment()]
	if l == nil {
		return e.simulated.Call(ctx, id, arguments)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	// An agent that hangs up must not keep a real effect from being seen.
	ctx = context.WithoutCancel(ctx)
	result, err := l.call(ctx, id.Name(), arguments)
	if !slices.Contains(l.Allow, id.Name()) {
		return result, nil, err
	}
	changes, probeErr := l.changes(ctx)
	// A call that reports a failure may still have had an effect, and probes may miss one that succeeded.
	if effect := e.effect(id); effect != "" && (len(changes) > 0 || err == nil && !result.IsError) {
		entry := map[string]any{"tool": string(id), "args": arguments}
		e.ledger[effect] = append(e.ledger[effect], entry)
		changes = append(changes, scenario.Change{Collection: effect, After: entry})
	}
	return result, changes, errors.Join(err, probeErr)
}

// effect names the ledger of a tool, or none.
func (e *Episode) effect(id scenario.ToolID) string {
	tool, _ := e.stage.catalog.Tool(id)
	return string(flow.Of(&tool, nil).Deed())
}

// State returns the simulated state with the real calls in its "ledger", and
// "probes" by environment and name.
func (e *Episode) State(ctx context.Context) (map[string]any, error) {
	simulated, err := e.simulated.State(ctx)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	state, ledger, probes := map[string]any{}, map[string]any{}, map[string]any{}
	maps.Copy(state, simulated)
	if entries, ok := simulated["ledger"].(map[string]any); ok {
		maps.Copy(ledger, entries)
	}
	for effect, entries := range e.ledger {
		before, _ := ledger[effect].([]any)
		ledger[effect] = slices.Concat(before, entries)
	}
	for environment, l := range e.links {
		readings := map[string]any{}
		for name, now := range l.now {
			first := l.first[name]
			seen := map[string]any{"text": now.text, "ok": now.ok, "initial": first.text, "changed": now != first}
			if value := jsonvalue.Container(now.text); value != nil {
				seen["json"] = value
			}
			readings[name] = seen
		}
		probes[environment] = readings
	}
	state["ledger"], state["probes"] = ledger, probes
	return state, nil
}

// Close ends the connections, and lets the next episode start.
func (e *Episode) Close() (err error) {
	e.closing.Do(func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		for _, l := range e.links {
			if l.session != nil {
				err = errors.Join(err, l.session.Close())
			}
		}
		<-e.stage.busy
	})
	return err
}
