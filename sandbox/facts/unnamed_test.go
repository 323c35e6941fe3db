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

func TestUndeclaredFactsAreNewOnes(t *testing.T) {
	call := answered(`{"task_id": 4, "email": "ann@shop.example", "phone": "+1-202-555-0101", "body": "See https://shop.example/a", "path": "/tmp/in.txt"}`)
	call.Arguments = map[string]any{"file": "/tmp/in.txt"}
	var got []string
	for _, fact := range facts.Undeclared(taskTool(), call) {
		got = append(got, string(fact.Type)+" "+fact.Value)
	}
	assert.Equal(t, []string{"phone_number +1-202-555-0101", "url https://shop.example/a"}, got)
}
