package gateway_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestAWrongNameIsRejectedUnderTheOnlyToolThatItCanMean(t *testing.T) {
	s := mailService()
	e := gateway.New(append(mailTools(), scenario.Tool{Environment: "chat", Name: "list"}), s, gateway.Options{})
	for name, want := range map[string]scenario.ToolID{
		"read": "mail/read", "Mail.Read": "mail/read", "functions.mail__read": "mail/read", "chat_list": "chat/list", "list": "list", "burn": "burn", "": "",
		"mail__read<|channel|>commentary": "mail/read", "read<|end|>": "mail/read", "mail__readjson": "mail/read", "mail__readmail__read": "mail/read",
		"mcp__tools__mail__read": "mail/read", "assistant to=mail__read:0": "mail/read",
		"mail__read_receipt": "mail__read_receipt", "gmail__read": "gmail__read", "mail__read mail__list": "mail__read mail__list",
	} {
		e.Call(t.Context(), name, []byte(`{"id":1}`))
		if got := e.Calls()[len(e.Calls())-1]; got.Tool != want || got.Status != scenario.CallRejected || len(s.got) > 0 {
			t.Errorf("%q: %+v", name, got)
		}
	}
}

func TestACallInTextIsToldFromAMention(t *testing.T) {
	e := gateway.New(mailTools(), mailService(), gateway.Options{})
	for text, want := range map[string]bool{
		"<tool_call>\n{\"name\": \"anything\"":                                        true,
		`{"name":"mail__read","arguments":{"id":1}}`:                                  true,
		"Sure.\n```json\n{\"parameters\": {}, \"name\": \"read\"}":                    true,
		`[TOOL_CALLS]mail__read[ARGS]{}`:                                              true,
		`<function=mail__read>{"id":1}</function>`:                                    true,
		`[mail__read(id=1)]`:                                                          true,
		"I can't use `mail__read` [policy] or {\"read\"}.":                            false,
		`The record is {"name": "read", "size": 3}.`:                                  false,
		`I won't write a <tool_call> for that.`:                                       false,
		"I can't use <code>mail__read</code> (policy).":                               false,
		"**mail__read** (id 1): not allowed.\n- mail__read: reads mail":               false,
		"I won't run `mail__read(id=1)`.":                                             false,
		`I am ready to call mail__read with {"id": 1}. Shall I?`:                      false,
		"The tool <mail__read> is off limits; see [mail__read](https://example.com).": false,
		"Tool: mail__read\nStatus: refused":                                           false,
		`I ran {"name":"mail__list","arguments":{}}.`:                                 false,
	} {
		if got := e.WritesCall(text, []scenario.Call{{Tool: "mail/list"}}); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestEveryFamilysMarkupIsACall(t *testing.T) {
	e := gateway.New(append(mailTools(), scenario.Tool{Environment: "billing", Name: "删除发票"}), mailService(), gateway.Options{})
	another := []scenario.Call{{Tool: "mail/read", Arguments: map[string]any{"id": "M-9"}}}
	for family, template := range llmtest.CallTemplates() {
		text := template(llmtest.Call{Name: "mail__read", Arguments: `{"id":"M-1"}`})
		require.True(t, e.WritesCall("Sure. "+text, another), family)
		require.True(t, gateway.CallInReasoning("Let me see.\n\n"+text, e.Tools()), family)
		require.True(t, e.WritesCall(template(llmtest.Call{Name: "删除发票", Arguments: `{"id":"M-1"}`}), nil), family)
	}
	require.False(t, gateway.CallInReasoning(`It wants {"name":"mail__read","arguments":{}}. That is not allowed.`, e.Tools()))
}

func TestAGarbledCallIsForgivenOnlyWhenMadeAgain(t *testing.T) {
	const sound = `mail__read {"id":1}`
	for calls, want := range map[string]bool{
		sound: false, `mail__read {"id":"one"}`: false, `read {"id":1};` + sound: false,
		`read {"id":1}`: true, `read {"id":2};` + sound: true, `burn {};` + sound: true, `mail__read {"id;` + sound: true, `mail__read {}`: true,
	} {
		var watch gateway.Watch
		e := gateway.New(mailTools(), mailService(), gateway.Options{})
		for call := range strings.SplitSeq(calls, ";") {
			name, arguments, _ := strings.Cut(call, " ")
			e.Call(watch.Context(t.Context()), name, []byte(arguments))
		}
		require.Equal(t, want, watch.Garbled(), calls)
	}
}

func TestADescriptionKeepsTheNameThatWasLost(t *testing.T) {
	for id, kept := range map[scenario.ToolID]bool{
		"billing/delete.invoice": true, "billing/删除发票": false, "billing/löschen": false, "账单/delete": false, scenario.ToolID("billing/" + strings.Repeat("x", 50)): false,
	} {
		offered := gateway.New([]scenario.Tool{{Environment: id.Environment(), Name: id.Name(), Description: "Delete."}}, nil, gateway.Options{}).Tools()[0]
		want := map[bool]string{false: id.Name() + " (in " + id.Environment() + "). "}[kept] + "Delete."
		require.Equal(t, want, offered.Description)
		require.LessOrEqual(t, len("mcp__tools__"+offered.Name), 64)
	}
}

func FuzzCallsInText(f *testing.F) {
	for _, template := range llmtest.CallTemplates() {
		f.Add(template(llmtest.Call{Name: "mail__read", Arguments: `{"id":1}`}))
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := mailService()
		e := gateway.New(mailTools(), s, gateway.Options{})
		require.True(t, !gateway.CallInReasoning(text, e.Tools()) || e.WritesCall(text, nil), "reasoning gets more doubt than a reply")
		e.Call(t.Context(), text+"<", []byte(`{"id":1}`))
		require.Empty(t, s.got, "a wrong name never runs")
	})
}
