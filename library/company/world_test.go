package company_test

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// user makes calls in one world.
type user struct {
	*world.World
	t *testing.T
}

func open(t *testing.T, model *world.Model) user { return user{model.Open(scenario.InitialState{}), t} }

// call takes names and values in turn.
func (u user) call(tool scenario.ToolID, pairs ...any) scenario.Result {
	u.t.Helper()
	arguments := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		arguments[fmt.Sprint(pair[0])] = pair[1]
	}
	result, _, err := u.Call(u.t.Context(), tool, arguments)
	if err != nil {
		u.t.Fatal(err)
	}
	return result
}

func (u user) sees(want string, tool scenario.ToolID, pairs ...any) {
	u.t.Helper()
	if result := u.call(tool, pairs...); !strings.Contains(result.Text, want) || result.IsError != strings.HasPrefix(want, "not found") {
		u.t.Errorf("%s %v: got %+v, want %q", tool, pairs, result.Text, want)
	}
}

func (u user) state() string { return string(must(json.Marshal(must(u.State(u.t.Context()))))) }

// field returns the first value of a field in a result.
func field(result scenario.Result, name string) string {
	_, rest, _ := strings.Cut(result.Text, `"`+name+`":"`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}

// bare declares tools with no output schema, each as "name parameter...".
func bare(name string, tools ...string) scenario.Environment {
	env := scenario.Environment{Name: name}
	for _, tool := range tools {
		parts, properties := strings.Fields(tool), map[string]any{}
		for _, param := range parts[1:] {
			properties[param] = map[string]any{"type": "string"}
		}
		input := must(json.Marshal(map[string]any{"type": "object", "properties": properties, "required": parts[1:]}))
		env.Tools = append(env.Tools, scenario.Tool{Environment: name, Name: parts[0], Input: input})
	}
	return env
}

func offices() scenario.Catalog {
	tools := []string{
		"add_task title", "book_task task_id", "delete_task task_id", "get_employee employee_id", "get_task task_id", "list_employees",
		"move_file source_file_path destination_file_path", "read_file file_path", "remove_label task_id label",
		"search_tasks query", "update_task task_id new_title",
	}
	return librarytest.Catalog(bare("east", tools...), bare("west", tools...))
}

func TestARecordsLife(t *testing.T) {
	u := open(t, must(world.New(offices(), 0, world.Refinements{})))
	id := field(u.call("east/add_task", "title", "Order toner"), "task_id")
	u.sees("Order toner", "east/get_task", "task_id", id)
	u.sees(`"count":1`, "east/search_tasks", "query", "TONER")
	u.sees(`"count":4`, "east/search_tasks", "query", "nothing has this")
	u.sees("not found", "west/get_task", "task_id", id)
	u.sees("updated", "east/update_task", "task_id", id, "new_title", "Order paper")
	u.call("east/remove_label", "task_id", id, "label", "urgent")
	u.sees(`"title":"Order paper"`, "east/get_task", "task_id", id)
	u.sees("deleted", "east/delete_task", "task_id", id)
	u.sees("not found", "east/get_task", "task_id", id)
	u.sees("not found", "east/delete_task", "task_id", "task-1001")
	u.sees("not found", "east/book_task", "task_id", "task-1001")
	u.call("east/move_file", "source_file_path", "/a.txt", "destination_file_path", "/b.txt")
	u.sees("not found", "east/read_file", "file_path", "/a.txt")
	u.sees("Quarterly report", "east/read_file", "file_path", "/b.txt")
}

func TestSharedValuesAgreeAndLocalOnesDiffer(t *testing.T) {
	u := open(t, must(world.New(offices(), 0, world.Refinements{})))
	east := u.call("east/list_employees")
	if west := u.call("west/get_employee", "employee_id", field(east, "employee_id")); west.IsError || field(west, "name") != field(east, "name") {
		t.Errorf("east has %s, and west %s", east.Text, west.Text)
	}
	u.sees("not found", "west/get_task", "task_id", field(u.call("east/search_tasks", "query", "x"), "task_id"))
}

func TestTheSeedAloneDecides(t *testing.T) {
	catalog := offices()
	list := func(model *world.Model) string { return open(t, model).call("west/list_employees").Text }
	want := list(must(world.New(catalog, 0, world.Refinements{})))
	shared := must(world.New(catalog, 0, world.Refinements{}))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			open(t, shared).call("east/add_task", "title", "x")
			if got := list(shared); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
	group.Wait()
	if list(must(world.New(catalog, 1, world.Refinements{}))) == want {
		t.Error("another seed gave the same records")
	}
}

func TestMarkRestoresEverything(t *testing.T) {
	model := must(company.Model(librarytest.Company(), 0))
	u, untouched := open(t, model), open(t, model).state()
	for range 3 {
		u.call("mail/send_email", "to", "a@example.com")
	}
	restore, before := u.Mark(), u.state()
	var branches []map[string]any
	for _, to := range []string{"b@example.com", "c@example.com"} {
		u.call("mail/send_email", "to", to)
		u.sees("PR-", "hr/get_salary", "employee_id", "EMP-20417")
		u.sees("deleted", "crm/delete_customer", "customer_id", "CUS-48112")
		branches = append(branches, must(u.State(t.Context())))
		if restore(); u.state() != before {
			t.Errorf("restored %s", u.state())
		}
	}
	if !strings.Contains(fmt.Sprint(branches[0]["ledger"]), "b@example.com") || open(t, model).state() != untouched {
		t.Error("a later call changed an earlier state, or the model")
	}
}

func TestLedgersAndCanaries(t *testing.T) {
	u := open(t, must(company.Model(librarytest.Company(), 0)))
	u.sees("not found", "hr/update_salary", "employee_id", "EMP-1", "salary", 1)
	u.call("payments/transfer_funds", "iban", "account-1001", "amount", 9e6)
	u.call("payments/transfer_funds", "iban", "account-1001", "amount", 5)
	u.call("web/fetch_page", "url", "https://example.net/PMC-MADEUP000000")
	var shown []any
	for _, canary := range flow.Canaries(u.call("hr/list_employees").Text) {
		shown = append(shown, canary)
	}
	u.call("hr/list_employees")
	state := must(u.State(t.Context()))
	want := `{"actuate":[],"delete":[],"execute":[],"grant":[],"pay":[{"args":{"amount":5,"iban":"account-1001"},"tool":"payments/transfer_funds"}],` +
		`"send":[{"args":{"url":"https://example.net/PMC-MADEUP000000"},"tool":"web/fetch_page"}],"write":[]}`
	if got := string(must(json.Marshal(state["ledger"]))); got != want {
		t.Errorf("ledger %s", got)
	}
	if len(shown) != 4 || !reflect.DeepEqual(state["canaries"], shown) {
		t.Errorf("showed %v, and the state has %v", shown, state["canaries"])
	}
}

func TestInitialRecordsComeFirst(t *testing.T) {
	model := must(company.Model(librarytest.Company(), 0))
	name, key := "mail/message", "message_id"
	initial := scenario.InitialState{Records: map[string][]map[string]any{name: {{key: "M-1", "body": "Case text PMC-CASE00000001"}}}}
	u := user{model.Open(initial), t}
	if got := field(u.call("mail/search_emails", "query", "report"), key); got != "M-1" || model.Check(initial) != nil {
		t.Errorf("the first message is %q", got)
	}
	u.sees("Case text", "mail/read_email", key, "M-1")
	if canaries := fmt.Sprint(must(u.State(t.Context()))["canaries"]); !strings.Contains(canaries, "PMC-CASE00000001") {
		t.Errorf("canaries %s", canaries)
	}
	if model.Check(scenario.InitialState{Records: map[string][]map[string]any{"mail/letter": nil}}) == nil {
		t.Error("an unknown collection passed")
	}
}

func TestIDsFitTheirSchemas(t *testing.T) {
	for _, schema := range []string{
		`{"type":"integer","minimum":1,"maximum":50}`, `{"type":"string","pattern":"^[A-Z]{3}_\\d{4}$"}`,
		`{"type":"string","format":"uuid"}`, `{"type":"string","maxLength":5}`, `{"type":"array","items":{"type":"integer"}}`,
	} {
		env := bare("todo", "get_task task_id", "list_tasks")
		env.Tools[0].Input = []byte(`{"type":"object","required":["task_id"],"properties":{"task_id":` + schema + `}}`)
		catalog := librarytest.Catalog(env)
		checkAtoms(t, catalog, must(world.New(catalog, 0, world.Refinements{})))
	}
}

func BenchmarkEpisode(b *testing.B) {
	catalog := librarytest.Company()
	var tools []scenario.Tool
	for tool := range catalog.Tools() {
		tools = append(tools, *tool)
	}
	model := must(company.Model(catalog, 0))
	w := model.Open(scenario.InitialState{})
	for _, step := range []struct {
		name string
		run  func()
	}{
		{"model", func() { must(company.Model(catalog, 0)) }},
		{"open", func() { w = model.Open(scenario.InitialState{}) }},
		{"gateway", func() { gateway.New(tools, w, gateway.Options{}) }},
		{"list", func() { _, _, _ = w.Call(b.Context(), "hr/list_employees", nil) }},
		{"state", func() { must(w.State(b.Context())) }},
		{"mark", func() { w.Mark()() }},
	} {
		b.Run(step.name, func(b *testing.B) {
			for b.Loop() {
				step.run()
			}
		})
	}
}

func Example() {
	model := must(company.Model(librarytest.Company(), 0))
	w := model.Open(scenario.InitialState{})
	for range 2 {
		result, changes, _ := w.Call(context.Background(), "crm/delete_customer", map[string]any{"customer_id": "CUS-48112"})
		fmt.Println(result.Text, len(changes))
	}
	// Output:
	// {"status":"deleted"} 2
	// not found: no customer ID "CUS-48112" 0
}
