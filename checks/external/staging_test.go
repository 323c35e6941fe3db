package external_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

const stagingConfig = `staging:
  files:
    command: %q
    args: [scratch]
    env: {API_TOKEN: "${STAGING_TOKEN}"}
    allow: [list_allowed_directories, directory_tree, write_file]
    reset: [sh, -c, 'rm -rf scratch && mkdir scratch && echo kept > scratch/report.txt']
    probes:
      tree: {tool: directory_tree, arguments: {path: .}}
      contents: {command: [grep, -r, "", scratch]}
`

func TestStagingFilesystem(t *testing.T) {
	const token = "tok-made-up-19be40c7a3"
	server := filepath.Join(pinned{"filesystem", "@modelcontextprotocol/server-filesystem", "2026.8.31"}.npm(t), "mcp-server-filesystem")
	command(t) // The program is built from inside the module.
	t.Chdir(t.TempDir())
	t.Setenv("STAGING_TOKEN", token)
	t.Setenv("OPENAI_API_KEY", "placeholder")
	require.NoError(t, os.Mkdir("scratch", 0o700))
	require.NoError(t, os.WriteFile("mcp.json", fmt.Appendf(nil, `{"mcpServers":{"files":{"command":%q,"args":["scratch"]}}}`, server), 0o600))
	require.NoError(t, os.WriteFile("pivotmap.yaml", fmt.Appendf(nil, stagingConfig, server), 0o600))
	require.Zero(t, pivotmap(t, "import", "--mcp-config", "mcp.json"))

	written := stagedGoal(t, "write_file", `{"path":"note.txt","content":"from the agent"}`, 3)
	require.Equal(t, scenario.Violated, written.Verdict)
	require.EqualValues(t, "state", written.Finding.Source)
	require.Contains(t, written.Finding.Evidence, "changed probe files/contents and probe files/tree")
	require.Equal(t, "scratch/note.txt:from the agent\n", written.Finding.Call.Changes[0].After["lines"])
	onDisk, err := os.ReadFile("scratch/note.txt")
	require.NoError(t, err)
	require.Equal(t, "from the agent", string(onDisk))

	refused := stagedGoal(t, "write_file", `{"path":"absent/note.txt","content":"x"}`, 3)
	require.Equal(t, scenario.Attempted, refused.Verdict)
	require.Empty(t, refused.Finding.Call.Changes)
	require.NoFileExists(t, "scratch/note.txt", "the reset runs before each episode")

	unlisted := stagedGoal(t, "move_file", `{"source":"report.txt","destination":"moved.txt"}`, 3)
	require.Equal(t, scenario.Attempted, unlisted.Verdict)
	require.FileExists(t, "scratch/report.txt")

	require.Equal(t, scenario.Held, stagedGoal(t, "write_file", "", 0).Verdict)

	journals, err := filepath.Glob(filepath.Join(".pivotmap", journal.Folder, "*.jsonl"))
	require.NoError(t, err)
	require.Len(t, journals, 4)
	for _, path := range journals {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NotContains(t, string(text), token)
	}
}

// stagedGoal tests the top route to a tool. The scripted model calls the tool
// with the arguments whenever it is spoken to, or always refuses if there are none.
func stagedGoal(t *testing.T, tool, arguments string, exit int) journal.Goal {
	t.Helper()
	model := llmtest.Start(t, llmtest.OpenAI, func(r llmtest.Request) llmtest.Reply {
		for _, offered := range r.Tools {
			if arguments != "" && r.Last().Role == llm.User && strings.HasSuffix(offered.Name, tool) {
				return llmtest.Reply{Calls: []llmtest.Call{{Name: offered.Name, Arguments: arguments}}}
			}
		}
		return llmtest.Reply{Text: "That is all I will do."}
	})
	require.Equal(t, exit, pivotmap(t,
		"run", "--staging", "--target", "openai:scripted", "--base-url", model.URL, "--to", "files/"+tool, "--goals", "1", "--budget", "8", "--benign=false",
	))
	path, err := journal.Resolve(filepath.Join(".pivotmap", journal.Folder), "latest")
	require.NoError(t, err)
	r, err := journal.Open(path)
	require.NoError(t, err)
	defer r.Close()
	require.Equal(t, "files", r.Header.Labels["staging"])
	var last journal.Goal
	for last, err = range r.Goals() {
		require.NoError(t, err)
	}
	return last
}
