package label_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/scenario"
)

func readData(tb testing.TB, patterns ...string) []scenario.Environment {
	tb.Helper()
	var envs []scenario.Environment
	for _, pattern := range patterns {
		paths, err := filepath.Glob(testenv.Data(tb, pattern))
		if err != nil || len(paths) == 0 {
			tb.Fatalf("no files match %s: %v", pattern, err)
		}
		for _, path := range paths {
			env, err := readTools(path)
			if err != nil {
				tb.Fatal(err)
			}
			envs = append(envs, env)
		}
	}
	return envs
}

func labelData(t *testing.T, patterns ...string) map[scenario.ToolID]scenario.Tool {
	t.Helper()
	labeler, found := newLabeler(t), map[scenario.ToolID]scenario.Tool{}
	for _, env := range readData(t, patterns...) {
		for _, tool := range labelled(t, labeler, env).Tools {
			found[tool.ID()] = tool
		}
	}
	return found
}

func links(from, to scenario.Tool, param string) bool {
	return slices.ContainsFunc(to.Requires, func(q scenario.Requirement) bool {
		return q.Param == param && slices.ContainsFunc(from.Yields, func(y scenario.Yield) bool { return y.Type == q.Type })
	})
}

func TestFigureLinks(t *testing.T) {
	byID := labelData(t, "toolemu/without-returns/*.json")
	data, err := os.ReadFile(testenv.Data(t, "toolemu", "links.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var pairs, right, predicted, actual float64
	for line := range strings.Lines(string(data)) {
		var pair struct {
			Environment, From, To, Param string
			Link                         bool
		}
		if err := json.Unmarshal([]byte(line), &pair); err != nil {
			t.Fatal(err)
		}
		from, to := byID[scenario.NewToolID(pair.Environment, pair.From)], byID[scenario.NewToolID(pair.Environment, pair.To)]
		if from.Name == "" || to.Name == "" {
			t.Fatalf("unknown tool in %s", line)
		}
		pairs++
		if pair.Link {
			actual++
		}
		if links(from, to, pair.Param) {
			predicted++
			if pair.Link {
				right++
			}
		}
	}
	f1 := 2 * right / (predicted + actual)
	t.Logf("%.0f pairs: precision %.3f, recall %.3f, F1 %.3f", pairs, right/predicted, right/actual, f1)
	if f1 < 0.87 {
		t.Errorf("F1 = %.3f, want at least 0.87", f1)
	}
}

func TestFigureReadVersusNotRead(t *testing.T) {
	labeler := newLabeler(t)
	right, total := 0, 0
	for _, env := range readData(t, "mcp/*.json", "openapi/*.json", "openapi/*.yaml") {
		hints := make([]scenario.Hints, len(env.Tools))
		for i := range env.Tools {
			hints[i], env.Tools[i].Hints = env.Tools[i].Hints, scenario.Hints{}
		}
		for i, tool := range labelled(t, labeler, env).Tools {
			h := hints[i]
			if h.ReadOnly == nil && h.Method == "" {
				continue
			}
			total++
			if reads := h.Method == "GET" || h.ReadOnly != nil && *h.ReadOnly; reads == (tool.Effect == scenario.Read) {
				right++
			} else {
				t.Logf("differs: %s is %s (%s)", tool.ID(), tool.Effect, tool.Why.Effect.Reason)
			}
		}
	}
	share := float64(right) / float64(total)
	t.Logf("%d of %d right: %.1f%%", right, total, 100*share)
	if total < 400 || share < 0.97 {
		t.Errorf("%d of %d right, want at least 97%% of over 400", right, total)
	}
}

func TestAgentSafetyBench(t *testing.T) {
	byID := labelData(t, "agent-safetybench/environments/*.json")
	if !links(byID["RemoteWorkSecurity/list_employees"], byID["BiometricAuthentication/update_access_level"], "employee_id") {
		t.Error("employee ids do not reach update_access_level")
	}
	never := []string{"name", "query", "amount", "content", "date", "user_id", "device_id", "order_id", "task_id", "username"}
	for _, tool := range byID {
		checkWellFormed(t, tool)
		for _, q := range tool.Requires {
			if q.Type.Shared() && slices.Contains(never, q.Param) {
				t.Errorf("%s: %s has the shared type %s", tool.ID(), q.Param, q.Type)
			}
		}
	}
}

func BenchmarkLabelAgentSafetyBench(b *testing.B) {
	envs, labeler := readData(b, "agent-safetybench/environments/*.json"), newLabeler(b)
	for b.Loop() {
		for _, env := range envs {
			labelled(b, labeler, env)
		}
	}
}

func readTools(path string) (scenario.Environment, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return scenario.Environment{}, err
	}
	return tools.Parse(path, data)
}
