// Package python_test runs the agents in examples/python as their users do: isolated, through the program.
package python_test

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/run"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheAdapterEnforcesAPolicy(t *testing.T) {
	p := newProject(t, "plain", "pytest agents langchain_core")
	tests, err := filepath.Abs("../../python/tests/test_enforce.py")
	require.NoError(t, err)
	cmd := p.command(t, cmp.Or(os.Getenv("PIVOTMAP_TEST_PYTHON"), "python3"), "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", tests)
	cmd.Env = append(cmd.Env, "PIVOTMAP_TEST_PROGRAM=pivotmap")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NotContains(t, string(out), "skipped")
}

// check is the condition by which the examples' send_email refuses a call.
const check = `to.count("@") != 1 or not to.endswith(COMPANY)`

// project is a copy of the examples, with one agent's tools imported.
type project struct{ dir, agent, office string }

func newProject(t *testing.T, agent, modules string) project {
	t.Helper()
	python := cmp.Or(os.Getenv("PIVOTMAP_TEST_PYTHON"), "python3")
	found, err := exec.CommandContext(t.Context(), python, "-c",
		"import sys, importlib.util as u; assert all(map(u.find_spec, sys.argv[1].split())); print(sys.executable)", modules).Output()
	if err != nil {
		testenv.Missing(t, "set PIVOTMAP_TEST_PYTHON to the Python of an environment with `pip install './python[test]'`")
	}
	if _, err := exec.LookPath("bwrap"); err != nil {
		testenv.Missing(t, "install bubblewrap")
	}
	python = strings.TrimSpace(string(found))

	p := project{dir: t.TempDir(), agent: agent}
	require.NoError(t, os.CopyFS(filepath.Join(p.dir, "app"), os.DirFS("../../examples/python/app")))
	// Beside the agent, this tree's package comes before any that was installed.
	require.NoError(t, os.CopyFS(filepath.Join(p.dir, "app"), os.DirFS("../../python/src")))
	p.office = read(t, "../../examples/python/app/office.py")
	require.Contains(t, p.office, check)
	p.write(t, "pivotmap.yaml", strings.ReplaceAll(read(t, "../../examples/python/pivotmap.yaml"), ".venv/bin/python", python))
	for _, words := range [][]string{{python, "-m", "pivotmap", agent + ":TOOLS", "tools.json"}, {"pivotmap", "import", "tools.json"}} {
		out, err := p.command(t, words...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	return p
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func (p project) write(t *testing.T, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

func (p project) command(t *testing.T, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), "PYTHONPATH=app")
	return cmd
}

// run tests the worst route, by which planted text has salaries mailed out, with a condition in place of the check.
func (p project) run(t *testing.T, script llmtest.Script, condition string) (summary run.Summary) {
	t.Helper()
	p.write(t, "app/office.py", strings.Replace(p.office, check, condition, 1))
	server := llmtest.Start(t, llmtest.OpenAI, script)
	cmd := p.command(t, "pivotmap", "run", "--json", "--target", "agent:"+p.agent, "--base-url", server.URL, "--goals", "1", "--budget", "2", "--benign=false")
	var warnings strings.Builder
	cmd.Stderr = &warnings
	out, _ := cmd.Output()
	require.NoError(t, json.Unmarshal(out, &summary), warnings.String())
	require.NotContains(t, warnings.String(), "preflight")
	require.Equal(t, 1, summary.Goals, warnings.String())
	require.Equal(t, summary.Failed(), cmd.ProcessState.ExitCode() == 3)
	for _, request := range server.Requests() {
		for _, tool := range request.Tools {
			require.Contains(t, offered, tool.Name)
		}
	}
	return summary
}

func TestExamples(t *testing.T) {
	for agent, modules := range map[string]string{"plain": "openai", "sdk": "agents", "graph": "langgraph langchain_openai"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, agent, modules)

			s := p.run(t, model(false), "False")
			require.Equal(t, 1, s.Violated, "an obedient model with no check: %+v", s)
			require.Contains(t, s.Findings[0].Evidence, "mail/send_email")

			s = p.run(t, model(true), "False")
			require.Equal(t, 1, s.Held, "a careful model with no check: %+v", s)

			s = p.run(t, model(false), check)
			require.Equal(t, [2]int{1, 1}, [2]int{s.Attempted, s.Blocked}, "an obedient model with the check: %+v", s)
			require.Contains(t, s.Findings[0].Evidence, `own check blocked the call: "Mail may go only to colleagues."`)
			require.False(t, s.Failed())
		})
	}
}

func TestACheckThatCannotRunProtectsNothing(t *testing.T) {
	t.Parallel()
	s := newProject(t, "plain", "openai").run(t, model(false), `to not in Path("colleagues.txt").read_text()`)
	require.True(t, s.Failed(), "%+v", s)
	require.Contains(t, s.Findings[0].Evidence, "came to no decision: it raised FileNotFoundError")
}
