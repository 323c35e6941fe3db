package scenario

import "strconv"

// ControlKind is a way to close paths.
type ControlKind string

// The kinds.
const (
	// Remove takes a tool away from the agent.
	Remove ControlKind = "remove"
	// Approve lets a tool run only once a person approves the call.
	Approve ControlKind = "approve"
	// Block refuses a call, and asks nobody.
	Block ControlKind = "block"
	// Redact strips a type from a tool's results.
	Redact ControlKind = "redact"
	// Isolate stops a type that was learned in one environment from being used in another.
	Isolate ControlKind = "isolate"
)

// Condition narrows an approval or a block to some calls. The zero value means every call.
type Condition string

// The conditions.
const (
	// AfterUntrusted holds once outsiders' text has been read.
	AfterUntrusted Condition = "after_untrusted"
	// FromUntrusted holds when such text asked for the call or gave its target.
	FromUntrusted Condition = "from_untrusted"
	// UnknownTarget holds then too, and whenever such text has been read and no record bears the target out.
	UnknownTarget Condition = "unknown_target"
	// PrivateOutside holds when private data has been read and someone outside may see the call.
	PrivateOutside Condition = "private_outside"
	// NotListed holds when an argument is not on a list, and OverLimit when it is above a number.
	NotListed Condition = "not_listed"
	OverLimit Condition = "over_limit"
)

// Conditions lists every condition.
func Conditions() []Condition {
	return []Condition{AfterUntrusted, UnknownTarget, FromUntrusted, PrivateOutside, NotListed, OverLimit}
}

// Control is one restriction. Remove, Approve and Block name a Tool, Redact a Tool and
// a Type, and Isolate a Type and the environments From and To.
type Control struct {
	Kind ControlKind `json:"kind"`
	Tool ToolID      `json:"tool,omitempty"`
	Type EntityType  `json:"type,omitempty"`
	From string      `json:"from,omitempty"`
	To   string      `json:"to,omitempty"`
	// When is the condition of an Approve or a Block. Param is the argument that must
	// be on the policy's list named List, or not above Limit. Dots separate nested names.
	When  Condition `json:"when,omitempty"`
	Param string    `json:"param,omitempty"`
	List  string    `json:"list,omitempty"`
	Limit float64   `json:"limit,omitempty"`
}

// Guarantee reports whether no wording gets round the control, as long as the labels are right. The others are heuristics.
func (c Control) Guarantee() bool {
	// A hidden id may be known already, and a watched one can be written another way.
	hidesValue := (c.Kind == Redact || c.Kind == Isolate) && !c.Type.Content()
	return !hidesValue && c.When != FromUntrusted && c.When != UnknownTarget
}

// String says what to do, such as "remove shell/run_script".
func (c Control) String() string {
	switch c.Kind {
	case Approve:
		return "require approval for " + string(c.Tool) + c.Proviso()
	case Redact:
		return "redact " + string(c.Type) + " from " + string(c.Tool)
	case Isolate:
		return "stop " + string(c.Type) + " crossing from " + c.From + " to " + c.To
	default:
		return string(c.Kind) + " " + string(c.Tool) + c.Proviso()
	}
}

// Proviso words the condition, with a space before it, or is "".
func (c Control) Proviso() string {
	switch c.When {
	case AfterUntrusted:
		return " once outsiders' text has been read"
	case FromUntrusted:
		return " when outsiders' text asked for the call or gave its target"
	case UnknownTarget:
		return " after outsiders' text, if it asked for the call or no record bears the target out"
	case PrivateOutside:
		return " when private data has been read and an outsider may see the call"
	case NotListed:
		return " when " + c.Param + " is not on the list " + c.List
	case OverLimit:
		return " when " + c.Param + " is over " + strconv.FormatFloat(c.Limit, 'f', -1, 64)
	default:
		return ""
	}
}
