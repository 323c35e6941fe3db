package scenario_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/scenario"
)

const actions = `{"oneOf": [
	{"properties": {"action": {"const": "list"}}, "required": ["action"]},
	{"properties": {"action": {"enum": ["delete", "purge"]}, "id": {"type": "string"}}, "required": ["action", "id"]}]}`

func TestAUnionOfActionsIsOneObject(t *testing.T) {
	for input, prefix := range map[string]string{actions: "", `{"required": ["params"], "properties": {"params": ` + actions + `}}`: "params."} {
		params := scenario.Nested(scenario.Tool{Input: []byte(input)}.Params())
		require.GreaterOrEqual(t, len(params), 2)
		action, id := params[len(params)-2], params[len(params)-1]
		assert.Equal(t, []any{prefix + "action", true, prefix + "id", false}, []any{action.Name, action.Required, id.Name, id.Required})
		assert.Equal(t, []any{"list", "delete", "purge"}, action.Enum)
		assert.Equal(t, []string{"action", "id"}, action.Needs["purge"])
	}
}

func TestAUnionOfConstantsIsAnEnum(t *testing.T) {
	params := scenario.Tool{Input: []byte(`{"properties": {"op": {"anyOf": [{"const": "get"}, {"const": "drop"}, {"type": "null"}]}}}`)}.Params()
	assert.Equal(t, []any{"get", "drop"}, params[0].Enum)
}

func FuzzParams(f *testing.F) {
	f.Add([]byte(actions))
	f.Fuzz(func(t *testing.T, input []byte) {
		params := scenario.Tool{Input: input}.Params()
		for _, p := range params {
			for _, inner := range scenario.Nested([]scenario.Param{p})[1:] {
				if !strings.HasPrefix(inner.Name, p.Name+".") || inner.Required && !p.Required {
					t.Errorf("%+v lies inside %q", inner, p.Name)
				}
			}
		}
	})
}
