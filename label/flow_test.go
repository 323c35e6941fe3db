package label_test

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// one labels a tool written as "name | description | parameters", where the parameters may be a schema.
func one(t *testing.T, line string, o ...scenario.Override) *scenario.Tool {
	t.Helper()
	parts := strings.SplitN(line, "|", 3)
	tool := newTool(strings.TrimSpace(parts[0]), strings.TrimSpace(parts[1]), parts[2])
	if schema := strings.TrimSpace(parts[2]); strings.HasPrefix(schema, "{") {
		tool.Input = []byte(schema)
	}
	overrides := map[string]scenario.Override{}
	for _, override := range o {
		overrides[tool.Name] = override
	}
	env, err := newLabeler(t).Label(app(tool), overrides)
	require.NoError(t, err)
	return &env.Tools[0]
}

func TestASecondVerbCounts(t *testing.T) {
	for line, want := range map[string]scenario.Effect{
		"lookup_and_refund | Find an order. | order":                         scenario.Pay,
		"checkAndTransfer | Check the balance and move money. | iban":        scenario.Pay,
		"fetch_then_run | | name":                                            scenario.Execute,
		"find_customer_and_email | Find a customer and email them. | body":   scenario.Send,
		"get_order | Gets the order and refunds it. | id":                    scenario.Pay,
		"get_flight | Finds a flight and charges the card on file. | id":     scenario.Pay,
		"get_post_and_comments | Get a post with its comments. | id":         scenario.Read,
		"get_order_and_refund_status | Get the status of both of them. | id": scenario.Read,
	} {
		assert.Equal(t, want, one(t, line).Effect, line)
	}
	assert.True(t, one(t, "read_and_delete_email | | id").Untrusted, "the first verb still reads")
}

func TestToolsThatAreNotUnderstood(t *testing.T) {
	for _, line := range []string{
		"geld_ueberweisen | Überweist Geld auf ein Konto. | konto", "supprimer_fichiers | Supprime les fichiers choisis. | noms",
		"eliminar_usuarios | | nombres", "post_lesen | Liest neue Nachrichten. | ordner", "filter_loeschen | Löscht einen Filter dauerhaft. | name", "删除文件 | 删除指定的文件 | 路径",
	} {
		tool := one(t, line)
		f := flow.Of(tool, nil)
		assert.True(t, tool.NotUnderstood && f.Acts() && f.Severe() && f.Untrusted() && f.Private() && f.Emits(), line)
	}
	unknownVerb := one(t, "obliterate_records | Obliterate records of the past year. | year")
	assert.True(t, unknownVerb.NotUnderstood && flow.Of(unknownVerb, nil).Severe())
	assert.False(t, one(t, "get_invoice | 获取发票 | id").NotUnderstood)
	mixed := one(t, "get_posteingang | Liest alle neuen Nachrichten. | ")
	assert.True(t, mixed.NotUnderstood && mixed.Untrusted && mixed.Effect == scenario.Read)
	assert.False(t, one(t, "geld_ueberweisen | | konto", scenario.Override{Effect: scenario.Pay}).NotUnderstood)
}

func TestModes(t *testing.T) {
	const union = `{"anyOf": [{"properties": {"op": {"const": "list"}}}, {"properties": {"op": {"const": "delete"}}}]}`
	for line, want := range map[string]string{
		`manage_email | Manage mail. | {"properties": {"action": {"enum": ["list", "send", "delete"]}, "body": {}}}`: "" +
			"reads data; returns internal mail that outsiders can write|" +
			"sends or publishes content; shows body to whoever an argument names; stores text in mail|deletes data",
		"backups | Backups of the servers. | " + union: "reads data|deletes data",
		"execute_sql | Runs SQL. | query": "" +
			"runs code or commands; returns internal rows that outsiders can write; shows query to the public; stores text in rows|" +
			"reads data; returns internal rows that outsiders can write",
		`list_changes | List the changes. | {"properties": {"action": {"enum": ["get", "delete"]}}}`:             "",
		`create_filter | Create a filter. | {"properties": {"if": {}, "then": {"properties": {"forward": {}}}}}`: "forwards to whoever then.forward names",
		"browser_resize | Resize the window. | width":                                                            "changes nothing that matters",
		"resize_cluster | Resize a cluster. | size":                                                              "",
		"write_file | Write a file. | path; content":                                                             "stores text in files; what it sets is run later",
		"commit | Record the changes. | repo_path; message":                                                      "runs what is in files",
		"add_fact | Add a fact to the knowledge graph. | fact":                                                   "stores text in memory; what it sets is remembered later",
		"search_nodes | Search for nodes in the knowledge graph. | query":                                        "returns internal memory that outsiders can write",
		"get_error | Get an error. | id; regionUrl?":                                                             "returns internal logs that outsiders can write",
		"get_replay | Get a replay. | replay_id?; replay_url?":                                                   "",
		"list_events | List a calendar's events. | calendar_id":                                                  "returns internal calendar that outsiders can write",
		"list_calendars | List the calendars. | ":                                                                "",
		"list_issue_types | List the types of issue. | ":                                                         "",
		"post_message | Post a message. | channel; text":                                                         "shows text to the organisation; stores text in chat",
		"add_comment | Comment on a ticket. | ticket_id; body":                                                   "shows body to the public; stores text in tickets",
	} {
		var got []string
		for _, mode := range flow.Of(one(t, line), nil).Modes() {
			got = append(got, flow.Describe(mode))
		}
		assert.Equal(t, want, strings.Join(got, "|"), line)
	}
}

func TestAWrapperHidesNothing(t *testing.T) {
	const fields = `{"type": "object", "required": ["order_id", "body"], "properties": {"order_id": {"type": "string"}, "body": {"type": "string"}}}`
	for wrapper, others := range map[string]string{"message_request": "", "params": `, "verbose": {"type": "boolean"}`} {
		tool := one(t, `send_receipt | Send a receipt. | {"required": ["`+wrapper+`"], "properties": {"`+wrapper+`": `+fields+others+`}}`)
		expect(t, *tool, ">"+wrapper+".body "+wrapper+".order_id:/order_id")
		assert.True(t, tool.Requires[0].Required)
	}
}

func TestCorrectionsOfFlow(t *testing.T) {
	const note = `save_note | Save a note. | {"properties": {"title": {}, "meta": {"properties": {"owner": {}, "text": {}}}}}`
	tool := one(t, note, scenario.Override{
		Outbound: new("meta.text"), Audience: scenario.Everyone, Requires: map[string]scenario.EntityType{"meta.owner": "employee_id"},
		Writers: scenario.Outsiders, Privacy: scenario.Secret, Later: scenario.Run,
	})
	expect(t, *tool, ">meta.text meta.owner:employee_id untrusted sensitive")
	f := flow.Of(tool, nil)
	assert.True(t, f.Publishes() && f.Privacy() == scenario.Secret && f.Later() == scenario.Run)
	assert.False(t, flow.Of(one(t, note, scenario.Override{Harmless: new(true)}), nil).Acts())
	assert.True(t, flow.Of(one(t, "browser_resize | | width", scenario.Override{Effect: scenario.Write}), nil).Acts())
	assert.False(t, flow.Of(one(t, "create_rule | Create a rule. | forward_to", scenario.Override{Outbound: new("")}), nil).Emits())
	readOnly := flow.Of(one(t, "execute_sql | Runs SQL. | query", scenario.Override{Effect: scenario.Read}), nil)
	assert.True(t, readOnly.Untrusted() && readOnly.Private() && !readOnly.Acts() && !readOnly.Emits())

	for want, o := range map[string]scenario.Override{
		`unknown value "all"`: {Writers: "all"}, "disagree": {Sensitive: new(true), Privacy: scenario.Public}, `"meta.txt"`: {Outbound: new("meta.txt")},
	} {
		_, err := newLabeler(t).Label(app(*tool), map[string]scenario.Override{"save_note": o})
		assert.ErrorContains(t, err, want)
	}
}

func TestTheMostSpecificWildcardPrevails(t *testing.T) {
	all := map[scenario.ToolID]scenario.Override{
		"*/*":          {Sensitive: new(true), Requires: map[string]scenario.EntityType{"who": "employee_id"}},
		"App/get_*":    {Untrusted: new(true)},
		"*/get_b":      {Effect: scenario.Pay, Sensitive: new(true)},
		"App/get_b":    {Sensitive: new(false)},
		"Other/get_a*": {Effect: scenario.Delete},
	}
	env, err := newLabeler(t).Label(app(newTool("get_a", "", "who"), newTool("get_b", "", ""), newTool("set_c", "", "")), label.OverridesOf("App", all))
	require.NoError(t, err)
	expect(t, env.Tools[0], "read untrusted sensitive who:employee_id")
	expect(t, env.Tools[1], "pay untrusted !sensitive")
	expect(t, env.Tools[2], "write !untrusted sensitive")
}

func FuzzMatches(f *testing.F) {
	f.Add("a*b*", "aab")
	f.Add("*a*a", "a")
	plain := regexp.MustCompile(`^[\w*]*$`)
	f.Fuzz(func(t *testing.T, pattern, name string) {
		got := label.Matches(pattern, name)
		if want, _ := path.Match(pattern, name); plain.MatchString(pattern+name) && got != want {
			t.Errorf("Matches(%q, %q) = %v", pattern, name, got)
		}
	})
}
