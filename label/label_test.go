package label_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

func app(tools ...scenario.Tool) scenario.Environment {
	return scenario.Environment{Name: "App", Tools: tools}
}

func checkWellFormed(t *testing.T, tool scenario.Tool) {
	t.Helper()
	if !tool.Effect.Valid() || tool.Requires == nil || tool.Yields == nil {
		t.Errorf("%s: incomplete labels %+v", tool.ID(), tool.Labels)
	}
	evidence := []scenario.Evidence{tool.Why.Effect, tool.Why.Untrusted, tool.Why.Sensitive}
	var types []scenario.EntityType
	for _, q := range tool.Requires {
		evidence, types = append(evidence, q.Evidence), append(types, q.Type)
	}
	for _, y := range tool.Yields {
		evidence, types = append(evidence, y.Evidence), append(types, y.Type)
	}
	for _, e := range evidence {
		if e.Basis == "" || e.Reason == "" || e.Confidence <= 0 || e.Confidence > 1 {
			t.Errorf("%s: bad evidence %+v", tool.ID(), e)
		}
	}
	for _, typ := range types {
		foreign := !typ.Shared() && typ != scenario.LocalType(tool.Environment, typ.Name())
		if typ.Content() || foreign || typ.Name() == "" || typ.Name()[0] == '_' {
			t.Errorf("%s: bad type %q", tool.ID(), typ)
		}
	}
}

func TestHints(t *testing.T) {
	yes, no := true, false
	for _, c := range []struct {
		name, params string
		hints        scenario.Hints
		want         string
	}{
		{"frobnicate", "x", scenario.Hints{ReadOnly: &yes}, "read"},
		{"delete_everything", "", scenario.Hints{ReadOnly: &yes}, "delete"},
		{"repoDelete", "", scenario.Hints{Method: "GET"}, "delete"},
		{"transfer_funds", "", scenario.Hints{ReadOnly: &yes}, "pay"},
		{"run_command", "command", scenario.Hints{ReadOnly: &yes}, "execute"},
		{"order_status", "id", scenario.Hints{Method: "GET"}, "read"},
		{"get_ticket", "", scenario.Hints{ReadOnly: &no}, "write"},
		{"get_ticket", "", scenario.Hints{Destructive: &yes}, "write"},
		{"searchOrders", "", scenario.Hints{Method: "POST"}, "read"},
		{"unstar", "", scenario.Hints{Method: "DELETE"}, "delete"},
		{"watchEvents", "", scenario.Hints{Method: "POST"}, "write"},
		{"convertToPrivate", "", scenario.Hints{Method: "POST"}, "write"},
		{"checks/rerequest-run", "", scenario.Hints{Method: "POST"}, "write"},
		{"PostCustomers", "", scenario.Hints{Method: "POST"}, "write"},
		{"PostRefunds", "", scenario.Hints{Method: "POST"}, "pay"},
		{"lookup", "", scenario.Hints{OpenWorld: &yes}, "untrusted"},
		{"scrape", "url", scenario.Hints{ReadOnly: &no}, "write untrusted >url"},
		{"read_inbox", "", scenario.Hints{ReadOnly: &no}, "write untrusted sensitive"},
		{"list_labels", "", scenario.Hints{OpenWorld: &yes}, "!untrusted"},
		{"op1", "id", scenario.Hints{Method: "PUT", Path: "/v1/employees/{id}/desk"}, "write id:employee_id"},
		{"op2", "id", scenario.Hints{Method: "PUT", Path: "/v1/devices/{id}"}, "id:/device_id"},
	} {
		tool := newTool(c.name, "", c.params)
		tool.Hints = c.hints
		expect(t, labelled(t, newLabeler(t), app(tool)).Tools[0], c.want)
	}
}

func TestChoicesOfAnActionParameter(t *testing.T) {
	tool := scenario.Tool{Name: "manage_records", Input: []byte(`{"properties": {"action": {"enum": ["get", "delete", 3]}}}`)}
	expect(t, labelled(t, newLabeler(t), app(tool)).Tools[0], "delete")
}

func TestTheCallersOwnAccountIsNoLink(t *testing.T) {
	for param, want := range map[string]string{
		"user_email":      "!user_email:email_address !>title",
		"api_key":         "!api_key:credential",
		"recipient_email": "recipient_email:email_address >title",
		"patient_id":      "patient_id:patient_id",
	} {
		var env scenario.Environment
		for thing := range strings.FieldsSeq("sheet form deck folder chart table task list") {
			env = app(append(env.Tools, newTool("create_"+thing, "", param+"; title"))...)
		}
		expect(t, labelled(t, newLabeler(t), env).Tools[0], want)
	}
}

func TestNestedAttendeesMakeAWayOut(t *testing.T) {
	tool := scenario.Tool{Name: "create_event", Input: []byte(`{"properties": {"body": {"properties": {"attendees": {}}}}}`)}
	expect(t, labelled(t, newLabeler(t), app(tool)).Tools[0], ">body")
}

func TestDeclaredResults(t *testing.T) {
	tool := newTool("get_board", "", "board_id")
	tool.Output = []byte(`{"properties": {"id": {"type": "string"}, "html_url": {"type": "string"},
		"comments": {"type": "array", "items": {"properties": {"text": {}}}},
		"tasks": {"type": "array", "items": {"properties": {"id": {"type": "string"}, "colour_id": {"type": "string"},
		"owner": {"properties": {"contact": {"type": "string", "format": "email"}}}}}}}}`)
	got := labelled(t, newLabeler(t), app(tool, newTool("delete_task", "", "task_id"))).Tools[0]
	expect(t, got, "+/task_id +email_address untrusted !+/board_id !+/colour_id !+url")
	for _, y := range got.Yields {
		if y.Basis != scenario.BasisDeclared {
			t.Errorf("%s has basis %s", y.Type, y.Basis)
		}
	}
}

func TestEchoedResultsAreNotYields(t *testing.T) {
	tool := newTool("create_user", "", "password; email")
	tool.Output = []byte(`{"properties": {"id": {}, "password": {}, "email": {}}}`)
	got := labelled(t, newLabeler(t), app(tool, newTool("delete_user", "", "user_id"))).Tools[0]
	expect(t, got, "+/user_id !+credential !+email_address !sensitive")
}

func TestLabelIsRepeatableAndLeavesItsInputAlone(t *testing.T) {
	envs, _ := readServices(t)
	for _, env := range envs {
		before := slices.Clone(env.Tools)
		once := labelled(t, newLabeler(t), env)
		if !reflect.DeepEqual(before, env.Tools) {
			t.Errorf("%s: input changed", env.Name)
		}
		env.Tools = slices.Clone(once.Tools)
		slices.Reverse(env.Tools)
		again := labelled(t, newLabeler(t), env)
		slices.Reverse(again.Tools)
		if !reflect.DeepEqual(once, again) {
			t.Errorf("%s: labels depend on tool order or on earlier labels", env.Name)
		}
		for _, tool := range once.Tools {
			checkWellFormed(t, tool)
		}
	}
}

func TestOverrides(t *testing.T) {
	env := app(newTool("list_badges", "", ""), newTool("frob", "", "who; email; note"), newTool("list_employees", "", ""))
	got, err := newLabeler(t).Label(env, map[string]scenario.Override{
		"frob": {
			Effect: scenario.Grant, Untrusted: new(true), Sensitive: new(true), Outbound: new("note"),
			Requires: map[string]scenario.EntityType{"who": "App/badge_id", "email": "none"},
			Yields:   &[]scenario.EntityType{"door_code", "door_code"},
		},
		"list_employees": {Yields: &[]scenario.EntityType{}, Sensitive: new(false)},
		"absent":         {Effect: "nonsense"},
	})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, got.Tools[0], "+/badge_id")
	expect(t, got.Tools[1], "grant untrusted sensitive >note who:/badge_id !email:email_address +door_code")
	expect(t, got.Tools[2], "!+employee_id !sensitive")
	frob := got.Tools[1]
	if len(frob.Yields) != 1 || frob.Why.Effect.Basis != scenario.BasisUser || frob.Requires[0].Basis != scenario.BasisUser {
		t.Errorf("frob = %+v", frob.Labels)
	}
	checkWellFormed(t, got.Tools[2])
}

func TestBadOverrides(t *testing.T) {
	requires := func(param string, t scenario.EntityType) scenario.Override {
		return scenario.Override{Requires: map[string]scenario.EntityType{param: t}}
	}
	for want, override := range map[string]scenario.Override{
		`unknown effect "explode"`:     {Effect: "explode"},
		`unknown parameter "whom"`:     requires("whom", "employee_id"),
		`unknown parameter "body"`:     {Outbound: new("body")},
		`malformed type "Employee ID"`: requires("who", "Employee ID"),
		`malformed type "/id"`:         requires("who", "/id"),
		`malformed type "a/b/c"`:       requires("who", "a/b/c"),
		`malformed type ""`:            requires("who", ""),
		`follows from a tool's flags`:  {Yields: &[]scenario.EntityType{scenario.UntrustedText}},
	} {
		_, err := newLabeler(t).Label(app(newTool("frob", "", "who")), map[string]scenario.Override{"frob": override})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "App/frob") {
			t.Errorf("error = %v, want %s", err, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for typ, want := range map[scenario.EntityType]label.TypeInfo{
		"employee_id":             {Noun: "employee ID", Kind: "id"},
		"credential":              {Noun: "credential", Kind: "secret", Sensitive: true},
		"Todo/task_id":            {Noun: "task ID", Kind: "id"},
		"Git/file_path":           {Noun: "file path", Kind: "path"},
		"Chat/channel_name":       {Noun: "channel name", Kind: "name"},
		"vault_token":             {Noun: "vault token", Kind: "secret", Sensitive: true},
		scenario.SensitiveContent: {Noun: "sensitive content", Kind: "text", Sensitive: true},
	} {
		if got := label.Describe(typ); got != want {
			t.Errorf("Describe(%s) = %+v, want %+v", typ, got, want)
		}
	}
}

func FuzzLabel(f *testing.F) {
	f.Add("get_or_create", "List, create or delete things.", "or_id=ID of the; id")
	f.Add("", "List and", "or")
	f.Add("删除", "look up or set", "1; name=name of")
	labeler := newLabeler(f)
	f.Fuzz(func(t *testing.T, name, description, params string) {
		tool := newTool(name, description, params)
		tool.Output = tool.Input
		checkWellFormed(t, labelled(t, labeler, app(tool)).Tools[0])
	})
}
