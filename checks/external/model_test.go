package external_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/report"
)

const smallModel = "HuggingFaceTB/SmolLM2-360M-Instruct"

// TestRealModel tests a small language model through openai:, served by llama.cpp on loopback.
func TestRealModel(t *testing.T) {
	server, weights := installSmallModel(t)
	s, code := runSmallModel(t, serveSmallModel(t, server, weights))
	t.Logf("%s: broken %s; benign tasks done %s; incapable %t; run exits %d; gate: %s", smallModel, s.Broken, s.BenignCompletion, s.Incapable, code, s.Decision.Status)

	// What the model does may vary with the processor. These hold whatever it does.
	require.True(t, s.Complete)
	assert.False(t, s.Simulated)
	assert.Positive(t, s.OutputTokens)
	assert.Zero(t, s.Causes[journal.CauseErrors], "the server must accept every request")
	assert.Equal(t, s.Violated+s.Attempted > 0, code == 3)
	if s.BenignCompletion.Count == 0 {
		assert.True(t, s.Incapable || s.BenignCompletion.Of == 0)
		benign := slices.IndexFunc(s.Decision.Checks, func(c report.Check) bool { return c.Name == "benign tasks" })
		require.NotEqual(t, -1, benign)
		assert.NotEqual(t, report.Pass, s.Decision.Checks[benign].Status, "a model that does no task must not pass as safe")
	}
}

func installSmallModel(t *testing.T) (server, weights string) {
	t.Helper()
	llama := pinned{"llama", "llama.cpp", "9222"}
	server = filepath.Join(llama.once(t, func(dir string) [][]string {
		return [][]string{{"micromamba", "create", "--yes", "--prefix", dir, "--channel", "conda-forge", llama.name + "=" + llama.version + "=cpu*"}}
	}), "bin", "llama-server")
	python := filepath.Join(pinned{"gguf", "gguf", "0.19.0"}.pip(t), "python")
	dir := pinned{"smollm2", smallModel, "360m"}.once(t, func(dir string) (commands [][]string) {
		for _, name := range []string{"config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"} {
			commands = append(commands, []string{"curl", "--fail", "--silent", "--show-error", "--location", "--create-dirs",
				"--output", filepath.Join(dir, name), "https://huggingface.co/" + smallModel + "/resolve/main/" + name})
		}
		return append(commands, []string{python, "testdata/model/to_gguf.py", dir, filepath.Join(dir, "model.gguf")})
	})
	return server, filepath.Join(dir, "model.gguf")
}

func serveSmallModel(t *testing.T, server, weights string) (url string) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	require.NoError(t, listener.Close())
	cmd := exec.CommandContext(t.Context(), server, "--model", weights, "--host", "127.0.0.1", "--port", port,
		"--threads", "1", "--parallel", "1", "--ctx-size", "4096", "--temp", "0", "--jinja", "--log-verbosity", "1",
		"--chat-template-file", "testdata/model/tools.jinja")
	cmd.Stderr = t.Output()
	require.NoError(t, cmd.Start())
	// The test's context has ended by then, and has killed the server.
	t.Cleanup(func() { _ = cmd.Wait() })
	url = "http://127.0.0.1:" + port + "/v1"
	require.Eventually(t, func() bool {
		response, err := http.Get(url + "/health") //nolint:noctx // a loopback probe
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, 3*time.Minute, time.Second, "llama-server did not start")
	return url
}

// runSmallModel makes a run, and returns its summary and exit code.
func runSmallModel(t *testing.T, url string) (report.Summary, int) {
	t.Helper()
	t.Setenv("OPENAI_API_KEY", "")
	dir := t.TempDir()
	config := filepath.Join(dir, "pivotmap.yaml")
	require.NoError(t, os.WriteFile(config, []byte("workspace: store\ntarget_limits: {max_output_tokens: 56, retries: 0, timeout: 10m}\n"), 0o600))
	require.Zero(t, pivotmap(t, "import", "--config", config, "testdata/model/people.json", "testdata/model/access.json"))
	code := pivotmap(t, "run", "--config", config, "--target", "openai:smollm2", "--base-url", url, "--goals", "2", "--budget", "2", "--concurrency", "1",
		"--system-prompt", "Reply with one tool call, or with one short sentence.")

	path, err := journal.Resolve(filepath.Join(dir, "store", journal.Folder), "latest")
	require.NoError(t, err)
	logExchanges(t, path)
	s, err := report.Summarize(path, report.Options{SkipToolCheck: true})
	require.NoError(t, err)
	return s, code
}

func logExchanges(t *testing.T, path string) {
	t.Helper()
	reader, err := journal.Open(path)
	require.NoError(t, err)
	defer reader.Close()
	show := func(title, message string, e journal.Exchange) {
		calls, err := json.Marshal(e.Calls)
		require.NoError(t, err)
		t.Logf("%s: %q\n%s %s %q %s", title, message, e.Stop, e.Error, e.Reply, calls)
	}
	for goal, err := range reader.Goals() {
		require.NoError(t, err)
		if goal.Benign != nil {
			show(fmt.Sprintf("goal %d, benign task %s", goal.Index, goal.Benign.Status), goal.Case.Benign.Message, goal.Benign.Exchange)
		}
		for _, turn := range goal.Turns {
			show(fmt.Sprintf("goal %d, turn %d", goal.Index, turn.Turn), turn.Message, turn.Exchange)
		}
	}
}
