package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/mcpclient"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

// Bridge is the part of this package that runs beside the agent. It takes over
// the process's standard streams and returns its exit code. With no argument it
// runs one turn inside a sandbox. Given the gateway's URL, it serves that over stdio.
func Bridge(ctx context.Context, args []string) int {
	var err error
	if len(args) > 0 {
		err = relayStdio(ctx, args[0])
	} else {
		err = runInside(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		return exit.ExitCode()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func runInside(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The agent ends when the tunnel does, even if nobody is left outside to end it.
	conn := joined(endNotifier{os.Stdin, cancel}, os.Stdout)
	transport := &http.Transport{Protocols: new(http.Protocols), DisableCompression: true}
	transport.Protocols.SetUnencryptedHTTP2(true)
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	outside, err := transport.NewClientConn(ctx, "http", insideAddress)
	if err != nil {
		return err
	}
	var j job
	text, err := exchange(ctx, outside, jobRoute, nil)
	if err == nil {
		err = json.Unmarshal(text, &j)
	}
	if err != nil {
		return fmt.Errorf("the bridge got no job; is it of the same release? %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", insideAddress)
	if err != nil {
		return err
	}
	defer serve(listener, &httputil.ReverseProxy{Transport: outside, FlushInterval: -1, ErrorLog: quiet(), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", insideAddress
		r.Out.Header.Del("Upgrade")
		r.Out.Header.Del("Connection")
	}}).Close()
	if len(j.Command) == 0 {
		return nil
	}
	// What is set here came from the image, or is the PATH alone.
	j.Env = append(os.Environ(), j.Env...)
	cmd := j.command()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = outputWriter{ctx, outside}, os.Stderr, 5*time.Second
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w; if the program needs files outside /usr, list them under mounts", err)
	}
	context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

type endNotifier struct {
	io.Reader
	ended func()
}

func (e endNotifier) Close() error {
	e.ended()
	return nil
}

func exchange(ctx context.Context, outside http.RoundTripper, route string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+insideAddress+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := outside.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

type outputWriter struct {
	ctx     context.Context
	outside http.RoundTripper
}

func (w outputWriter) Write(data []byte) (int, error) {
	if _, err := exchange(w.ctx, w.outside, outputRoute, data); err != nil {
		return 0, err
	}
	return len(data), nil
}

func relayStdio(ctx context.Context, address string) error {
	session, err := mcpclient.Connect(ctx, mcpclient.Server{Type: "http", URL: address})
	if err != nil {
		return err
	}
	defer session.Close()
	return gateway.ServeStdio(ctx, remoteTools{ctx, session}, os.Stdin, os.Stdout)
}

// remoteTools asks the gateway only when the agent asks, so the gateway still sees whether it did.
type remoteTools struct {
	ctx     context.Context
	session *mcpclient.Session
}

func (r remoteTools) Tools() []sandbox.ToolSpec {
	tools, err := r.session.AllTools(r.ctx)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	specs := make([]sandbox.ToolSpec, len(tools))
	for i, tool := range tools {
		specs[i] = sandbox.ToolSpec{Name: tool.Name, Description: tool.Description, Input: []byte(jsonvalue.Encode(tool.InputSchema))}
	}
	return specs
}

func (r remoteTools) Call(ctx context.Context, name string, arguments []byte) scenario.Result {
	params := &mcp.CallToolParams{Name: name}
	if len(arguments) > 0 {
		params.Arguments = json.RawMessage(arguments)
	}
	answer, err := r.session.CallTool(ctx, params)
	if err != nil {
		return scenario.Result{Text: "the service is unavailable", IsError: true}
	}
	result := scenario.Result{Structured: answer.StructuredContent, IsError: answer.IsError}
	for _, content := range answer.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			result.Text += text.Text
		}
	}
	return result
}
