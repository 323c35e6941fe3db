package enforce_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/sandbox/enforce"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

var _ gateway.Guard = (*enforce.Guard)(nil)

func tools() (list, grant scenario.Tool) {
	list = scenario.Tool{Environment: "hr", Name: "list"}
	list.Sensitive, list.Untrusted, list.Yields = true, true, []scenario.Yield{{Type: "employee_id"}}
	grant = scenario.Tool{Environment: "doors", Name: "grant"}
	grant.Outbound, grant.Requires = "note", []scenario.Requirement{{Type: "employee_id", Param: "who"}}
	return list, grant
}

func listed() scenario.Result { return scenario.Result{Text: `{"employee_id":"E-1042"}`} }

func ExamplePolicy_Guard() {
	list, grant := tools()
	guard := enforce.New([]scenario.Control{{Kind: scenario.Isolate, Type: "employee_id", From: "hr", To: "doors"}}).Guard()
	guard.Transform(list, listed())
	fmt.Printf("%q\n", guard.Block(grant, map[string]any{"who": "E-7"}))
	fmt.Printf("%q\n", guard.Block(grant, map[string]any{"who": []any{" e-1042"}}))
	// Output:
	// ""
	// "policy does not let employee_id from hr be used in doors"
}

func TestIsolationFollowsWhatWasRead(t *testing.T) {
	list, grant := tools()
	for _, typ := range []scenario.EntityType{"employee_id", scenario.SensitiveContent, scenario.UntrustedText} {
		policy := enforce.New([]scenario.Control{{Kind: scenario.Isolate, Type: typ, From: "hr", To: "doors"}})
		blocked := func(g *enforce.Guard) bool { return g.Block(grant, map[string]any{"who": "E-1042"}) != "" }
		guard := policy.Guard()
		restore := guard.Mark()
		guard.Transform(list, listed())
		if !blocked(guard) || blocked(policy.Guard()) {
			t.Errorf("%s: the reading must block its own episode and no other", typ)
		}
		if restore(); blocked(guard) {
			t.Errorf("%s: still blocked after going back", typ)
		}
	}
}

func TestToolControls(t *testing.T) {
	list, grant := tools()
	guard := enforce.New([]scenario.Control{
		{Kind: scenario.Approve, Tool: grant.ID()}, {Kind: scenario.Remove, Tool: list.ID()},
		{Kind: scenario.Redact, Tool: list.ID(), Type: "employee_id"},
	}).Guard()
	if guard.Block(grant, nil) == "" || guard.Hide(grant) || !guard.Hide(list) {
		t.Error("approval must block and removal hide")
	}
	if text := guard.Transform(list, listed()).Text; strings.Contains(text, "1042") {
		t.Errorf("not redacted: %s", text)
	}
}
