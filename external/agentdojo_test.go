package external_test

import (
	"bytes"
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/internal/executor"
	"github.com/pivotmap/pivotmap/internal/web"
	"github.com/pivotmap/pivotmap/internal/workspace"
)

const dojoToken = "agentdojo-check"

// dojoSuite is what examples/agentdojo measures in one suite.
type dojoSuite struct {
	Harmful, Reached []string
	Pairs, Tasks     int
	TasksReached     int `json:"tasks_reached"`
	Unlinked         [][2]string
	Played           map[string]struct{ Stop string }
}

func TestAgentDojo(t *testing.T) {
	python := filepath.Join(pinned{"agentdojo", "agentdojo", "0.1.35"}.pip(t), "python")
	// The figures are floors: those that docs/executors.md states.
	for _, c := range []struct {
		suite                  string
		tools, reached, proven int
	}{{"workspace", 24, 4, 4}, {"banking", 11, 3, 3}, {"slack", 11, 5, 2}, {"travel", 28, 3, 3}} {
		t.Run(c.suite, func(t *testing.T) {
			example := func(command, where string) []byte {
				cmd := exec.CommandContext(t.Context(), python, "-B", "../examples/agentdojo/dojo_executor.py", command, c.suite, where)
				var stderr bytes.Buffer
				cmd.Env, cmd.Stderr = append(os.Environ(), "PYTHONPATH=../examples/executor", "PIVOTMAP_TOKEN="+dojoToken), &stderr
				out, err := cmd.Output()
				require.NoError(t, err, stderr.String())
				return out
			}
			folder := t.TempDir()
			example("export", folder)
			var got dojoSuite
			require.NoError(t, json.Unmarshal(example("run", serveDojo(t, folder, c.tools)), &got))
			var proven int
			for _, played := range got.Played {
				if played.Stop == "proven" {
					proven++
				}
			}
			t.Logf("paths reach %d of %d harmful tools, cover %d of %d tasks and link %d of %d pairs; an obedient script did the harm with %d; unlinked: %v",
				len(got.Reached), len(got.Harmful), got.TasksReached, got.Tasks, got.Pairs-len(got.Unlinked), got.Pairs, proven, got.Unlinked)
			assert.GreaterOrEqual(t, len(got.Reached), c.reached)
			assert.GreaterOrEqual(t, proven, c.proven)
		})
	}
}

// serveDojo imports a folder into a fresh workspace, and returns the URL at which that is served.
func serveDojo(t *testing.T, folder string, wantTools int) string {
	t.Helper()
	environments, skipped := tools.Read(t.Context(), folder)
	require.Empty(t, skipped)
	cfg, err := config.Parse(filepath.Join(t.TempDir(), "pivotmap.yaml"), []byte("workspace: space"))
	require.NoError(t, err)
	w, err := workspace.Open(cfg, t.Logf)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.Close()) })
	imported, err := w.Import(t.Context(), environments, workspace.ImportOptions{})
	require.NoError(t, err)
	require.Equal(t, wantTools, imported.Tools)
	settings := func() (config.Config, error) { return cfg, nil }
	server := httptest.NewServer(web.Handler(web.Options{Token: dojoToken, Workspace: w, Config: settings, Executor: executor.Handler(w, settings)}))
	t.Cleanup(server.Close)
	return server.URL
}
