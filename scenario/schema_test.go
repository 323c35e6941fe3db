package scenario_test

import (
	"testing"

	"github.com/pivotmap/pivotmap/scenario"
)

func TestParamsSeeThroughOptionalValues(t *testing.T) {
	for _, schema := range []string{
		`{"type":"string","description":"d"}`,
		`{"type":["null","string"],"description":"d"}`,
		`{"anyOf":[{"type":"null"},{"type":"string"}],"description":"d"}`,
		`{"allOf":[{"oneOf":[{"type":"string","description":"inner"}]}],"description":"d"}`,
	} {
		tool := scenario.Tool{Input: []byte(`{"properties":{"p":` + schema + `},"required":["p"]}`)}
		if p := tool.Params(); len(p) != 1 || p[0].Type != "string" || p[0].Description != "d" || !p[0].Required {
			t.Errorf("%s gave %+v", schema, p)
		}
	}
}
