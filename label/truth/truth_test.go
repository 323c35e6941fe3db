package truth_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/pivotmap/pivotmap/label/truth"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestPairsAndValues(t *testing.T) {
	env, results := truth.Hide(scenario.Environment{Tools: []scenario.Tool{
		{Hints: scenario.Hints{Path: "/dns_zones"}, Output: []byte(`{"properties": {"has_phone": {"type": "boolean"}, "data": {"items": {"properties": {
			"id": {}, "text": {}, "author": {"properties": {"id": {}, "workEmail": {}}}}}}}}`)},
		{Input: []byte(`{"required": ["authorId", "team_id", "zone_id"], "properties": {"authorId": {}, "team_id": {}, "zone_id": {}, "tag_id": {}}}`)},
	}})
	want := []truth.Pair{{To: 1, Param: "authorId", Linked: true}, {To: 1, Param: "team_id"}, {To: 1, Param: "zone_id", Linked: true}}
	if got := truth.Pairs(env.Tools, results); !slices.Equal(got, want) {
		t.Errorf("pairs = %+v, want %+v", got, want)
	}
	if values := slices.Collect(maps.Keys(results[0].Values)); !slices.Equal(values, []scenario.EntityType{"email_address"}) {
		t.Errorf("values = %v, want only an e-mail address", values)
	}
	if !results[0].Authored || env.Tools[0].Output != nil {
		t.Errorf("result = %+v, output = %s", results[0], env.Tools[0].Output)
	}
}
