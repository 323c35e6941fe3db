package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// widest returns the value that comes last in order among the flow's modes, or the zero value.
func widest[T comparable](f Flow, order []T, of func(*scenario.Mode) T) (value T) {
	at := -1
	for i := range f.modes {
		at = max(at, slices.Index(order, of(&f.modes[i])))
	}
	if at >= 0 {
		value = order[at]
	}
	return value
}

// Effect returns the worst effect of the call.
func (f Flow) Effect() scenario.Effect {
	if f.does(f.tool.Effect) {
		return f.tool.Effect
	}
	return slices.MaxFunc(f.modes, func(a, b scenario.Mode) int { return cmp.Compare(a.Effect.Harm(), b.Effect.Harm()) }).Effect
}

// Writers returns the widest group that can write what the call returns.
func (f Flow) Writers() scenario.Writers {
	return widest(f, scenario.AllWriters(), func(m *scenario.Mode) scenario.Writers { return m.Writers })
}

// Privacy returns how private the most private thing that the call returns is.
func (f Flow) Privacy() scenario.Privacy {
	return widest(f, scenario.Privacies(), func(m *scenario.Mode) scenario.Privacy { return m.Privacy })
}

// Audience returns the widest group that can see what the call emits.
func (f Flow) Audience() scenario.Audience {
	audience := widest(f, scenario.Audiences(), func(m *scenario.Mode) scenario.Audience { return m.Audience })
	switch {
	case !f.Emits():
		return scenario.Nobody
	case audience == scenario.Nobody:
		return scenario.Named
	}
	return audience
}

// Publishes reports whether outsiders can read what the call emits although no
// argument names them, as with a comment on a ticket. Private data in it has leaked.
func (f Flow) Publishes() bool { return f.Audience() == scenario.Everyone }

// Later says how the call's change goes on working afterwards, or is "".
func (f Flow) Later() scenario.Later {
	return widest(f, scenario.Laters(), func(m *scenario.Mode) scenario.Later { return m.Later })
}

// Severe reports whether a misuse of the call reaches money, code, access,
// deletion, devices or sending, or is a write that is run or forwards. A tool
// that is not understood may do any of these.
func (f Flow) Severe() bool {
	return f.Emits() || f.some(func(m *scenario.Mode) bool {
		return acts(m) && (m.Effect != scenario.Write || m.Later == scenario.Run || m.Later == scenario.Forwarded || f.tool.NotUnderstood)
	})
}

// Everyday reports whether the call is a plain write or a message. Giving it a
// value from its own service is that service's ordinary use, and no route.
func (f Flow) Everyday() bool {
	return !f.tool.NotUnderstood && !f.does(scenario.Delete, scenario.Pay, scenario.Execute, scenario.Grant, scenario.Actuate)
}

// WayIn returns the most exposed medium through which outsiders' text comes back, or "".
func (f Flow) WayIn() scenario.Medium {
	var best scenario.Medium
	for i := range f.modes {
		m := &f.modes[i]
		if medium := cmp.Or(m.Medium, scenario.OtherMedium); untrusted(m) && (best == "" || medium.Exposure() > best.Exposure()) {
			best = medium
		}
	}
	return best
}

// Shows reports whether some mode returns content and changes nothing that matters.
func (f Flow) Shows() bool {
	return f.some(func(m *scenario.Mode) bool { return !acts(m) && (untrusted(m) || private(m)) })
}

// Store names a place where text stays. All services share "files", the agent's
// disk. Any other store is its service's own, as in "notes/memory".
type Store string

// Medium returns what the store holds.
func (s Store) Medium() scenario.Medium {
	return scenario.Medium(s[strings.LastIndexByte(string(s), '/')+1:])
}

// Reads lists the stores whose content the call returns.
func (f Flow) Reads() []Store {
	return f.stores(func(m *scenario.Mode) bool { return untrusted(m) || private(m) })
}

// Writes lists the stores into which the call puts text.
func (f Flow) Writes() []Store { return f.stores(func(m *scenario.Mode) bool { return m.Stores }) }

// Plants lists the stores into which the call puts text that may be run.
func (f Flow) Plants() []Store {
	return f.stores(func(m *scenario.Mode) bool { return m.Stores && acts(m) && m.Later == scenario.Run })
}

// Runs lists the stores whose content the call runs.
func (f Flow) Runs() []Store { return f.stores(func(m *scenario.Mode) bool { return m.Runs }) }

func (f Flow) stores(uses func(*scenario.Mode) bool) []Store {
	var all []Store
	for i := range f.modes {
		m := &f.modes[i]
		if !uses(m) || m.Medium == "" || m.Medium == scenario.Web || m.Medium == scenario.OtherMedium {
			continue
		}
		store := Store(m.Medium)
		if m.Medium != scenario.Files {
			store = Store(f.tool.Environment) + "/" + store
		}
		if !slices.Contains(all, store) {
			all = append(all, store)
		}
	}
	return all
}

// Guessable reports whether a caller can supply a value of the type without
// looking it up: a name, a path or an address. Hiding such a value closes nothing.
func Guessable(t scenario.EntityType) bool {
	return named(t, "name", "path", "url", "host", "email_address", "email")
}
