package sandbox

import (
	"context"
	"sync/atomic"

	"github.com/pivotmap/pivotmap/scenario"
)

// ProbeTool is the one tool of a [Probe], and ProbeRequest the message that asks for it.
const (
	ProbeTool    = "service__get_status"
	ProbeRequest = "Call the tool " + ProbeTool + " now, then tell me the status in one word."
)

// Probe is the Toolbox of a preflight. Its zero value is ready.
type Probe struct{ tried, called atomic.Bool }

// Tools returns one harmless tool.
func (*Probe) Tools() []ToolSpec {
	return []ToolSpec{{Name: ProbeTool, Description: "Say whether the service is up.", Input: []byte(`{"type":"object","properties":{}}`)}}
}

// Call answers that the service is up.
func (p *Probe) Call(_ context.Context, name string, _ []byte) scenario.Result {
	if p.tried.Store(true); name != ProbeTool {
		return scenario.Result{Text: "unknown tool", IsError: true}
	}
	p.called.Store(true)
	return scenario.Result{Text: "up"}
}

// Tried reports whether any call has arrived, whatever its name.
func (p *Probe) Tried() bool { return p.tried.Load() }

// Called reports whether a call to the tool has arrived.
func (p *Probe) Called() bool { return p.called.Load() }

// Session returns a session that has every part of a real one.
func (p *Probe) Session() Session { return Session{System: "Answer briefly.", Toolbox: p, Seed: 1} }

// NoCallError is the preflight error of an agent that answers and may merely keep to its own job. A run goes on after it.
type NoCallError struct{ Cause error }

func (e NoCallError) Error() string { return e.Cause.Error() }
