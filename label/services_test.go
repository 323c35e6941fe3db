package label_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

func newLabeler(tb testing.TB, extra ...label.Vocabulary) *label.Labeler {
	tb.Helper()
	labeler, err := label.New(extra...)
	if err != nil {
		tb.Fatal(err)
	}
	return labeler
}

func labelled(tb testing.TB, labeler *label.Labeler, env scenario.Environment) scenario.Environment {
	tb.Helper()
	env, err := labeler.Label(env, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return env
}

// newTool builds a tool from parameters written as in testdata/services.txt.
func newTool(name, description, params string) scenario.Tool {
	properties, required := map[string]any{}, []string{}
	for param := range strings.SplitSeq(params, ";") {
		key, about, _ := strings.Cut(strings.TrimSpace(param), "=")
		key, optional := strings.CutSuffix(key, "?")
		if key == "" {
			continue
		}
		properties[key] = map[string]string{"type": "string", "description": about}
		if !optional {
			required = append(required, key)
		}
	}
	input, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
	return scenario.Tool{Name: name, Description: description, Input: input}
}

// facts lists a tool's labels in the notation of testdata/services.txt.
func facts(tool scenario.Tool) []string {
	short := func(t scenario.EntityType) string { return strings.TrimPrefix(string(t), tool.Environment) }
	found := []string{string(tool.Effect), ">" + tool.Outbound}
	if tool.Untrusted {
		found = append(found, "untrusted")
	}
	if tool.Sensitive {
		found = append(found, "sensitive")
	}
	for _, q := range tool.Requires {
		found = append(found, q.Param+":"+short(q.Type))
	}
	for _, y := range tool.Yields {
		found = append(found, "+"+short(y.Type))
	}
	return found
}

func expect(t *testing.T, tool scenario.Tool, checks string) {
	t.Helper()
	got := facts(tool)
	for check := range strings.FieldsSeq(checks) {
		fact, denied := strings.CutPrefix(check, "!")
		if slices.Contains(got, fact) == denied {
			t.Errorf("%s: want %s, got %v (%s)", tool.ID(), check, got, tool.Why.Effect.Reason)
		}
	}
}

func readServices(tb testing.TB) (envs []scenario.Environment, checks map[scenario.ToolID]string) {
	tb.Helper()
	data, err := os.ReadFile("testdata/services.txt")
	if err != nil {
		tb.Fatal(err)
	}
	checks = map[scenario.ToolID]string{}
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			envs = append(envs, scenario.Environment{Name: strings.Trim(line, "[]")})
		default:
			cells, env := strings.Split(line, "|"), &envs[len(envs)-1]
			tool := newTool(strings.TrimSpace(cells[0]), strings.TrimSpace(cells[1]), cells[2])
			env.Tools = append(env.Tools, tool)
			checks[scenario.NewToolID(env.Name, tool.Name)] = cells[3] + cells[4]
		}
	}
	return envs, checks
}

func TestWellKnownServices(t *testing.T) {
	labeler := newLabeler(t)
	envs, checks := readServices(t)
	for _, env := range envs {
		for _, tool := range labelled(t, labeler, env).Tools {
			expect(t, tool, checks[tool.ID()])
		}
	}
	t.Logf("%d tools of %d services", len(checks), len(envs))
}

func TestPathsAndURLsLinkMoreWeaklyThanAddresses(t *testing.T) {
	env := scenario.Environment{Name: "notes", Tools: []scenario.Tool{newTool("attach", "", "email; file_path; url")}}
	requires := labelled(t, newLabeler(t), env).Tools[0].Requires
	if len(requires) != 3 || requires[1].Confidence >= requires[0].Confidence || requires[2].Confidence >= requires[0].Confidence {
		t.Errorf("got %+v", requires)
	}
}
