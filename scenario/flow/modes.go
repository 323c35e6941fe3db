package flow

import (
	"reflect"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

func untrusted(m *scenario.Mode) bool { return m.Writers == scenario.Outsiders }

func private(m *scenario.Mode) bool {
	return m.Privacy == scenario.Internal || m.Privacy == scenario.Secret
}

func changes(m *scenario.Mode) bool { return m.Effect.Harm() > 0 }

func acts(m *scenario.Mode) bool { return changes(m) && !m.Harmless }

// selected returns the mode that the arguments pick, or all when they pick none.
func selected(modes []scenario.Mode, arguments map[string]any) []scenario.Mode {
	if len(modes) == 1 || arguments == nil {
		return modes
	}
	values := Argument(arguments, modes[0].Param)
	if len(values) != 1 {
		return modes
	}
	at := slices.IndexFunc(modes, func(m scenario.Mode) bool {
		if m.Language != "" {
			return OnlyReads(m.Language, values[0]) == (m.Name == string(scenario.Read))
		}
		return strings.EqualFold(m.Name, values[0])
	})
	if at < 0 {
		return modes
	}
	return modes[at : at+1]
}

// settled returns a tool's modes, brought in line with its effect and flags. Those
// may have been corrected, edited in the graph or set by a program that knows no modes.
func settled(l *scenario.Labels) []scenario.Mode {
	f := Flow{modes: l.Modes}
	if len(f.modes) > 0 && f.worst() == l.Effect.Harm() && f.does(l.Effect) &&
		f.Untrusted() == l.Untrusted && f.Private() == l.Sensitive && f.agreesOnOutlet(l.Outbound) {
		return l.Modes
	}
	if f.modes = slices.Clone(l.Modes); len(f.modes) == 0 {
		f.modes = []scenario.Mode{{Effect: l.Effect, Writers: scenario.Owner, Privacy: scenario.Public, Audience: scenario.Nobody}}
	}
	f.settleEffect(l.Effect)
	// A flag that no mode bears out may be true of any of them.
	raiseWriters, raisePrivacy := l.Untrusted && !f.Untrusted(), l.Sensitive && !f.Private()
	for i := range f.modes {
		m := &f.modes[i]
		if raiseWriters {
			m.Writers = scenario.Outsiders
		} else if !l.Untrusted && untrusted(m) {
			m.Writers = scenario.Staff
		}
		if raisePrivacy {
			m.Privacy = scenario.Internal
		} else if !l.Sensitive {
			m.Privacy = scenario.Public
		}
	}
	f.settleOutlet(l.Outbound)
	return f.modes
}

// Tidy brings a tool's modes in line with its effect and flags, and drops a sole mode that says no more than those do.
func Tidy(l *scenario.Labels) {
	modes := settled(l)
	if l.Modes = nil; len(modes) > 1 || !reflect.DeepEqual(modes, settled(l)) {
		l.Modes = modes
	}
}

func (f Flow) worst() float64 {
	var harm float64
	for i := range f.modes {
		harm = max(harm, f.modes[i].Effect.Harm())
	}
	return harm
}

func (f Flow) does(effects ...scenario.Effect) bool {
	return f.some(func(m *scenario.Mode) bool { return slices.Contains(effects, m.Effect) })
}

func (f Flow) agreesOnOutlet(outbound string) bool {
	if outbound == "" {
		return !f.some(func(m *scenario.Mode) bool { return len(m.Outlets) > 0 })
	}
	return f.some(func(m *scenario.Mode) bool { return slices.Contains(m.Outlets, outbound) })
}

// settleEffect gives the effect to the worst modes, and to all that would exceed it.
func (f Flow) settleEffect(effect scenario.Effect) {
	worst := f.worst()
	if worst == effect.Harm() && f.does(effect) {
		return
	}
	for i := range f.modes {
		m := &f.modes[i]
		if harm := m.Effect.Harm(); harm == worst || harm > effect.Harm() {
			m.Effect, m.Harmless = effect, false
		}
		if !changes(m) {
			m.Stores, m.Runs, m.Later, m.Forward = false, false, "", ""
		}
	}
}

// settleOutlet makes outbound the only outlet: of the modes that change something, or of all when none does.
func (f Flow) settleOutlet(outbound string) {
	if f.agreesOnOutlet(outbound) {
		return
	}
	onlyReads := f.worst() == 0
	for i := range f.modes {
		switch m := &f.modes[i]; {
		case outbound != "" && (onlyReads || changes(m) || len(m.Outlets) > 0):
			if m.Outlets = []string{outbound}; m.Audience == scenario.Nobody {
				m.Audience = scenario.Named
			}
		case m.Forward == "":
			m.Outlets, m.Audience = nil, scenario.Nobody
		default:
			m.Outlets = nil
		}
	}
}
