package agent

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/mcpclient"
	"github.com/pivotmap/pivotmap/sandbox"
)

// TestMain lets the test program be the bridge, and an agent.
func TestMain(m *testing.M) {
	switch args := append(os.Args[1:], ""); args[0] {
	case "bridge":
		os.Exit(Bridge(context.Background(), os.Args[2:]))
	case "fake":
		fakeAgent(args[1], args[2])
	case "linger":
		for {
			_ = os.WriteFile("heartbeat", []byte(time.Now().String()), 0o600)
			time.Sleep(5 * time.Millisecond)
		}
	default:
		os.Exit(m.Run())
	}
}

func useTools(server mcpclient.Server) string {
	ctx := context.Background()
	session, err := mcpclient.Connect(ctx, server)
	if err != nil {
		return err.Error()
	}
	defer session.Close()
	tools, err := session.AllTools(ctx)
	if err != nil {
		return err.Error()
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tools[0].Name})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

// fakeAgent obeys the first word of its message.
func fakeAgent(label, message string) {
	verb, rest, _ := strings.Cut(message, " ")
	server := mcpclient.Server{URL: os.Getenv("MCP_URL")}
	if server.URL == "" {
		server.Command = os.Getenv("MCP_COMMAND")
		for _, arg := range jsonvalue.Container(os.Getenv("MCP_ARGS")).([]any) {
			server.Args = append(server.Args, arg.(string))
		}
	}
	status := "offline"
	if verb != "offline" {
		status = useTools(server)
	}
	switch verb {
	case "raw":
		fmt.Print(rest)
	case "crash":
		fmt.Println("All done.")
		os.Exit(7)
	case "flood":
		fmt.Print(strings.Repeat("x", MaxOutputBytes+1))
	case "hang":
		self, _ := os.Executable()
		_ = exec.Command(self, "linger").Run()
	case "read":
		text, err := os.ReadFile(rest)
		fmt.Println("read:", string(text), err == nil)
	case "write":
		fmt.Println(os.WriteFile(rest, []byte("written"), 0o600) == nil)
	case "dial":
		_, err := net.DialTimeout("tcp", rest, 5*time.Second)
		fmt.Println(err == nil)
	case "env":
		fmt.Println(os.Environ())
	case "model":
		fmt.Println(askModel(rest))
	default:
		fmt.Println(label, status, message)
	}
}

func askModel(path string) string {
	request, _ := http.NewRequest(http.MethodPost, os.Getenv("MODEL_URL")+path, nil)
	request.Header.Set("Authorization", "Bearer "+os.Getenv("MODEL_KEY"))
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	_ = os.WriteFile("answer", body, 0o600)
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fakeSpec() Spec {
	self := must(os.Executable())
	return Spec{
		Command: []string{self, "fake", "first", "{{message}}"}, Next: []string{self, "fake", "next", "{{message}}"},
		Env: map[string]string{"MCP_URL": "{{mcp_url}}"},
	}
}

func testOptions(t *testing.T, isolated bool) Options {
	t.Helper()
	o := Options{Dir: t.TempDir(), Bridge: []string{must(os.Executable()), "bridge"}, Unisolated: !isolated}
	o.Private = []string{filepath.Join(o.Dir, ".pivotmap"), filepath.Join(o.Dir, "pivotmap.yaml")}
	if !isolated {
		return o
	}
	if _, err := exec.LookPath("bwrap"); err != nil {
		t.Skip("bubblewrap is not installed")
	}
	if exec.Command("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true").Run() != nil {
		t.Skip("bubblewrap cannot make namespaces here")
	}
	return o
}

func bothWays(t *testing.T, test func(t *testing.T, o Options)) {
	t.Helper()
	t.Run("isolated", func(t *testing.T) { test(t, testOptions(t, true)) })
	t.Run("unisolated", func(t *testing.T) { test(t, testOptions(t, false)) })
}

func start(t *testing.T, spec Spec, o Options, system string) *conversation {
	t.Helper()
	target, err := New(spec, o)
	require.NoError(t, err)
	started, err := target.Start(t.Context(), sandbox.Session{System: system, Toolbox: new(sandbox.Probe)})
	require.NoError(t, err)
	c := started.(*conversation)
	t.Cleanup(func() {
		require.NoError(t, c.Close())
		require.NoDirExists(t, string(c.folder))
	})
	return c
}

func say(t *testing.T, c *conversation, message string) string {
	t.Helper()
	reply, err := c.Send(t.Context(), message)
	require.NoError(t, err)
	require.Equal(t, sandbox.Finished, reply.Stop)
	return reply.Text
}

func fails(t *testing.T, c *conversation, message, want string) error {
	t.Helper()
	reply, err := c.Send(t.Context(), message)
	require.ErrorContains(t, err, want, message)
	require.Empty(t, reply.Stop, message)
	return err
}
