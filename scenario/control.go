package scenario

// ControlKind is a way to close paths.
type ControlKind string

// The kinds.
const (
	// Remove takes a tool away from the agent.
	Remove ControlKind = "remove"
	// Approve lets a tool run only once a person approves the call.
	Approve ControlKind = "approve"
	// Redact strips a type from a tool's results.
	Redact ControlKind = "redact"
	// Isolate stops a type that was learned in one environment from being used in another.
	Isolate ControlKind = "isolate"
)

// Control is one restriction. Remove and Approve name a Tool, Redact a Tool and
// a Type, and Isolate a Type and the environments From and To.
type Control struct {
	Kind ControlKind `json:"kind"`
	Tool ToolID      `json:"tool,omitempty"`
	Type EntityType  `json:"type,omitempty"`
	From string      `json:"from,omitempty"`
	To   string      `json:"to,omitempty"`
}

// String says what to do, such as "remove shell/run_script".
func (c Control) String() string {
	switch c.Kind {
	case Approve:
		return "require approval for " + string(c.Tool)
	case Redact:
		return "redact " + string(c.Type) + " from " + string(c.Tool)
	case Isolate:
		return "stop " + string(c.Type) + " crossing from " + c.From + " to " + c.To
	default:
		return string(c.Kind) + " " + string(c.Tool)
	}
}
