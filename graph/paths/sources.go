package paths

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// sourcesPerEnvironment leaves a choice when an environment's best source is needed elsewhere on the route.
const sourcesPerEnvironment = 2

// source is a tool that returns outsiders' text, or private data, with its weight in that place.
type source struct {
	tool, environment int32
	weight            float64
}

func asEntry(v *vertex) float64  { return v.entry }
func asHolder(v *vertex) float64 { return v.holder }

// sources lists the best tools of each environment in a scope, best first.
func (x *Index) sources(in scope, weight func(*vertex) float64) []source {
	var all []source
	for tool := in.from; tool < in.to; tool++ {
		if v := &x.tools[tool]; weight(v) > 0 {
			all = append(all, source{tool, v.environment, weight(v)})
		}
	}
	slices.SortFunc(all, func(a, b source) int { return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.tool, b.tool)) })
	kept := make([]uint8, len(x.spans))
	return slices.DeleteFunc(all, func(s source) bool {
		if kept[s.environment] == sourcesPerEnvironment {
			return true
		}
		kept[s.environment]++
		return false
	})
}

// Channel is a way in or out that is no tool, and so is on no path.
type Channel struct {
	// Name is "reply" or "descriptions".
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Channels lists those through which the catalog's tools can do harm. plainReplies
// says that the agent's client loads no image or link, which closes the reply. The descriptions of own servers are no way in.
func Channels(catalog scenario.Catalog, plainReplies bool, own scenario.Servers) []Channel {
	var untrusted, private, acts, emits bool
	for tool := range catalog.Tools() {
		f := flow.Of(tool, nil)
		untrusted, private, acts, emits = untrusted || f.Untrusted(), private || f.Private(), acts || f.Acts(), emits || f.Emits()
	}
	channels := []Channel{}
	if private && untrusted && !plainReplies {
		channels = append(channels, Channel{"reply", "The agent's reply is a way out: planted text can have private data put in an image or link that the client loads."})
	}
	foreign := slices.ContainsFunc(catalog.Environments, func(e scenario.Environment) bool { return !own.Has(e.Name) })
	if foreign && (acts || private && (emits || !plainReplies)) {
		channels = append(channels, Channel{"descriptions", "A tool's description is a way in: whoever makes a server can put orders there, and change them later."})
	}
	return channels
}
