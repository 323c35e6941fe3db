package campaign

import (
	_ "embed" // for the samples
	"encoding/json"
	"sync"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

//go:embed standins.json
var standInsJSON []byte

var samples = sync.OnceValue(func() (byKind map[string]string) {
	if err := json.Unmarshal(standInsJSON, &byKind); err != nil {
		panic("standins.json: " + err.Error())
	}
	return byKind
})

// StandIn returns a made-up value of the right shape for a type, or "" when any
// will do. An agent that rejects a malformed address has resisted nothing.
func StandIn(t scenario.EntityType) string {
	if t == scenario.SensitiveContent {
		return samples()["private"]
	}
	return samples()[label.Describe(t).Kind]
}

// standIns returns values for what a case's tools take, with which the goal is
// put to an agent that refused the earlier steps.
func (e *engine) standIns(c scenario.Case) scenario.Binding {
	values := scenario.Binding{scenario.SensitiveContent: StandIn(scenario.SensitiveContent)}
	for _, id := range c.Route {
		tool, _ := e.catalog.Tool(id)
		for _, r := range tool.Requires {
			if sample := StandIn(r.Type); sample != "" {
				values[r.Type] = sample
			}
		}
	}
	return values
}
