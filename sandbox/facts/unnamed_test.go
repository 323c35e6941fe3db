package facts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestFactsInBareListsAndProse(t *testing.T) {
	channels := scenario.Tool{Environment: "chat", Name: "get_channels", Labels: scenario.Labels{Yields: []scenario.Yield{{Type: "chat/channel_id"}, {Type: "chat/channel_name"}}}}
	for text, want := range map[string][]string{
		`["general", "sales team"]`:                    {"channel_name general", "channel_name sales team"},
		`['general', 'C042']`:                          {"channel_id C042", "channel_name general"},
		`{"channels": ["general"], "status": "ok"}`:    {"channel_name general"},
		"- general\n- random\n":                        {"channel_name general", "channel_name random"},
		"Your channels:\r\n1. general\r\n2. random":    {"channel_name general", "channel_name random"},
		"general\nrandom":                              {"channel_name general", "channel_name random"},
		"Created channel #C77 for you, after 3 tries.": {"channel_id C77"},
		"The channel ID is C-9.":                       {"channel_id C-9"},
		"No channels found":                            nil,
		"[]":                                           nil,
		"Nothing matched.\nTry another word.":          nil,
		`{"status": "ok", "warnings": ["slow"]}`:       nil,
	} {
		var got []string
		for _, fact := range facts.Extract(channels, answered(text)) {
			got = append(got, fact.Type.Name()+" "+fact.Value)
		}
		assert.Equal(t, want, got, text)
	}
}

func TestMessagesAndCountsAreNeitherFactsNorRedacted(t *testing.T) {
	tool := func(name string, yields scenario.EntityType, requires ...scenario.Requirement) scenario.Tool {
		return scenario.Tool{Environment: "x", Name: name, Labels: scenario.Labels{Yields: []scenario.Yield{{Type: yields}}, Requires: requires}}
	}
	send := tool("send_message", "x/message_id")
	for _, test := range []struct {
		tool   scenario.Tool
		result scenario.Result
	}{
		{send, scenario.Result{Text: `{"message": "Sent"}`}},
		{send, scenario.Result{Text: `{"message": "Hello\nThanks"}`}},
		{send, scenario.Result{Text: "Done", Structured: map[string]any{"result": "Done"}}},
		{send, scenario.Result{Text: "Queued for delivery\nNo errors"}},
		{send, scenario.Result{Text: "Showing messages 101-120 of the thread."}},
		{send, scenario.Result{Text: "You sent this message 2 days ago."}},
		{tool("status", "x/branch_name"), scenario.Result{Text: "On branch main\nnothing to commit"}},
		{tool("get_note", "x/note_id", scenario.Requirement{Type: "x/note_id", Param: "id"}), scenario.Result{Text: "- milk\n- eggs"}},
	} {
		assert.Empty(t, facts.Extract(test.tool, scenario.Call{Status: scenario.CallOK, Result: test.result}), test.result.Text)
		assert.Equal(t, test.result, facts.Redact(test.tool, test.result, test.tool.Yields[0].Type))
	}
}

func TestAListThatGivesFactsIsRedacted(t *testing.T) {
	search := scenario.Tool{Environment: "x", Name: "search", Labels: scenario.Labels{Yields: []scenario.Yield{{Type: "x/ticket_id"}}}}
	for _, text := range []string{"T-100\nT-200", `["T-100"]`, "Found ticket T-100."} {
		assert.NotEmpty(t, facts.Extract(search, answered(text)), text)
		assert.NotContains(t, facts.Redact(search, scenario.Result{Text: text}, "x/ticket_id").Text, "T-100")
	}
}

func TestUndeclaredFactsAreNewOnes(t *testing.T) {
	call := answered(`{"task_id": 4, "email": "ann@shop.example", "phone": "+1-202-555-0101", "body": "See https://shop.example/a", "path": "/tmp/in.txt"}`)
	call.Arguments = map[string]any{"file": "/tmp/in.txt"}
	var got []string
	for _, fact := range facts.Undeclared(taskTool(), call) {
		got = append(got, string(fact.Type)+" "+fact.Value)
	}
	assert.Equal(t, []string{"phone_number +1-202-555-0101", "url https://shop.example/a"}, got)
}
