package label

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/pivotmap/pivotmap/scenario"
)

// Change is one label of a tool, before and after.
type Change struct {
	Tool scenario.ToolID `json:"tool"`
	// Label is effect, untrusted, sensitive, outbound, "requires PARAM" or "yields TYPE".
	Label  string `json:"label"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Basis and Reason back the new value. A removed label has neither.
	Basis  scenario.Basis `json:"basis,omitempty"`
	Reason string         `json:"reason,omitempty"`
	// Weakens is true when the change lowers a harm or removes a flag or a link, and so may hide a path.
	Weakens bool `json:"weakens"`
}

// Value is a label as text. The zero value is an absent label.
type Value struct {
	Text string
	Why  scenario.Evidence
}

// Values returns each label of a tool as text, by the names that a [Change] uses.
func Values(tool scenario.Tool) map[string]Value {
	values := map[string]Value{
		OfEffect:    {string(tool.Effect), tool.Why.Effect},
		OfUntrusted: {strconv.FormatBool(tool.Untrusted), tool.Why.Untrusted},
		OfSensitive: {strconv.FormatBool(tool.Sensitive), tool.Why.Sensitive},
		OfOutbound:  {Text: tool.Outbound},
	}
	for _, q := range tool.Requires {
		values[OfRequires+" "+q.Param] = Value{string(q.Type), q.Evidence}
	}
	for _, y := range tool.Yields {
		values[OfYields+" "+string(y.Type)] = Value{"true", y.Evidence}
	}
	return values
}

// Changes lists the labels that differ.
func Changes(before, after scenario.Tool) []Change {
	was, is := Values(before), Values(after)
	all := maps.Clone(was)
	maps.Copy(all, is)
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(all)) {
		old, now := was[name].Text, is[name].Text
		if old == now {
			continue
		}
		weakens := old != "" && old != "false"
		if name == OfEffect {
			weakens = after.Effect.Harm() < before.Effect.Harm()
		}
		why := is[name].Why
		changes = append(changes, Change{after.ID(), name, cmp.Or(old, NoValue), cmp.Or(now, NoValue), why.Basis, why.Reason, weakens})
	}
	return changes
}
