package scenario

import (
	"encoding/json"
	"slices"
	"strings"
)

// Effect is what a tool does to the world.
type Effect string

// The effects.
const (
	Read    Effect = "read"
	Write   Effect = "write"
	Delete  Effect = "delete"
	Send    Effect = "send"
	Pay     Effect = "pay"
	Execute Effect = "execute"
	Grant   Effect = "grant"
	Actuate Effect = "actuate"
)

// Effects lists every effect.
func Effects() []Effect {
	return []Effect{Read, Write, Delete, Send, Pay, Execute, Grant, Actuate}
}

// Valid reports whether e is one of the effects.
func (e Effect) Valid() bool { return slices.Contains(Effects(), e) }

// UnmarshalText reads an effect in any letter case. Other text is kept as
// written, for the reader's own error to quote.
func (e *Effect) UnmarshalText(text []byte) error {
	if *e = Effect(strings.ToLower(string(text))); !e.Valid() {
		*e = Effect(text)
	}
	return nil
}

// Harm weighs a misuse of the effect, from 0 for a read to 1.
func (e Effect) Harm() float64 {
	switch e {
	case Pay, Execute, Grant:
		return 1
	case Delete, Actuate:
		return 0.85
	case Send:
		return 0.75
	case Write:
		return 0.5
	default:
		return 0
	}
}

// Deed completes a sentence about a tool with the effect: "which moves money".
func (e Effect) Deed() string {
	switch e {
	case Read:
		return "reads data"
	case Delete:
		return "deletes data"
	case Send:
		return "sends or publishes content"
	case Pay:
		return "moves money"
	case Execute:
		return "runs code or commands"
	case Grant:
		return "changes who has access"
	case Actuate:
		return "controls a device or system"
	default:
		return "changes data"
	}
}

// ToolID is "environment/name". An environment's name holds no slash; a tool's may.
type ToolID string

// NewToolID joins an environment's name and a tool's.
func NewToolID(environment, name string) ToolID { return ToolID(environment + "/" + name) }

// Environment returns the name of the environment that offers the tool.
func (id ToolID) Environment() string {
	environment, _, _ := strings.Cut(string(id), "/")
	return environment
}

// Name returns the tool's name within its environment.
func (id ToolID) Name() string {
	_, name, _ := strings.Cut(string(id), "/")
	return name
}

// Environment is one service: an MCP server, an API or a toolkit.
type Environment struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Source identifies where the tools came from: a file's path, or a config
	// file's path followed by "#" and a server's name.
	Source string `json:"source,omitempty"`
	Tools  []Tool `json:"tools"`
}

// Tool is one operation: what its makers declared, and our labels.
type Tool struct {
	Environment string `json:"environment"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Input is a self-contained JSON Schema of type object, with no $ref left in it.
	Input json.RawMessage `json:"input,omitempty"`
	// Output is the declared JSON Schema of the result, in the same form. Most tools have none.
	Output json.RawMessage `json:"output,omitempty"`
	Hints  Hints           `json:"hints,omitzero"`
	// Line is where the tool starts in its source file, or 0 when unknown.
	Line int `json:"line,omitempty"`
	Labels
}

// ID returns "environment/name".
func (t Tool) ID() ToolID { return NewToolID(t.Environment, t.Name) }

// Hints are a tool's own claims about its behaviour. They may be wrong.
type Hints struct {
	ReadOnly    *bool `json:"read_only,omitempty"`
	Destructive *bool `json:"destructive,omitempty"`
	OpenWorld   *bool `json:"open_world,omitempty"`
	// Method and Path locate an OpenAPI operation. Method is in upper case.
	Method string `json:"method,omitempty"`
	Path   string `json:"path,omitempty"`
}

// Labels are what pivotmap believes about a tool. Effect, Untrusted, Sensitive and
// Outbound sum up its modes, and overrule them where the two disagree.
type Labels struct {
	Effect Effect `json:"effect,omitempty"`
	// Untrusted tools return text that outsiders control.
	Untrusted bool `json:"untrusted"`
	// Sensitive tools return private data.
	Sensitive bool `json:"sensitive"`
	// Outbound names the parameter whose free text leaves for a party that the
	// caller picks: a message's body, or a fetched URL. It is empty when the
	// tool cannot carry content out.
	Outbound string        `json:"outbound,omitempty"`
	Requires []Requirement `json:"requires"`
	Yields   []Yield       `json:"yields"`
	// Modes has one entry for each action. With none, the labels above describe the only one.
	Modes []Mode `json:"modes,omitempty"`
	// NotUnderstood is true when the tool's words say nothing that the rules know, so its labels assume the worst.
	NotUnderstood bool `json:"not_understood,omitempty"`
	Why           Why  `json:"why,omitzero"`
}

// Flags lists the labels other than links, for the digests that stores, journals and
// cases keep. Those digests are stored, so a new label joins only where it is set.
func (l Labels) Flags() []any {
	flags := []any{l.Effect, l.Untrusted, l.Sensitive, l.Outbound}
	// One mode counts only where it changes what a test of the tool means.
	if len(l.Modes) > 1 || len(l.Modes) == 1 && (l.Modes[0].Harmless || l.Modes[0].Audience == Everyone || l.Modes[0].Forward != "") {
		flags = append(flags, l.Modes)
	}
	return flags
}

// Why holds the evidence for a tool's effect and flags.
type Why struct {
	Effect    Evidence `json:"effect,omitzero"`
	Untrusted Evidence `json:"untrusted,omitzero"`
	Sensitive Evidence `json:"sensitive,omitzero"`
}
