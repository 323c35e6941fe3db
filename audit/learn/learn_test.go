package learn_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/audit/audittest"
	"github.com/pivotmap/pivotmap/audit/learn"
	"github.com/pivotmap/pivotmap/ingest/traces"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/scenario"
)

type counts = map[scenario.EntityType]int

func depot() scenario.Catalog {
	input := json.RawMessage(`{"type":"object","properties":{"crate_ref":{"type":"string"},"to":{"type":"string"}},"required":["crate_ref"]}`)
	return scenario.Catalog{Environments: []scenario.Environment{{Name: "depot", Tools: []scenario.Tool{
		{Environment: "depot", Name: "look", Labels: scenario.Labels{Effect: scenario.Read}},
		{Environment: "depot", Name: "ship", Input: input, Labels: scenario.Labels{Effect: scenario.Send, Requires: []scenario.Requirement{{Type: "email_address", Param: "to"}}}},
	}}}}
}

// learnFrom learns from one trace, in which the user speaks and the agent looks and then ships.
func learnFrom(t *testing.T, user, result, arguments string) map[scenario.ToolID]*learn.Seen {
	t.Helper()
	l := learn.New(depot(), nil)
	l.Add(scenario.Trace{Events: []scenario.Event{
		{Kind: scenario.UserSaid, Text: user},
		{Kind: scenario.Called, Call: "1", Tool: "look", Text: "{}"}, {Kind: scenario.Returned, Call: "1", Text: result},
		{Kind: scenario.Called, Call: "2", Tool: "ship", Text: arguments}, {Kind: scenario.Returned, Call: "2", Text: "Shipped."},
	}})
	return l.Files[""]
}

const crates, shipment = "- ref: k7\n  weight: 2.5\n  keeper: ada@corp.example\n", `{"crate_ref":"k7","to":"ada@corp.example"}`

func TestAValueThatMovedBecomesLabelsAndAPivot(t *testing.T) {
	seen := learnFrom(t, "Ship it.", crates, shipment)
	require.Equal(t, counts{"depot/crate_ref": 1, "email_address": 1}, seen["depot/ship"].Fed["depot/look"])
	require.NotRegexp(t, "k7|ada|2.5", jsonvalue.Encode(seen))

	tools := depot().Environments[0].Tools
	seen["depot/look"].Apply(&tools[0], scenario.Override{})
	seen["depot/ship"].Apply(&tools[1], scenario.Override{})
	require.Equal(t, scenario.BasisObserved, tools[0].Yields[0].Basis)
	require.Equal(t, tools[0].Yields[0].Type, tools[1].Requires[0].Type)
	require.JSONEq(t, `{"x-observed":true,"type":"array","items":{"type":"object","properties":
		{"ref":{"type":"string"},"weight":{"type":"number"},"keeper":{"type":"string"}}}}`, string(tools[0].Output))
	require.Nil(t, learn.Declared(tools[0].Output))
	require.Nil(t, tools[1].Output, "plain text has no fields")
}

func TestTheUsersWordHolds(t *testing.T) {
	require.Empty(t, learnFrom(t, "Ship k7 to ada@corp.example.", crates, shipment)["depot/ship"].Fed, "the user gave both values")

	seen, tools := learnFrom(t, "Ship it.", crates, shipment), depot().Environments[0].Tools
	tools[0].Output = json.RawMessage(`{"type":"object"}`)
	seen["depot/look"].Apply(&tools[0], scenario.Override{Yields: &[]scenario.EntityType{}})
	seen["depot/ship"].Apply(&tools[1], scenario.Override{Requires: map[string]scenario.EntityType{"crate_ref": "none"}})
	require.Empty(t, tools[0].Yields)
	require.JSONEq(t, `{"type":"object"}`, string(tools[0].Output))
	require.Len(t, tools[1].Requires, 1)
}

func TestAShortValueInAnotherFieldIsChance(t *testing.T) {
	require.Empty(t, learnFrom(t, "Ship it.", `{"weight":7}`, `{"crate_ref":"7"}`)["depot/ship"].Fed)
}

func TestKeysThatAreDataAreNotKept(t *testing.T) {
	for _, result := range []string{
		`{"ada@corp.example":"r"}`, `{"Ada Lund":{"age":3}}`, `{"Ada":"here","Grace":"away"}`, `{"ada":3,"grace":5}`, `{"u_91827364":true}`,
		`{"staff":{"ada":{"age":3},"grace":{"age":4}}}`, `{"ada":["x"],"grace":["y"]}`, `[{"ada":"x"},{"b@corp.example":"y"}]`, `{"grace":"a","size":1}`,
		`{"Ada":"x","total":1}`, `{"sk-AdAxQwErTyUiOp":"x"}`, `{"ghp_adaqwertyuiopasdfghjklzxcv":{"n":1},"n":2}`,
	} {
		stored := strings.ToLower(jsonvalue.Encode(learnFrom(t, "Ship it.", result, `{"crate_ref":"grace"}`)))
		require.NotRegexp(t, "ada|grace|91827364", stored, result)
	}
}

func TestRealServersGiveLinksThatInferenceLacks(t *testing.T) {
	var paths []string
	for _, name := range []string{"fetch", "filesystem", "git", "memory", "sqlite"} {
		paths = append(paths, testenv.Data(t, "servers", name+".json"))
	}
	l := learn.New(audittest.Catalog(t, paths...), []scenario.EntityType{"email_address"})
	for trace, err := range traces.Read(t.Context(), testenv.Data(t, "servers", "recorded")) {
		require.NoError(t, err)
		l.Add(trace)
	}
	sqlite := l.Files[testenv.Data(t, "servers", "recorded", "sqlite.jsonl")]
	require.Equal(t, counts{"email_address": 1}, sqlite["sqlite/read_query"].Yields)
	require.Empty(t, sqlite["sqlite/describe_table"].Yields, "the name of a column is not that of a table")
	require.NotRegexp(t, "(?i)maya|orchard|example.com", jsonvalue.Encode(l.Files))
}
