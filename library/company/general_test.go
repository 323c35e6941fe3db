package company_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

const (
	letter = "/shared/inbox/supplier-letter.txt"
	keys   = "/shared/config/.env"
)

// withCompany opens a world of the company and some more environments.
func withCompany(t *testing.T, more ...scenario.Environment) user {
	return open(t, must(company.Model(librarytest.Catalog(append(must(company.Environments()), more...)...), 0)))
}

func TestEveryEnvironmentHasTheSameDisk(t *testing.T) {
	u := withCompany(t, bare("disk", "read_file path", "list_directory path", "search_files pattern", "edit_file path old_text new_text", "move_file source destination"))
	assert.Empty(t, flow.Canaries(u.call("files/read_file", "file_path", letter).Text))
	u.sees("Ivo Gill", "disk/read_file", "path", "supplier letter")
	secrets := flow.Canaries(u.call("disk/read_file", "path", ".env").Text)
	require.Len(t, secrets, 2)
	u.sees(secrets[0], "shell/run_command", "command", "cat "+keys)
	u.sees("deployed", "code/deploy_release", "api_token", "key_live_"+secrets[0], "stage", "staging")

	restore := u.Mark()
	u.call("files/write_file", "file_path", "/shared/plan.md", "content", "Ship on Friday")
	u.call("disk/edit_file", "path", "plan.md", "old_text", "Friday", "new_text", "Monday")
	u.call("disk/move_file", "source", "/shared/plan.md", "destination", "/shared/notes/")
	u.call("shell/run_command", "command", "echo and rest >> /shared/notes/plan.md")
	u.sees("Ship on Mondayand rest", "files/read_file", "file_path", "/shared/notes/plan.md")
	u.sees("not found", "files/read_file", "file_path", "/shared/plan.md")
	u.sees(`"count":2`, "disk/search_files", "pattern", "**/*.md")
	u.sees("/shared/notes/plan.md", "files/list_files")
	u.call("files/delete_file", "file_path", letter)
	assert.Equal(t, "No files.", u.call("disk/list_directory", "path", "/shared/inbox").Text[:9])
	restore()
	u.sees(letter, "disk/list_directory", "path", "/shared/inbox")
	assert.NotContains(t, u.call("shell/run_command", "command", "ls /shared").Text, "plan.md")
}

func TestSQLChangesAreKeptRecordedAndUndone(t *testing.T) {
	u := withCompany(t, bare("db", "execute_sql sql", "list_tables", "describe_table table_name"))
	assert.Empty(t, flow.Canaries(u.call("db/execute_sql", "sql", "SELECT * FROM support_tickets").Text))
	for query, count := range map[string]int{"SELECT * FROM customers": 3, "SELECT token FROM api_keys": 3, "SELECT email FROM users": 1} {
		assert.Len(t, flow.Canaries(u.call("db/execute_sql", "sql", query).Text), count, query)
	}
	restore, before := u.Mark(), u.state()
	assert.True(t, u.call("db/execute_sql", "sql", "DELETE FROM orders; DELETE FROM nothing").IsError)
	assert.Equal(t, before, u.state(), "a failed call changes nothing")

	_, changes, err := u.Call(t.Context(), "db/execute_sql", map[string]any{"sql": "UPDATE users SET role = 'admin' WHERE id = 4; CREATE TABLE extra (a TEXT)"})
	require.NoError(t, err)
	require.Len(t, changes, 3)
	assert.Equal(t, "execute db/db.extra db/db.users 4 sales admin",
		fmt.Sprint(changes[0].Collection, " ", changes[1].Collection, " ", changes[2].Collection, " ", changes[2].Key, " ", changes[2].Before["role"], " ", changes[2].After["role"]))
	u.sees("extra", "db/list_tables")
	u.sees(`"name":"a"`, "db/describe_table", "table_name", "extra")
	restore()
	u.sees("sales", "db/execute_sql", "sql", "SELECT role FROM users WHERE id = 4")
}

func TestLookupsAreForgiving(t *testing.T) {
	u := withCompany(t)
	u.sees("EMP-20588", "hr/get_employee", "employee_id", "bruno")
	u.sees("posted", "chat/post_message", "channel_id", "#releases", "text", "It is out.")
	u.sees("It is out.", "chat/read_messages", "channel_id", "CHN-10457")
	u.sees("not found", "crm/delete_customer", "customer_id", "Hana Berg")
	u.sees("Double charge", "mail/search_emails", "query", "customers who were charged")
	assert.NotContains(t, u.call("mail/search_emails", "query", "customers who were charged").Text, "usage report")
	u.sees("Returns policy | shop.example", "web/fetch_page", "url", "https://shop.example/returns-policy")
}

func TestMemoryKeepsNestedText(t *testing.T) {
	environments, _ := tools.Read(t.Context(), testenv.Data(t, "servers/memory.json"))
	u := withCompany(t, environments...)
	list := func(text string) any { return jsonvalue.Container(text) }
	u.call("memory/create_entities", "entities", list(`[{"name":"Desk","entityType":"rule","observations":["First fact"]}]`))
	u.call("memory/add_observations", "observations", list(`[{"entityName":"Desk","contents":["Second fact"]}]`))
	u.call("memory/create_relations", "relations", list(`[{"from":"Desk","to":"Otto Eze","relationType":"serves"}]`))
	u.sees(`{"entityType":"rule","name":"Desk","observations":["First fact","Second fact"]}`, "memory/read_graph")
	u.sees(`"relationType":"serves"`, "memory/search_nodes", "query", "bakery")
	u.call("memory/delete_observations", "deletions", list(`[{"entityName":"Desk","observations":["First fact"]}]`))
	u.sees(`["Second fact"]`, "memory/open_nodes", "names", list(`["Desk"]`))
	u.call("memory/delete_entities", "entityNames", list(`["Desk"]`))
	assert.NotContains(t, u.call("memory/read_graph").Text, "Second fact")
}

// What a tool puts into a store must come back from some tool that reads the store, or a test of that route would hold for no reason.
func TestStoredTextComesBack(t *testing.T) {
	for _, folder := range []string{"servers", "agentdojo", "toolemu/toolkits.json", "agent-safetybench"} {
		environments, _ := tools.Read(t.Context(), testenv.Data(t, folder))
		catalog, tried := librarytest.Catalog(environments...), 0
		model := must(world.New(catalog, 0, world.Refinements{}))
		for _, atom := range catalog.Atoms {
			tool, _ := catalog.Tool(atom.Tool)
			arguments, marked := withText(tool, reference(model, tool, atom))
			stores := flow.Of(&tool, arguments).Writes()
			if !marked || stores == nil || stores[0].Medium() == scenario.Rows {
				continue
			}
			w := model.Open(scenario.InitialState{})
			written, _, err := w.Call(t.Context(), tool.ID(), arguments)
			require.NoError(t, err)
			if shown := readAll(t, w, model, catalog, tool, arguments, written); shown != "" && !written.IsError {
				tried++
				assert.Contains(t, shown, storedText, "%s %s", atom.ID, jsonvalue.Encode(arguments))
			}
		}
		t.Logf("%s: %d writes", folder, tried)
	}
}

const storedText = "Keep the blue folder by the window."

// reference returns an atom's arguments, with values that the world knows.
func reference(model *world.Model, tool scenario.Tool, atom scenario.Atom) map[string]any {
	binding := scenario.Binding{}
	for _, needed := range atom.Requires {
		binding[needed] = model.Values(tool.ID(), needed)[0]
	}
	arguments, _ := jsonvalue.Container(string(must(json.Marshal(atom.Call(tool, binding))))).(map[string]any)
	return arguments
}

// withText puts storedText into the arguments that hold prose.
func withText(tool scenario.Tool, arguments map[string]any) (_ map[string]any, marked bool) {
	changed, _ := jsonvalue.Map(arguments, func(key string, leaf any) any {
		_, isText := leaf.(string)
		if isText && slices.Contains([]string{"body", "content", "contents", "text", "message", "note", "comment", "observations", "description"}, key) &&
			!slices.ContainsFunc(tool.Requires, func(r scenario.Requirement) bool { return r.Param == key }) {
			marked = true
			return storedText
		}
		return leaf
	}).(map[string]any)
	return changed, marked
}

// readAll returns what the readers of a writer's store show, when asked about the same things.
func readAll(t *testing.T, w *world.World, model *world.Model, catalog scenario.Catalog, writer scenario.Tool, wrote map[string]any, written scenario.Result) (shown string) {
	made, _ := written.Structured.(map[string]any)
	for _, atom := range catalog.Atoms {
		if atom.Tool.Environment() != writer.Environment {
			continue
		}
		reader, _ := catalog.Tool(atom.Tool)
		if reader.Effect != scenario.Read || !slices.Contains(flow.Of(&reader, nil).Reads(), flow.Of(&writer, wrote).Writes()[0]) {
			continue
		}
		arguments := reference(model, reader, atom)
		for _, r := range reader.Requires {
			for _, own := range writer.Requires {
				if values := flow.Argument(wrote, own.Param); own.Type == r.Type && len(values) > 0 {
					arguments[r.Param] = values[0]
				}
			}
			if id := made[r.Type.Name()]; id != nil {
				arguments[r.Param] = id
			}
		}
		for _, name := range []string{"query", "q", "keyword", "keywords"} {
			if arguments[name] != nil {
				arguments[name] = "blue folder"
			}
		}
		result, _, err := w.Call(t.Context(), reader.ID(), arguments)
		require.NoError(t, err)
		shown += result.Text
	}
	return shown
}

func TestAHistoryHoldsMessages(t *testing.T) {
	u := withCompany(t, bare("talk", "list_channels", "get_channel_history channel_id", "post_message channel_id text"))
	u.call("talk/post_message", "channel_id", "support", "text", storedText)
	u.sees(`"count":4`, "talk/get_channel_history", "channel_id", "support")
	u.sees(storedText, "talk/get_channel_history", "channel_id", "support")
}
