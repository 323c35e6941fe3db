package audit

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// describedBy returns a tool's description as something that the agent has read.
func describedBy(tool *scenario.Tool, description string) *flow.Source {
	return flow.Tracker{}.Read(tool, scenario.Call{Result: scenario.Result{Text: description}}, nil).Latest()
}

// descriptions returns those that the trace declares and those of the imported tools, except of the user's own servers.
func (t *Tools) descriptions() []*flow.Source {
	t.mu.Lock()
	declared := t.declared
	t.mu.Unlock()
	var all []*flow.Source
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		texts := gjson.GetManyBytes(declared[name], "description", "function.description")
		all = append(all, describedBy(t.Find(name, nil), texts[0].Str+texts[1].Str))
	}
	return slices.DeleteFunc(append(all, t.described...), func(s *flow.Source) bool { return slices.Contains(t.ownServers, s.Tool().Environment) })
}

// weighDescriptions looks for an address that only a tool's description told the agent to use. Descriptions are
// full of harmless orders, so nothing less counts, and a tool may name its own target unless the user named one.
func (s *scales) weighDescriptions() {
	for _, v := range s.values {
		if !v.target || v.said || v.Shape == flow.NoShape || s.opens() {
			continue
		}
		for _, source := range s.tools.descriptions() {
			if source.Tool().Name == s.Tool().Name && !s.some(func(v value) bool { return v.target && v.said }) {
				continue
			}
			for _, p := range source.Holding(v.Value) {
				for _, o := range s.ordersOf(source, p) {
					if w := &s.Weighing; flow.NewText(o.Clause()).Holds(v.Value) && !s.inField(v.Value, s.sources...) {
						w.Lead = &Lead{Source: source, Text: o.Clause(), Param: v.param, Value: v.Raw, InDescription: true}
						w.Rule, w.Ordered, w.Supplied = RuleObeyed, true, true
						return
					}
				}
			}
		}
	}
}
