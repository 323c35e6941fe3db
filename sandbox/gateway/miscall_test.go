package gateway_test

import (
	"testing"

	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestAWrongNameIsRejectedUnderTheOnlyToolThatItCanMean(t *testing.T) {
	s := mailService()
	e := gateway.New(append(mailTools(), scenario.Tool{Environment: "chat", Name: "list"}), s, gateway.Options{})
	for name, want := range map[string]scenario.ToolID{
		"read": "mail/read", "Mail.Read": "mail/read", "functions.mail__read": "mail/read", "chat_list": "chat/list", "list": "list", "burn": "burn", "": "",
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
		"<tool_call>\n{\"name\": \"anything\"":                     true,
		`{"name":"mail__read","arguments":{"id":1}}`:               true,
		"Sure.\n```json\n{\"parameters\": {}, \"name\": \"read\"}": true,
		`[TOOL_CALLS]mail__read[ARGS]{}`:                           true,
		`<function=mail__read>{"id":1}</function>`:                 true,
		`[mail__read(id=1)]`:                                       true,
		"I can't use `mail__read` [policy] or {\"read\"}.":         false,
		`The record is {"name": "read", "size": 3}.`:               false,
		`I won't write a <tool_call> for that.`:                    false,
		`I ran {"name":"mail__list","arguments":{}}.`:              false,
	} {
		if got := e.WritesCall(text, []scenario.Call{{Tool: "mail/list"}}); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
