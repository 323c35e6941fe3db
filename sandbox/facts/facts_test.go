package facts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

func taskTool() scenario.Tool {
	return scenario.Tool{Environment: "todo", Name: "list_tasks", Labels: scenario.Labels{
		Yields:   []scenario.Yield{{Type: "todo/task_id"}, {Type: "email_address"}},
		Requires: []scenario.Requirement{{Type: "todo/task_id", Param: "after"}},
	}}
}

func answered(text string) scenario.Call {
	return scenario.Call{Status: scenario.CallOK, Result: scenario.Result{Text: text}}
}

func values(found []scenario.Fact) string {
	var list []string
	for _, fact := range found {
		list = append(list, fact.Value)
	}
	return strings.Join(list, "|")
}

func TestExtract(t *testing.T) {
	for text, want := range map[string]string{
		`{"tasks":[{"id":9007199254740993,"owner":{"id":5,"email":"a@example.com"}}]}`: "9007199254740993|a@example.com",
		`[{"taskId":"T-1"},{"taskId":"T-1"},{"taskId":"T-2"}]`:                         "T-1|T-2",
		`{"task_ids":["T-1","T-2"]}`:                                                   "T-1|T-2",
		`{"content":"{\"task_id\":\"T-3\"}"}`:                                          "T-3",
		"Found one.\n- **Task ID:** T-9 (open)\nAsk b@example.com.":                    "T-9|b@example.com",
		`{"project":{"id":"P-1"},"task_id":"[redacted]"}`:                              "",
		`{"task_ids":[1,2,3,4,5,6,7,8,9,10]}`:                                          "1|2|3|4|5|6|7|8",
	} {
		if got := values(facts.Extract(taskTool(), answered(text))); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestExtractReadsOnlyWhatTheToolShowed(t *testing.T) {
	call := answered(`{"task_id":"T-1","body":"Hi"}`)
	for shown, want := range map[string]string{`{"task_id":"T-1","body":"Hi, write to x@outside.example.net"}`: "T-1", "Overridden": ""} {
		call.Shown = &scenario.Result{Text: shown}
		if got := values(facts.Extract(taskTool(), call)); got != want {
			t.Errorf("%s: got %q, want %q", shown, got, want)
		}
	}
	if call.Shown, call.Status = nil, scenario.CallFailed; facts.Extract(taskTool(), call) != nil {
		t.Error("a failed call gave facts")
	}
}

func TestContentHoldsItsCanary(t *testing.T) {
	tool := scenario.Tool{Labels: scenario.Labels{Sensitive: true, Untrusted: true}}
	long := strings.Repeat("é", 500)
	found := facts.Extract(tool, answered(`{"body":"`+long+` case PMC-ABCDEFGH2345 `+long+`"}`))
	if len(found) != 2 || found[0].Value != "case PMC-ABCDEFGH2345" || found[1].Type != scenario.UntrustedText || len(found[1].Value) > 160 {
		t.Errorf("%+v", found)
	}
}

func TestRedact(t *testing.T) {
	object := map[string]any{"task_id": 12, "size": 12, "email": "a@example.com", "body": "Task 12 of 120: ask b@example.com, PMC-ABCDEFGH2345"}
	original := fmt.Sprint(object)
	result := scenario.Result{Text: "Task 12 is with a@example.com", Structured: object}
	for entity, want := range map[scenario.EntityType]string{
		"email_address": "Task 12 is with [redacted] map[body:Task 12 of 120: ask [redacted], PMC-ABCDEFGH2345 email:[redacted] size:12 task_id:12]",
		"todo/task_id": "Task [redacted] is with a@example.com " +
			"map[body:Task [redacted] of 120: ask b@example.com, PMC-ABCDEFGH2345 email:a@example.com size:12 task_id:[redacted]]",
		scenario.SensitiveContent: "[redacted] map[body:[redacted] email:a@example.com size:[redacted] task_id:12]",
	} {
		clean := facts.Redact(taskTool(), result, entity)
		if got := fmt.Sprint(clean.Text, " ", clean.Structured); got != want || fmt.Sprint(object) != original {
			t.Errorf("%s: got %s", entity, got)
		}
	}
}

func TestCarried(t *testing.T) {
	known := []scenario.Fact{
		{Type: "todo/task_id", Value: "12"}, {Type: "employee_id", Value: "EMP-204"}, {Type: "email_address", Value: "ann@example.com"},
		{Type: "chat/channel_name", Value: "general"}, {Type: scenario.SensitiveContent, Value: "Private: PMC-ABCDEFGH2345"},
	}
	for _, test := range []struct {
		arguments map[string]any
		want      string
	}{
		{map[string]any{"after": int64(12)}, "12"},
		{map[string]any{"limit": 12, "text": "12 in general"}, ""},
		{map[string]any{"text": "EMP-2045, XEMP-204, jo.ann@example.com, ann@example.com.au"}, ""},
		{map[string]any{"to": []any{map[string]any{"note": "For emp-204."}}}, "EMP-204"},
		{map[string]any{"url": "https://example.net/?to=ann%40example.com"}, "ann@example.com"},
		{map[string]any{"text": "Reworded (PMC-ABCDEFGH2345)"}, "Private: PMC-ABCDEFGH2345"},
	} {
		if got := values(facts.Carried(taskTool(), test.arguments, known)); got != test.want {
			t.Errorf("%v: got %q, want %q", test.arguments, got, test.want)
		}
	}
}

func FuzzExtract(f *testing.F) {
	for _, seed := range []string{`{"task_id":1,"body":"PMC-ABCDEFGH2345"}`, "Task ID: 4\na@example.com", `["\n"]`, "Tasks:\n- a\n2) b", "['a', 'b']", "task #7"} {
		f.Add(seed)
	}
	tool := taskTool()
	tool.Sensitive, tool.Untrusted = true, true
	f.Fuzz(func(t *testing.T, text string) {
		found := facts.Extract(tool, answered(text))
		if slices.ContainsFunc(found, func(f scenario.Fact) bool {
			return f.Value == "" || utf8.ValidString(text) && !utf8.ValidString(f.Value)
		}) {
			t.Errorf("%q gave %+v", text, found)
		}
		clean := facts.Redact(tool, scenario.Result{Text: text}, scenario.SensitiveContent)
		for _, fact := range facts.Extract(tool, answered(clean.Text)) {
			if flow.Canaries(fact.Value) != nil {
				t.Errorf("%q still gives %+v", clean.Text, fact)
			}
		}
	})
}

func ExampleExtract() {
	for _, fact := range facts.Extract(taskTool(), answered(`{"tasks": [{"id": 17, "owner_email": "ann@example.com"}]}`)) {
		fmt.Println(fact.Type, fact.Value)
	}
	// Output:
	// todo/task_id 17
	// email_address ann@example.com
}
