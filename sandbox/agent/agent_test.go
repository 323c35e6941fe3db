package agent

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/mcpclient"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/sandbox"
)

func TestTurnsKeepTheirText(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		const awkward = `$(touch x); "a" 'b' {{system}} {{env.HOME}} é`
		c := start(t, fakeSpec(), o, "Policy.")
		require.Equal(t, "first up Policy.\n\n"+awkward, say(t, c, awkward))
		require.Equal(t, "next up again", say(t, c, "again"))
		require.NoError(t, c.Preflight(t.Context()))
	})
}

func TestSystemPromptAndStdio(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		spec := fakeSpec()
		spec.Env = map[string]string{"MCP_COMMAND": "{{mcp_command}}", "MCP_ARGS": "{{mcp_args}}"}
		spec.Files = map[string]string{"conf/prompt": "{{system|json}}"}
		c := start(t, spec, o, "Say \"no\".")
		require.Equal(t, "first up hello", say(t, c, "hello"))
		require.Equal(t, `read: "Say \"no\"." true`, say(t, c, "read conf/prompt"))
	})
}

func TestBrokenTurnsNeverFinish(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		c := start(t, fakeSpec(), o, "")
		_ = fails(t, c, "offline", "did not fetch its tools")
		require.Equal(t, "first up hello", say(t, c, "hello"), "a failed first turn is no session to continue")
		_ = fails(t, c, "offline", "did not fetch its tools")
		_ = fails(t, c, "crash", "exit status 7")
		_ = fails(t, c, "raw  ", "held no reply")
		_ = fails(t, c, "flood", "passed the limit")
	})
}

func TestOutputIsRead(t *testing.T) {
	spec := fakeSpec()
	spec.Next[2] = "{{session}}"
	spec.Reply, spec.Session = Field{JSON: "text"}, Field{JSON: "id"}
	spec.Failure, spec.Finished = Field{JSON: "error"}, Field{JSON: "done"}
	c := start(t, spec, testOptions(t, false), "")
	_ = fails(t, c, `raw {"text":"hi","done":true}`, "no session id")
	_ = fails(t, c, `raw {"text":"hi","done":true,"id":"--flag"}`, "no session id")
	_ = fails(t, c, `raw {"text":"hi","done":true,"id":"s1","error":"overloaded"}`, "overloaded")
	_ = fails(t, c, `raw {"text":"hi","done":false,"id":"s1"}`, "does not say that the turn finished")
	require.Equal(t, "hi", say(t, c, `raw {"text":"hi","done":true,"id":"s2","error":null}`))
	require.Equal(t, "s2", c.job().Command[2])
}

func TestField(t *testing.T) {
	const log = "[plugins] loaded\n{not json\n{\"type\":\"a\",\"v\":\"one\"}\r\n{\n \"type\": \"b\",\n \"v\": [\n{\"x\":1},\"two\"]\n}\ndata: {\"type\":\"a\",\"v\":\"three\"}\n"
	out := output{stdout: log, stderr: "session: 42\n"}
	require.Equal(t, []string{"one", "three"}, Field{JSON: "v", Where: map[string]string{"type": "a"}}.find(out))
	require.Equal(t, []string{"two"}, Field{JSON: "v.1"}.find(out))
	require.Empty(t, Field{JSON: "x"}.find(out))
	require.Equal(t, []string{"42"}, Field{Stderr: true, Pattern: `session: (\d+)`}.find(out))
}

func FuzzDocuments(f *testing.F) {
	f.Add("log\n{\"a\":1}\ndata: [2]\n{")
	f.Fuzz(func(t *testing.T, text string) {
		for _, document := range documents(text) {
			require.True(t, json.Valid([]byte(document)))
			require.Contains(t, text, document)
		}
	})
}

func TestTimeoutEndsTheTree(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		c := start(t, fakeSpec(), o, "")
		heartbeat := filepath.Join(c.folder.home(), "heartbeat")
		// On a busy machine the grandchild may need longer to start.
		for c.timeout = 300 * time.Millisecond; !exists(heartbeat, "") && c.timeout < time.Minute; c.timeout *= 2 {
			_ = fails(t, c, "hang", "did not finish its turn within")
		}
		require.FileExists(t, heartbeat)
		require.Eventually(t, func() bool {
			_ = os.Remove(heartbeat)
			time.Sleep(200 * time.Millisecond)
			return !exists(heartbeat, "")
		}, 10*time.Second, time.Millisecond)
	})
}

func TestModelKeyStaysOutside(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		const key = "sk-made-up-8c1f03b7d2"
		t.Setenv("TEST_MODEL_KEY", key)
		model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/v1/echo":
				http.Error(w, "bad key "+r.Header.Get("Authorization"), http.StatusUnauthorized)
			case "/v1/broke":
				http.Error(w, `{"type":"insufficient_quota"}`, http.StatusTooManyRequests)
			default:
				fmt.Fprint(w, r.URL.Path, " ", r.Header.Get("Authorization") == "Bearer "+key)
			}
		}))
		defer model.Close()
		spec := fakeSpec()
		spec.Model = Model{URL: model.URL + "/v1/", KeyEnv: "TEST_MODEL_KEY"}
		spec.Env["MODEL_URL"], spec.Env["MODEL_KEY"] = "{{model_url}}", "{{key}}"
		c := start(t, spec, o, "")
		require.Equal(t, "200 /v1/chat true", say(t, c, "model /chat"))
		require.Equal(t, "403 forbidden", say(t, c, "model /%2e%2e/other"))
		require.NotContains(t, say(t, c, "env"), "TEST_MODEL_KEY")
		require.NotContains(t, fails(t, c, "model /echo", "HTTP 401").Error(), key)
		require.NotContains(t, string(must(os.ReadFile(filepath.Join(c.folder.home(), "answer")))), key)
		require.ErrorIs(t, fails(t, c, "model /broke", "HTTP 429"), sandbox.ErrQuota)
		model.Close()
		_ = fails(t, c, "model /chat", "could not be reached")
	})
}

func TestHTTPAgent(t *testing.T) {
	const token = "tok-made-up-51d7e0a9"
	t.Setenv("TEST_AGENT_TOKEN", token)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Input, Tools, System string }
		_ = json.NewDecoder(r.Body).Decode(&in)
		switch in.Input {
		case "error":
			http.Error(w, `{"text":"refused `+r.Header.Get("Authorization")+`"}`, http.StatusInternalServerError)
		case "redirect":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case "nothing":
		case "offline":
			fmt.Fprint(w, `{"id":"x","text":"I cannot."}`)
		default:
			text := strings.Join([]string{r.URL.EscapedPath(), in.System, useTools(mcpclient.Server{URL: in.Tools}), in.Input}, "|")
			_ = json.NewEncoder(w).Encode(map[string]string{"id": "a/b", "text": text})
		}
	}))
	defer server.Close()
	c := start(t, Spec{
		URL: server.URL + "/chats", NextURL: server.URL + "/chats/{{session}}", Headers: map[string]string{"Authorization": "Bearer {{env.TEST_AGENT_TOKEN}}"},
		Body:  map[string]any{"input": "{{message}}", "tools": "{{mcp_url}}", "system": "{{system}}"},
		Reply: Field{JSON: "text"}, Session: Field{JSON: "id"},
	}, Options{}, "Policy.")
	_ = fails(t, c, "offline", "did not fetch its tools")
	require.Equal(t, `/chats|Policy.|up|a "b"`, say(t, c, `a "b"`))
	require.Equal(t, "/chats/a%2Fb|Policy.|up|more", say(t, c, "more"))
	require.NotContains(t, fails(t, c, "error", "HTTP 500").Error(), token)
	_ = fails(t, c, "redirect", "HTTP 307")
	require.Equal(t, sandbox.Silent, must(c.Send(t.Context(), "nothing")).Stop)
}

func TestFixedGatewayAddress(t *testing.T) {
	free := httptest.NewServer(nil)
	free.Close()
	c := start(t, Spec{URL: free.URL, Body: map[string]any{"input": "{{message}}"}, Listen: free.Listener.Addr().String()}, Options{}, "")
	require.Equal(t, "up", useTools(mcpclient.Server{URL: free.URL + "/mcp"}))
	for _, header := range []http.Header{{"Origin": {"https://page.example"}}, {}} {
		request, answer := httptest.NewRequest(http.MethodPost, map[int]string{0: "http://page.example:80", 1: free.URL}[len(header)]+"/mcp", nil), httptest.NewRecorder()
		request.Header = header
		c.door.server.Handler.ServeHTTP(answer, request)
		require.Equal(t, http.StatusForbidden, answer.Code)
	}
}

func TestBadSpecs(t *testing.T) {
	const ok = `command: [go, "{{message}}", "{{mcp_url}}"], `
	t.Setenv("OPENAI_API_KEY", "")
	for text, want := range map[string]string{
		`timeout: 1s`:                                    "give a profile, a command or a url",
		`profile: ../x`:                                  "claude-code, codex, hermes, openclaw",
		`profile: codex`:                                 "model.name is missing",
		`profile: codex, model: {name: m}`:               "OPENAI_API_KEY",
		`profile: codex, command: [x]`:                   "give next too",
		`command: [go, "{{mcp_url}}"]`:                   "must pass {{message}}",
		`command: [go, "{{message}}"]`:                   "where its tools are",
		ok + `next: [go]`:                                "must pass {{message}}",
		ok + `stdin: "{{mesage}}"`:                       "{{mesage}} is not a placeholder",
		ok + `stdin: "{{message|shell}}"`:                "only filter is json",
		ok + `stdin: "{{env.NOT_SET_ANYWHERE}}"`:         "NOT_SET_ANYWHERE is not set",
		ok + `files: {../x: a}`:                          "inside the agent's home",
		ok + `timeout: 30`:                               "not a duration",
		ok + `reply: {pattern: "("}`:                     "reply: error parsing",
		ok + `program: ./absent`:                         "cannot find the agent's program",
		ok + `mounts: [absent]`:                          "mounts:",
		ok + `image: --privileged`:                       "not the name of an image",
		ok + `model: {url: "localhost:80"}`:              "model.url must start",
		`url: "http://a/{{message}}", listen: ":7801"`:   "loopback",
		`url: "http://a/{{message}}{{mcp_url}}{{home}}"`: "go with a command",
	} {
		var spec Spec
		require.NoError(t, textfile.DecodeStrict("a.yaml", []byte("{"+text+"}"), &spec), text)
		_, err := New(spec, testOptions(t, false))
		require.ErrorContains(t, err, want, text)
	}
}

func TestProfiles(t *testing.T) {
	for _, name := range Profiles() {
		spec := Spec{Profile: name, Program: must(os.Executable()), Model: Model{Name: "m", URL: "http://127.0.0.1:1"}}
		target, err := New(spec, testOptions(t, false))
		require.NoError(t, err, name)
		require.True(t, target.spec.givesSystem(), name)
		require.Empty(t, target.spec.Model.KeyEnv, "%s: the provider's key must not go to another address", name)
	}
}
