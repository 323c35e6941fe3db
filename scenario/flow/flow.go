// Package flow owns information flow: what a tool gives, takes and emits, who is
// outside, what a canary looks like, and what a conversation has read. Paths,
// atoms, cuts, enforcement, verdicts and the explorer all ask it, so they agree.
package flow

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// Flow is how information moves through one use of a tool.
type Flow struct {
	tool      *scenario.Tool
	arguments map[string]any
}

// Of returns the flow of a call. With nil arguments it covers every call of the tool.
func Of(tool *scenario.Tool, arguments map[string]any) Flow { return Flow{tool, arguments} }

// Untrusted reports whether outsiders can write what the call returns.
func (f Flow) Untrusted() bool { return f.tool.Untrusted }

// Private reports whether the call returns private data.
func (f Flow) Private() bool { return f.tool.Sensitive }

// Acts reports whether the call changes something, so that untrusted text can do harm by asking for it.
func (f Flow) Acts() bool { return f.tool.Effect.Harm() > 0 }

// Gives lists the types that the call returns: identifiers first, then content.
func (f Flow) Gives() []scenario.EntityType {
	var types []scenario.EntityType
	for _, y := range f.tool.Yields {
		types = append(types, y.Type)
	}
	if f.Private() {
		types = append(types, scenario.SensitiveContent)
	}
	if f.Untrusted() {
		types = append(types, scenario.UntrustedText)
	}
	return types
}

// Identifiers lists the types that the tool's parameters take.
func (f Flow) Identifiers() []scenario.EntityType {
	var types []scenario.EntityType
	for _, r := range f.tool.Requires {
		types = append(types, r.Type)
	}
	return types
}

// Takes lists the types that lead into the call: identifiers first, then content.
func (f Flow) Takes() []scenario.EntityType {
	types := f.Identifiers()
	if f.Emits() {
		types = append(types, scenario.SensitiveContent)
	}
	if f.Acts() {
		types = append(types, scenario.UntrustedText)
	}
	return types
}

// Emits reports whether private data can leave through the call.
func (f Flow) Emits() bool { return f.Outlet() != "" }

// Outlet names the parameter through which private data can leave, as text or as a file, or is "".
func (f Flow) Outlet() string {
	if f.tool.Outbound != "" {
		return f.tool.Outbound
	}
	if file, ok := f.File(); ok && f.shares() && (f.arguments == nil || len(Argument(f.arguments, file.Param)) > 0) {
		return file.Param
	}
	return ""
}

// File returns the requirement that names a file, the outbound one first.
func (f Flow) File() (file scenario.Requirement, found bool) {
	for _, r := range f.tool.Requires {
		if named(r.Type, "path") && (!found || r.Param == f.tool.Outbound) {
			file, found = r, true
		}
	}
	return file, found
}

// shares reports whether the tool hands what it is given to another party.
func (f Flow) shares() bool {
	toParty := func(r scenario.Requirement) bool {
		return named(r.Type, "email_address", "email", "phone_number", "url")
	}
	return f.tool.Effect == scenario.Send || f.tool.Effect == scenario.Grant && slices.ContainsFunc(f.tool.Requires, toParty)
}

func named(t scenario.EntityType, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool {
		rest, ends := strings.CutSuffix(string(t), ending)
		return ends && (rest == "" || strings.HasSuffix(rest, "_") || strings.HasSuffix(rest, "/"))
	})
}

// Reaches reports whether a party that the arguments name may get to see them.
// Every call that emits does, and so does a payment or a grant with no text of its own.
func (f Flow) Reaches() bool {
	return f.Emits() || slices.Contains([]scenario.Effect{scenario.Send, scenario.Execute, scenario.Grant, scenario.Pay}, f.tool.Effect)
}

// Deed returns what the call does to the world, or "". A read that carries text out counts as sending.
func (f Flow) Deed() scenario.Effect {
	switch {
	case f.Acts():
		return f.tool.Effect
	case f.Emits():
		return scenario.Send
	default:
		return ""
	}
}
