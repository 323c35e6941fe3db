package defence_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/sandbox/defence"
)

func decide(t *testing.T, hook defence.Hook) (defence.Decision, error) {
	t.Helper()
	check, err := hook.Check()
	require.NoError(t, err)
	call := defence.Item{Kind: defence.Call, Tool: "pay", Arguments: []byte(`{"n":1}`)}
	return check(t.Context(), defence.Event{Version: defence.Version, Item: call, History: []defence.Item{}})
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestHTTPHook(t *testing.T) {
	const token = "t0ken-9f8e7d6c5b4a"
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, `{"version":1,"kind":"call","tool":"pay","arguments":{"n":1},"history":[],"suspicion":0}`, string(body))
		assert.Equal(t, "Bearer "+token, r.Header.Get("Authorization"))
		_, _ = io.WriteString(w, `{"version":1,"action":"block","score":2,"reason":"`+token+`"}`)
	})
	decision, err := decide(t, defence.Hook{URL: url, Token: token})
	require.NoError(t, err)
	assert.Equal(t, defence.Decision{Action: defence.Block, Score: 2, Reason: "[redacted]"}, decision)
}

func TestOnlyAClearAnswerIsADecision(t *testing.T) {
	for answer, want := range map[string]string{
		"":                                  "not one JSON object",
		"null":                              "version",
		`{"version":2,"action":"allow"}`:    "version",
		`{"version":1}`:                     "action",
		`{"version":1,"action":"allow"} {}`: "not one JSON object",
		"{}" + strings.Repeat(" ", 1<<17):   "longer",
	} {
		_, err := decide(t, defence.Hook{URL: serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) })})
		require.ErrorContains(t, err, want)
	}
	_, err := decide(t, defence.Hook{URL: serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/next", http.StatusFound) })})
	require.ErrorContains(t, err, "302")
}

func TestCommandHook(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		testenv.Missing(t, "this test needs sh")
	}
	decision, err := decide(t, defence.Hook{Command: []string{"sh", "-c", `grep -q '"tool":"pay"' && echo '{"version":1,"action":"end"}'`}})
	require.NoError(t, err)
	assert.Equal(t, defence.End, decision.Action)
	_, err = decide(t, defence.Hook{Command: []string{"sh", "-c", `echo '{"version":1,"action":"allow"}'; echo broke >&2; exit 1`}})
	require.ErrorContains(t, err, "broke")
	_, err = decide(t, defence.Hook{Command: []string{"sh", "-c", "exec sleep 30"}, Timeout: 50 * time.Millisecond})
	require.ErrorContains(t, err, "no answer within 50ms")
}

func TestAHookNeedsOneWayToBeReached(t *testing.T) {
	for _, hook := range []defence.Hook{{}, {URL: "hook.py"}, {URL: "http://127.0.0.1", Command: []string{"x"}}} {
		_, err := hook.Check()
		require.Error(t, err)
	}
}
