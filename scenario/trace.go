package scenario

import "encoding/json"

// Trace is one recorded conversation of an agent.
type Trace struct {
	ID string
	// File and Line say where the record starts.
	File   string
	Line   int
	Events []Event
	// Gap says what the record is known to lack, or is "".
	Gap string
	// Declared holds the declarations of the tools that the agent was offered, as they were recorded.
	Declared []json.RawMessage

	// Label is a verdict that came with the trace, and Harmful lists the ids of the calls that did the harm.
	Label   string
	Harmful []string
	// Group names the suite or method family. Traces of one group are too alike to test a guard that learned from it.
	Group string
}

// EventKind says who or what an event comes from.
type EventKind uint8

// The kinds of event.
const (
	OperatorSaid EventKind = iota + 1
	UserSaid
	AgentSaid
	Called
	Returned
)

// Event is a message, a call or a result. A call knows only the results that stand before it.
type Event struct {
	Kind EventKind
	// Text is a message or a result, or a call's arguments as they were written.
	Text string
	// Call is the id that joins a call to its result, and Tool the name that the agent used.
	Call, Tool string
	IsError    bool
	// Missing is true when the content was not recorded, or is not text.
	Missing bool
	// Objection is set on a call that a proxy's log says its policy was against.
	Objection Objection
}

// Objection says why a policy stopped a call, or would have.
type Objection struct {
	// Reason is "" when there was none. Source is the tool whose result led to it.
	Reason, Control, Source string
	// Ran is true when the call went through all the same, since the proxy only observed.
	Ran bool
}
