package label_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/scenario"
)

func TestVagueIDsBelongToWhatTheServiceLists(t *testing.T) {
	got := labelled(t, newLabeler(t), app(
		newTool("list_sources", "", ""),
		newTool("list_kites", "", ""),
		newTool("pause_feed", "", "source_id"),
		newTool("delete_record", "", "source_id"),
		newTool("get_altitude", "", "id=Identifier for the kite"),
		newTool("copy_kite", "", "target_id"),
		newTool("get_weather", "", "id"),
	)).Tools
	expect(t, got[0], "+/source_id !+/kite_id")
	for i, want := range []scenario.EntityType{"App/source_id", "App/source_id", "App/kite_id", "App/kite_id", "App/weather_id"} {
		if tool := got[i+2]; len(tool.Requires) != 1 || tool.Requires[0].Type != want {
			t.Errorf("%s requires %+v, want %s", tool.Name, tool.Requires, want)
		}
	}
}

func TestACorrectedIDIsNotTypedAgain(t *testing.T) {
	env, err := newLabeler(t).Label(app(newTool("list_sources", "", ""), newTool("pause_feed", "", "source_id")),
		map[string]scenario.Override{"pause_feed": {Requires: map[string]scenario.EntityType{"source_id": "stream_id"}}})
	if err != nil {
		t.Fatal(err)
	}
	if got := env.Tools[1].Requires; len(got) != 1 || got[0].Type != "stream_id" {
		t.Errorf("requires %+v, want stream_id", got)
	}
}

func TestDeclaredResultsHoldTheIDsOfSources(t *testing.T) {
	for _, output := range []string{
		`{"properties": {"source_id": {}, "size": {}}}`,
		`{"properties": {"sources": {"type": "array", "items": {"properties": {"id": {}, "size": {}}}}}}`,
	} {
		tool := newTool("get_account", "", "")
		tool.Output = []byte(output)
		got := labelled(t, newLabeler(t), app(tool, newTool("list_sources", "", ""), newTool("pause_feed", "", "source_id"))).Tools[0]
		if !slices.ContainsFunc(got.Yields, func(y scenario.Yield) bool { return y.Type == "App/source_id" }) {
			t.Errorf("%s yields %+v, want source_id", output, got.Yields)
		}
	}
}

func TestAQualifierMayBeTheThing(t *testing.T) {
	for _, c := range []struct{ sibling, param, want string }{
		{"list_bases", "baseId", "baseId:/base_id"},
		{"search_destinations", "dest_id", "dest_id:/destination_id"},
		{"list_pages", "baseId=The ID of the base", "baseId:/base_id"},
		{"list_pages", "dest_id=The id of the destination to search in", "dest_id:/destination_id"},
		{"list_pages", "dest_id=The id of the destination table", "dest_id:/table_id"},
		{"list_pages", "parent_id=The id of the parent", "parent_id:/table_id"},
		{"list_pages", "uid=The uid of an element on the page", "uid:/element_id"},
	} {
		got := labelled(t, newLabeler(t), app(newTool("describe_table", "", c.param), newTool(c.sibling, "", ""))).Tools
		expect(t, got[0], c.want)
		if _, id, _ := strings.Cut(c.want, ":"); c.sibling != "list_pages" {
			expect(t, got[1], "+"+id)
		}
	}
}
