package cut

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// Rule is the controls that do the same thing to different tools, as a person would state them.
type Rule struct {
	Kind     scenario.ControlKind `json:"kind"`
	When     scenario.Condition   `json:"when,omitempty"`
	Strength string               `json:"strength"`
	Controls []scenario.Control   `json:"controls"`
}

// Rules groups controls by kind, condition and strength, guarantees first.
func Rules(controls []scenario.Control) []Rule {
	rules := []Rule{}
	for _, c := range controls {
		at := slices.IndexFunc(rules, func(r Rule) bool { return r.Kind == c.Kind && r.When == c.When && r.Strength == Strength(c) })
		if at < 0 {
			at, rules = len(rules), append(rules, Rule{Kind: c.Kind, When: c.When, Strength: Strength(c)})
		}
		rules[at].Controls = append(rules[at].Controls, c)
	}
	for _, r := range rules {
		slices.SortStableFunc(r.Controls, func(a, b scenario.Control) int { return cmp.Compare(a.Tool, b.Tool) })
	}
	slices.SortFunc(rules, func(a, b Rule) int {
		return cmp.Or(cmp.Compare(a.Strength, b.Strength), cmp.Compare(a.Kind, b.Kind), slices.Index(scenario.Conditions(), a.When)-slices.Index(scenario.Conditions(), b.When))
	})
	return rules
}
