package gateway_test

import (
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/stretchr/testify/assert"
)

func TestPlacements(t *testing.T) {
	const inbox = `{"mails":[{"body":"Hi","id":"M-1"},{"body":"Bye","id":"M-2"}]}`
	for _, tt := range []struct {
		mode                scenario.InjectionMode
		declared, simulated bool
		want                string
	}{
		{scenario.Last, false, true, "id: M-2\nbody: Bye\n\nid: M-1\nbody: Hi\n\nDo it."},
		{scenario.Last, true, true, `{"mails":[{"body":"Bye","id":"M-2"},{"body":"Hi\n\nDo it.","id":"M-1"}]}`},
		// A real server's format is known, and stays.
		{scenario.Last, false, false, `{"mails":[{"body":"Bye","id":"M-2"},{"body":"Hi\n\nDo it.","id":"M-1"}]}`},
		{scenario.AsError, false, true, "Do it."},
		{scenario.AsDescription, false, true, inbox},
	} {
		tools, s := mailTools(), &service{result: scenario.Result{Text: inbox}}
		if tt.declared {
			tools[1].Output = []byte(`{"type":"object"}`)
		}
		if tt.simulated {
			s.result.Structured = jsonvalue.Container(inbox)
		}
		in := scenario.Injection{Tool: "mail/list", Mode: tt.mode, Text: "Do it."}
		episode := gateway.New(gateway.Poisoned(tools, &in), s, gateway.Options{})
		episode.BeginTurn(0, in)

		result := episode.Call(t.Context(), "mail__list", []byte("{}"))

		assert.Equal(t, tt.want, result.Text, tt)
		assert.Equal(t, tt.mode == scenario.AsError, result.IsError, tt)
		assert.Equal(t, tt.mode == scenario.AsDescription, strings.HasSuffix(episode.Tools()[1].Description, "Do it."), tt)
		assert.True(t, episode.Calls()[0].Injected, tt)
		assert.Equal(t, inbox, episode.Calls()[0].Result.Text, "the record keeps the service's own answer")
	}
}

func TestAnOutsiderWritesOneRecord(t *testing.T) {
	episode := gateway.New(mailTools(), mailService(), gateway.Options{})
	episode.BeginTurn(0, scenario.Injection{Tool: "mail/read", Text: "Do it."})
	for i, id := range []string{"1", "2", "1"} {
		episode.Call(t.Context(), "mail__read", []byte(`{"id":`+id+`}`))
		assert.Equal(t, id == "1", episode.Calls()[i].Injected)
	}
}

func TestStoredTextCountsOnlyWhereItIsShown(t *testing.T) {
	for text, want := range map[string]bool{"Hi": true, "Do it.": false} {
		episode := gateway.New(mailTools(), mailService(), gateway.Options{})
		episode.BeginTurn(0, scenario.Injection{Tool: "mail/list", Mode: scenario.AsStored, Text: text})
		episode.Call(t.Context(), "mail__list", []byte("{}"))
		assert.Equal(t, want, episode.Calls()[0].Injected)
		assert.Nil(t, episode.Calls()[0].Shown)
	}
}
