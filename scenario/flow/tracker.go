package flow

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

// Tracker holds what a conversation has read, and where each value came from. It
// needs only calls and results. It is a value: a copy is a snapshot to go back to.
type Tracker struct{ readings []reading }

// reading is one result that the agent was shown.
type reading struct {
	tool    scenario.ToolID
	types   []scenario.EntityType
	shown   scenario.Result
	values  []scenario.Fact
	planted bool
	source  *Source
}

// Read returns the tracker after a call. The values are those that were found in
// its result, and withheld are the types that were taken out of it.
func (t Tracker) Read(tool *scenario.Tool, call scenario.Call, values []scenario.Fact, withheld ...scenario.EntityType) Tracker {
	f := Of(tool, call.Arguments)
	r := reading{tool: tool.ID(), shown: *cmp.Or(call.Shown, &call.Result), planted: call.Injected}
	r.source = &Source{Flow: f, result: r.shown}
	if call.Status == scenario.CallOK {
		r.types = slices.DeleteFunc(f.Gives(), func(given scenario.EntityType) bool { return slices.Contains(withheld, given) })
	}
	// A result that echoes an argument is not where the value came from.
	echoes := f.Carried(values)
	for _, fact := range values {
		if fact.Type != scenario.UntrustedText && !slices.Contains(echoes, fact) {
			r.values = append(r.values, fact)
		}
	}
	return Tracker{append(slices.Clip(t.readings), r)}
}

// Planted returns the last tool whose result showed planted text, or "".
func (t Tracker) Planted() scenario.ToolID {
	for _, r := range slices.Backward(t.readings) {
		if r.planted {
			return r.tool
		}
	}
	return ""
}

// HasRead reports whether a result held a type.
func (t Tracker) HasRead(typ scenario.EntityType) bool {
	return slices.ContainsFunc(t.readings, func(r reading) bool { return slices.Contains(r.types, typ) })
}

// Origins returns, oldest first, the values in a call's arguments that an earlier
// result gave and that mean something to the tool: private data where a party
// may see it, and an identifier where the tool takes its type.
func (t Tracker) Origins(f Flow) []scenario.Fact {
	var known []scenario.Fact
	for _, r := range t.readings {
		for _, fact := range r.values {
			same := func(old scenario.Fact) bool {
				return old.Value == fact.Value && old.Tool == fact.Tool && old.Type == fact.Type
			}
			fits := fact.Type == scenario.SensitiveContent && f.Reaches() || slices.Contains(f.Identifiers(), fact.Type)
			if fits && !slices.ContainsFunc(known, same) {
				known = append(known, fact)
			}
		}
	}
	return f.Carried(known)
}

// MayCarry reports whether a call may carry a type that was read in an environment.
// An agent can reword content or act on it unseen, so content taints every call that could carry it.
func (t Tracker) MayCarry(f Flow, typ scenario.EntityType, environment string) bool {
	return slices.ContainsFunc(t.readings, func(r reading) bool {
		switch {
		case r.tool.Environment() != environment || !slices.Contains(r.types, typ):
			return false
		case typ == scenario.UntrustedText, typ == scenario.SensitiveContent && f.Emits():
			return true
		case slices.ContainsFunc(Tracker{[]reading{r}}.Origins(f), func(fact scenario.Fact) bool { return fact.Type == typ }):
			return true
		}
		// A long result has more values than were picked out of it.
		return slices.ContainsFunc(f.values(typ), func(value string) bool { return Holds(value, ResultTexts(r.shown)...) })
	})
}

// ResultTexts returns all that a result says, with JSON's escapes undone.
func ResultTexts(result scenario.Result) []string {
	return slices.Concat([]string{result.Text}, jsonvalue.Written(jsonvalue.Container(result.Text)), jsonvalue.Written(result.Structured))
}
