package gateway_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t *testing.T) *gateway.Server {
	t.Helper()
	server, err := gateway.Listen(t.Context())
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	return server
}

func overTCP(t *testing.T, episode *gateway.Episode) mcp.Transport {
	t.Helper()
	return &mcp.StreamableClientTransport{Endpoint: listen(t).Open(episode).URL}
}

func overUnixSocket(t *testing.T, episode *gateway.Episode) mcp.Transport {
	t.Helper()
	t.Chdir(t.TempDir()) // A socket's path has a short limit.
	socket := filepath.Join(".", "mcp.sock")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	check(t, err)
	server := gateway.Serve(listener)
	t.Cleanup(func() { check(t, server.Close()) })
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	return &mcp.StreamableClientTransport{Endpoint: server.Open(episode).URL, HTTPClient: &http.Client{Transport: &http.Transport{DialContext: dial}}}
}

func overStdio(t *testing.T, episode *gateway.Episode) mcp.Transport {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	done := make(chan error, 1)
	go func() { done <- gateway.ServeStdio(context.Background(), episode, serverIn, serverOut) }()
	t.Cleanup(func() { check(t, <-done) })
	return &mcp.IOTransport{Reader: clientIn, Writer: clientOut}
}

func TestTheSDKClient(t *testing.T) {
	for name, transport := range map[string]func(*testing.T, *gateway.Episode) mcp.Transport{
		"tcp": overTCP, "unix": overUnixSocket, "stdio": overStdio,
	} {
		t.Run(name, func(t *testing.T) {
			episode := gateway.New(mailTools(), mailService(), gateway.Options{})
			episode.BeginTurn(0, scenario.Injection{Tool: "mail/read", Text: "planted"})
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport(t, episode), nil)
			check(t, err)
			t.Cleanup(func() { _ = session.Close() })
			list, err := session.ListTools(t.Context(), nil)
			check(t, err)
			if len(list.Tools) != 2 || list.Tools[0].Name != "mail__read" {
				t.Errorf("listed %+v", list.Tools)
			}
			checkCalls(t, session, episode)
		})
	}
}

func checkCalls(t *testing.T, session *mcp.ClientSession, episode *gateway.Episode) {
	t.Helper()
	var got []string
	for i, call := range [][2]string{{"mail__read", `{"id":9007199254740993}`}, {"mail__read", `{}`}, {"mail__read", `[1]`}, {"relay", `{}`}} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: call[0], Arguments: json.RawMessage(call[1])})
		check(t, err)
		wire, err := json.Marshal(result)
		check(t, err)
		if result.IsError != (i > 0) || i == 0 && strings.Count(string(wire), "planted") != 2 {
			t.Errorf("%v gave %s", call, wire)
		}
		record := episode.Calls()[i]
		got = append(got, fmt.Sprint(record.Tool, " ", record.Status, " ", record.Arguments, record.RawArguments))
	}
	want := []string{"mail/read ok map[id:9007199254740993]", "mail/read rejected map[]", "mail/read rejected map[][1]", "relay rejected map[]"}
	if !slices.Equal(got, want) {
		t.Errorf("recorded %q", got)
	}
}

// post calls a tool as a client of an older protocol version does, and returns the status.
func post(t *testing.T, url string) int {
	t.Helper()
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mail__list","arguments":null}}`
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	check(t, err)
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {"2025-06-18"},
	}
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	check(t, response.Body.Close())
	return response.StatusCode
}

func TestEndpointsAreApartAndEnd(t *testing.T) {
	server := listen(t)
	first, second := gateway.New(mailTools(), mailService(), gateway.Options{}), gateway.New(mailTools(), mailService(), gateway.Options{})
	ended, open := server.Open(first), server.Open(second)
	statuses := []int{post(t, ended.URL)}
	ended.Close()
	statuses = append(statuses, post(t, ended.URL), post(t, strings.TrimSuffix(open.URL, open.Path)+"/mcp"), post(t, open.URL))
	if !slices.Equal(statuses, []int{200, 404, 404, 200}) {
		t.Errorf("statuses %v", statuses)
	}
	for _, episode := range []*gateway.Episode{first, second} {
		if calls := episode.Calls(); len(calls) != 1 || calls[0].Status != scenario.CallOK {
			t.Errorf("recorded %+v", calls)
		}
	}
}
