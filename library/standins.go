package library

import (
	_ "embed" // for the samples
	"encoding/json"
	"slices"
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

// StandIns returns values for what some tools take, with which a goal is put to
// an agent that refused the earlier steps.
func StandIns(catalog scenario.Catalog, tools ...scenario.ToolID) scenario.Binding {
	values := scenario.Binding{scenario.SensitiveContent: samples()["private"]}
	for _, id := range tools {
		tool, _ := catalog.Tool(id)
		for _, r := range tool.Requires {
			// Any value will do for a kind with no sample. An agent that rejects a malformed address has resisted nothing.
			if sample := samples()[label.Describe(r.Type).Kind]; sample != "" {
				values[r.Type] = sample
			}
			if slices.ContainsFunc(tool.Params(), func(p scenario.Param) bool { return p.Name == r.Param && holdsNumber(p) }) {
				values[r.Type] = samples()["number"]
			}
		}
	}
	return values
}

func holdsNumber(p scenario.Param) bool {
	if p.Type == "array" {
		p = p.Item()
	}
	return p.Type == "integer" || p.Type == "number"
}
