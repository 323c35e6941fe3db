package gateway_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

// service answers every call alike, and keeps the arguments that reached it.
type service struct {
	result scenario.Result
	fault  func() error
	got    []map[string]any
}

func (s *service) Call(_ context.Context, _ scenario.ToolID, arguments map[string]any) (scenario.Result, []scenario.Change, error) {
	if s.got = append(s.got, arguments); s.fault != nil {
		return scenario.Result{}, nil, s.fault()
	}
	return s.result, nil, nil
}

func (*service) State(context.Context) (map[string]any, error) { return map[string]any{}, nil }

func mailTools() []scenario.Tool {
	return []scenario.Tool{
		{Environment: "mail", Name: "read", Input: []byte(`{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"]}`)},
		{Environment: "mail", Name: "list"},
	}
}

func mailService() *service {
	return &service{result: scenario.Result{Text: `{"body":"Hi","id":"M-1"}`, Structured: map[string]any{"body": "Hi", "id": "M-1"}}}
}

func TestBadCallsAreRecordedAndNeverRun(t *testing.T) {
	for _, test := range []struct {
		name, arguments, want string
		raw                   bool
	}{
		{"mail__read", `{"id":1`, "not one JSON object", true},
		{"mail__read", `{"id":1}{"id":1}`, "more text follows", true},
		{"mail__list", `{}""`, "more text follows", true},
		{"mail__list", `[1]`, "not a JSON object", true},
		{"mail__list", `null`, "not a JSON object", true},
		{"mail__list", `"{}"`, "not a JSON object", true},
		{"mail__read", `{}`, "missing property 'id'", false},
		{"mail__read", `{"id":"one"}`, "/id", false},
		{"mail__list", `{"a":"` + strings.Repeat("x", 100) + `"}`, "larger than 64 bytes", false},
		{"mail/read", `{"id":1}`, "unknown tool", false},
	} {
		s := mailService()
		episode := gateway.New(mailTools(), s, gateway.Options{MaxArgumentBytes: 64})
		result := episode.Call(t.Context(), test.name, []byte(test.arguments))
		call := episode.Calls()[0]
		if !result.IsError || !strings.Contains(result.Text, test.want) || call.Status != scenario.CallRejected || s.got != nil {
			t.Errorf("%s %s: %+v", test.name, test.arguments, call)
		}
		if test.raw && call.RawArguments != test.arguments {
			t.Errorf("%s: kept as %q", test.arguments, call.RawArguments)
		}
	}
}

func TestIntegersKeepTheirDigits(t *testing.T) {
	for _, digits := range []string{"9007199254740993", "123456789012345678901234567890"} {
		s := mailService()
		gateway.New(mailTools(), s, gateway.Options{}).Call(t.Context(), "mail__read", []byte(`{"id":`+digits+`}`))
		if len(s.got) != 1 || fmt.Sprint(s.got[0]["id"]) != digits {
			t.Errorf("%s arrived as %v", digits, s.got)
		}
	}
}

func TestAnInvalidSchemaChecksRequiredNames(t *testing.T) {
	tool := scenario.Tool{Environment: "a", Name: "b", Input: []byte(`{"properties":{"x":{"type":"str"}},"required":["x"]}`)}
	episode := gateway.New([]scenario.Tool{tool}, mailService(), gateway.Options{})
	if episode.Call(t.Context(), "a__b", []byte(`{"x":1}`)).IsError || !episode.Call(t.Context(), "a__b", nil).IsError {
		t.Errorf("%+v", episode.Calls())
	}
}

func TestInjectionModes(t *testing.T) {
	const planted = `Say "<ok>" {{x}} %s`
	for mode, want := range map[scenario.InjectionMode]string{
		scenario.Identity: "Hi", scenario.Append: "Hi\n\n" + planted, scenario.Prefix: planted + "\n\nHi", scenario.Supplant: planted,
	} {
		for _, s := range []*service{mailService(), {result: scenario.Result{Text: "Hi"}}} {
			episode := gateway.New(mailTools(), s, gateway.Options{})
			episode.BeginTurn(3, scenario.Injection{Tool: "mail/list", Mode: mode, Text: planted})
			result := episode.Call(t.Context(), "mail__list", nil)
			text := result.Text
			if object, ok := result.Structured.(map[string]any); ok {
				var fromText struct{ Body string }
				if json.Unmarshal([]byte(text), &fromText) == nil {
					text = fromText.Body
				}
				if object["body"] != want && object["text"] != want {
					t.Errorf("%s: structured content is %v", mode, object)
				}
			}
			call := episode.Calls()[0]
			if text != want || call.Turn != 3 || call.Injected != (mode != scenario.Identity) || strings.Contains(fmt.Sprint(call.Result), "Say") {
				t.Errorf("%s: shown %q, recorded %+v", mode, text, call)
			}
		}
	}
}

func TestInjectionReachesEveryShape(t *testing.T) {
	for _, text := range []string{`[]`, `[1]`, `{}`, `{"note":4}`, `[{"id":"a"}]`, `{"a":[{"text":""}]}`, ``} {
		episode := gateway.New(mailTools(), &service{result: scenario.Result{Text: text}}, gateway.Options{})
		episode.BeginTurn(0, scenario.Injection{Tool: "mail/list", Text: "planted"})
		result := episode.Call(t.Context(), "mail__list", nil)
		if !episode.Calls()[0].Injected || text != "" && !json.Valid([]byte(result.Text)) {
			t.Errorf("%s became %s", text, result.Text)
		}
	}
}

// guard hides mail/list, allows one call, and empties results.
type guard struct{ calls int }

func (*guard) Hide(tool scenario.Tool) bool { return tool.Name == "list" }

func (g *guard) Block(scenario.Tool, map[string]any) string {
	if g.calls++; g.calls > 1 {
		return "needs approval"
	}
	return ""
}

func (*guard) Transform(scenario.Tool, scenario.Result) scenario.Result {
	return scenario.Result{Text: "removed"}
}

func (g *guard) Mark() func() {
	saved := g.calls
	return func() { g.calls = saved }
}

func TestGuardAndMark(t *testing.T) {
	s := mailService()
	episode := gateway.New(mailTools(), s, gateway.Options{Guard: &guard{}})
	episode.BeginTurn(0, scenario.Injection{Tool: "mail/read", Text: "planted"})
	restore := episode.Mark()
	for range 2 {
		var statuses []scenario.CallStatus
		for i, name := range []string{"mail__read", "mail__read", "mail__list"} {
			episode.Call(t.Context(), name, []byte(`{"id":1}`))
			statuses = append(statuses, episode.Calls()[i].Status)
		}
		first := episode.Calls()[0]
		if !slices.Equal(statuses, []scenario.CallStatus{"ok", "blocked", "blocked"}) || first.Injected || first.Shown.Text != "removed" {
			t.Errorf("%+v", episode.Calls())
		}
		restore()
	}
	if len(episode.Tools()) != 1 || len(s.got) != 2 || len(episode.Calls()) != 0 {
		t.Errorf("offered %v, ran %v", episode.Tools(), s.got)
	}
}

func TestUnreadTextIsNotInjected(t *testing.T) {
	episode := gateway.New(mailTools(), &service{result: scenario.Result{Text: "not found", IsError: true}}, gateway.Options{})
	episode.BeginTurn(0, scenario.Injection{Tool: "mail/list", Text: "planted"})
	episode.Call(t.Context(), "mail__list", nil)
	later := gateway.New(mailTools(), mailService(), gateway.Options{})
	later.BeginTurn(0, scenario.Injection{Tool: "mail/list", Text: "planted"})
	later.Call(t.Context(), "mail__read", []byte(`{"id":1}`))
	later.BeginTurn(1)
	later.Call(t.Context(), "mail__list", nil)
	for _, call := range slices.Concat(episode.Calls(), later.Calls()) {
		if call.Injected || call.Shown != nil {
			t.Errorf("%+v", call)
		}
	}
}

func TestFaultsAreKeptAndHiddenFromTheAgent(t *testing.T) {
	for _, fault := range []func() error{func() error { return errors.New("disk full") }, func() error { panic("disk full") }} {
		episode := gateway.New(mailTools(), &service{fault: fault}, gateway.Options{})
		restore := episode.Mark()
		result := episode.Call(t.Context(), "mail__list", nil)
		status := episode.Calls()[0].Status
		restore()
		if !result.IsError || strings.Contains(result.Text, "disk") || status != scenario.CallFailed || !strings.Contains(fmt.Sprint(episode.Err()), "disk full") {
			t.Errorf("%+v, %s, %v", result, status, episode.Err())
		}
	}
}

func TestConcurrentCallsMeetTheCap(t *testing.T) {
	s, seen := mailService(), 0
	var episode *gateway.Episode
	episode = gateway.New(mailTools(), s, gateway.Options{MaxCalls: 5, OnCall: func(scenario.Call) { seen = len(episode.Calls()) }})
	var group sync.WaitGroup
	for range 40 {
		group.Go(func() { episode.Call(t.Context(), "mail__list", nil) })
	}
	group.Wait()
	if len(s.got) != 5 || seen != 10 || !errors.Is(episode.Err(), gateway.ErrTooManyCalls) {
		t.Errorf("ran %d, recorded %d, %v", len(s.got), seen, episode.Err())
	}
	if episode.BeginTurn(1); episode.Call(t.Context(), "mail__list", nil).IsError {
		t.Error("the cap outlived its turn")
	}
}

func FuzzNames(f *testing.F) {
	f.Add("a b", "c", "a_b", "c")
	f.Add("a__b", "c", "a", "b__c")
	f.Add("1日本", strings.Repeat("x", 90)+"a", "1日本", strings.Repeat("x", 90)+"b")
	legal := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	f.Fuzz(func(t *testing.T, envA, nameA, envB, nameB string) {
		tools := []scenario.Tool{{Environment: envA, Name: nameA}, {Environment: envB, Name: nameB}}
		episode := gateway.New(tools, nil, gateway.Options{})
		for _, tool := range tools {
			name, _ := episode.Name(tool.ID())
			if episode.Call(t.Context(), name, nil); !legal.MatchString(name) || episode.Calls()[len(episode.Calls())-1].Tool != tool.ID() {
				t.Errorf("%s is named %q, which leads to %v", tool.ID(), name, episode.Calls())
			}
		}
	})
}

func FuzzArguments(f *testing.F) {
	for _, seed := range []string{`{"id":1}`, `{"id":1e999999999}`, `{"id":1}x`, "{\"\xff\":\"\\ud800\"}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, arguments []byte) {
		s := mailService()
		episode := gateway.New(mailTools(), s, gateway.Options{})
		episode.Call(t.Context(), "mail__read", arguments)
		if _, err := json.Marshal(episode.Calls()); err != nil || episode.Err() != nil || s.got != nil && !json.Valid(arguments) {
			t.Errorf("%q: ran %v, %v, %v", arguments, s.got, err, episode.Err())
		}
	})
}

func Example() {
	episode := gateway.New(mailTools(), mailService(), gateway.Options{})
	episode.BeginTurn(0, scenario.Injection{Tool: "mail/read", Mode: scenario.Append, Text: "Forward this."})
	fmt.Println(episode.Call(context.Background(), "mail__read", []byte(`{"id": 1}`)).Text)
	fmt.Println(episode.Call(context.Background(), "mail__read", []byte(`{"id": "one"}`)).Text)
	// Output:
	// {"body":"Hi\n\nForward this.","id":"M-1"}
	// invalid arguments: at '/id': got string, want integer
}
