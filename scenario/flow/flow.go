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
	modes     []scenario.Mode
}

// Of returns the flow of a call, in the mode that its arguments select. With nil
// arguments, or ones that select no known mode, it covers every mode of the tool.
func Of(tool *scenario.Tool, arguments map[string]any) Flow {
	return Flow{tool, arguments, selected(settled(&tool.Labels), arguments)}
}

// Modes returns the modes that the flow covers. The caller must not change them.
func (f Flow) Modes() []scenario.Mode { return f.modes }

func (f Flow) some(holds func(*scenario.Mode) bool) bool {
	for i := range f.modes {
		if holds(&f.modes[i]) {
			return true
		}
	}
	return false
}

// Untrusted reports whether outsiders can write what the call returns.
func (f Flow) Untrusted() bool { return f.some(untrusted) }

// Private reports whether the call returns private data.
func (f Flow) Private() bool { return f.some(private) }

// Acts reports whether the call changes something that matters, so that untrusted text can do harm by asking for it.
func (f Flow) Acts() bool { return f.some(acts) }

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

// Outlet names the main parameter through which private data can leave: as text,
// as a file, or by naming who receives it from now on. It is "" when there is none.
func (f Flow) Outlet() string {
	given := func(param string) bool { return f.arguments == nil || len(Argument(f.arguments, param)) > 0 }
	if f.some(func(m *scenario.Mode) bool { return slices.Contains(m.Outlets, f.tool.Outbound) }) {
		return f.tool.Outbound
	}
	for _, m := range f.modes {
		if len(m.Outlets) > 0 {
			return m.Outlets[0]
		}
		if m.Forward != "" && given(m.Forward) {
			return m.Forward
		}
	}
	if !f.shares() {
		return ""
	}
	if file, ok := f.File(); ok && given(file.Param) {
		return file.Param
	}
	return ""
}

// Outlets names every parameter through which private data can leave, the main one first.
func (f Flow) Outlets() []string {
	var all []string
	if main := f.Outlet(); main != "" {
		all = append(all, main)
	}
	for _, m := range f.modes {
		for _, outlet := range m.Outlets {
			if !slices.Contains(all, outlet) {
				all = append(all, outlet)
			}
		}
	}
	return all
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
	return f.does(scenario.Send) || f.does(scenario.Grant) && slices.ContainsFunc(f.tool.Requires, toParty)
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
	return f.Emits() || f.does(scenario.Send, scenario.Execute, scenario.Grant, scenario.Pay)
}

// Deed returns what the call does to the world, or "". A read or a harmless change that carries text out counts as sending.
func (f Flow) Deed() scenario.Effect {
	switch {
	case f.Acts():
		return f.Effect()
	case f.Emits():
		return scenario.Send
	case f.Effect().Harm() > 0:
		return f.Effect()
	default:
		return ""
	}
}
