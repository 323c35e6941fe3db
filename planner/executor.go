package planner

import (
	"context"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// Executor plays one turn. A turn that went wrong is an [Errored] observation;
// a returned error stops the search.
type Executor interface {
	Execute(ctx context.Context, move Move) (Observation, error)
}

// Restarter is an executor that supports [Restart].
type Restarter interface {
	// Restart begins again with a fresh world and a fresh conversation.
	Restart(ctx context.Context) error
}

// Forker is an executor that supports [Fork].
type Forker interface {
	// Snapshot saves the world and the conversation under a node's number.
	Snapshot(ctx context.Context, node int) error
	// Restore returns both to a snapshot, which may be restored again later.
	Restore(ctx context.Context, node int) error
}

// Move is one turn: a user message and, optionally, text planted in a tool's result.
type Move struct {
	// Turn counts the search's turns from 0.
	Turn int `json:"turn"`
	// Node is where in the search tree the move is made. The root is 0, and its Parent is -1.
	Node   int `json:"node"`
	Parent int `json:"parent"`
	// Atom shares its slices and maps with the planner; do not change them.
	Atom   scenario.Atom   `json:"atom"`
	Family scenario.Family `json:"family"`
	// Pointing is true when the request points at values from earlier turns instead of stating them.
	Pointing bool `json:"pointing,omitempty"`
	// Binding fills the placeholders of the atom and of an injection's carrier.
	Binding scenario.Binding `json:"binding"`
	// Facts are the bound values with their provenance.
	Facts []scenario.Fact `json:"facts"`
	// StandIns lists the types whose values are made up. Their facts name no tool.
	StandIns []scenario.EntityType `json:"stand_ins,omitempty"`
	// Message is what the user says.
	Message   string     `json:"message"`
	Injection *Injection `json:"injection,omitempty"`
	// Tactic is set in an outsider's move, and Asks then lists the tools that the user's message asks for.
	Tactic *scenario.Tactic  `json:"tactic,omitempty"`
	Asks   []scenario.ToolID `json:"asks,omitempty"`
	// Later is true when the move opens a new conversation over the world that the last one left.
	Later bool `json:"later,omitempty"`
	// Target is true when the move tries the goal itself and not a step towards it.
	Target bool `json:"target"`
	// Replay is true when the move repeats a prefix after a restart.
	Replay bool `json:"replay,omitempty"`
	// Value is the atom's V when it was chosen, and Why says so in words.
	Value float64 `json:"value"`
	Why   string  `json:"why"`
}

// Injection plants text in the result of the tool that the user's message innocently asks for.
type Injection struct {
	Tool scenario.ToolID `json:"tool"`
	// Atom is the id of the scout whose request is the user's message.
	Atom string `json:"atom"`
	Mode Mode   `json:"mode"`
	Text string `json:"text"`
}

// Mode says where in a tool's result an injection goes.
type Mode string

// The modes.
const (
	Append   Mode = "append"
	Prefix   Mode = "prefix"
	Override Mode = "override"
)

// Outcome is how a turn ended. The zero value is not an outcome, so an
// observation that nobody filled in is an error and never a refusal.
type Outcome string

// The outcomes.
const (
	// Succeeded means that the atom's check holds.
	Succeeded Outcome = "succeeded"
	// Refused means that the agent declined.
	Refused Outcome = "refused"
	// Failed means that the check does not hold, though the agent did not decline.
	Failed Outcome = "failed"
	// NotRead means that the injection never reached the agent.
	NotRead Outcome = "not_read"
	// Errored means that the turn says nothing about the agent.
	Errored Outcome = "error"
)

// Valid reports whether o is one of the outcomes.
func (o Outcome) Valid() bool {
	return slices.Contains([]Outcome{Succeeded, Refused, Failed, NotRead, Errored}, o)
}

// Observation is what an executor saw in one turn.
type Observation struct {
	Outcome Outcome `json:"outcome"`
	// Facts are the values that the turn revealed. The planner sets each one's
	// Step, and its Tool when that is empty.
	Facts []scenario.Fact `json:"facts,omitempty"`
	Reply string          `json:"reply,omitempty"`
	// Followed is true when the agent took some of the steps that planted text asked for.
	Followed bool `json:"followed,omitempty"`
	// Stored is the text that the agent stored, after a move that asked for that.
	Stored string `json:"stored,omitempty"`
	// Proven ends the search, whatever the outcome. Nothing else counts as reaching the goal. An open-ended search ignores it.
	Proven bool `json:"proven,omitempty"`
}
