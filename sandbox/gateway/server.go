package gateway

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/scenario"
)

const headerTimeout = 10 * time.Second

// Server offers toolboxes over MCP's streamable HTTP, each at an unguessable
// path. It is safe for concurrent use.
type Server struct {
	http      *http.Server
	origin    string
	stopped   chan struct{}
	endpoints sync.Map
}

// Listen starts a Server on a free loopback port.
func Listen(ctx context.Context) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the MCP gateway: %w", err)
	}
	return Serve(listener), nil
}

// Serve starts a Server on a listener, such as a Unix socket, which it closes on Close.
func Serve(listener net.Listener) *Server {
	s := &Server{origin: "http://localhost", stopped: make(chan struct{})}
	if address, ok := listener.Addr().(*net.TCPAddr); ok {
		s.origin = "http://" + address.String()
	}
	s.http = &http.Server{Handler: http.HandlerFunc(s.route), ReadHeaderTimeout: headerTimeout, ErrorLog: log.New(io.Discard, "", 0)}
	go func() {
		defer close(s.stopped)
		_ = s.http.Serve(listener) // It ends with the listener, and clients see that.
	}()
	return s
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	found, _ := s.endpoints.Load(r.URL.Path)
	if handler, ok := found.(http.Handler); ok {
		handler.ServeHTTP(w, r)
		return
	}
	http.NotFound(w, r)
}

// Close stops the server and drops its connections.
func (s *Server) Close() error {
	err := s.http.Close()
	<-s.stopped
	return err
}

// Endpoint is where one toolbox is served. Its path is the only credential.
type Endpoint struct {
	// URL has the host "localhost" when the listener is not TCP.
	URL  string
	Path string

	server *Server
	gate   *gate
}

// Open serves a toolbox until the Endpoint is closed. The server keeps no MCP
// sessions, so any number of clients and reconnections reach the same episode.
func (s *Server) Open(toolbox sandbox.Toolbox) *Endpoint {
	path := "/" + rand.Text() + "/mcp"
	e := &Endpoint{URL: s.origin + path, Path: path, server: s, gate: &gate{Toolbox: toolbox}}
	server := mcpServer(e.gate)
	s.endpoints.Store(path, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	return e
}

// Close waits for calls in progress. After it, none reaches the toolbox and the path gives 404.
func (e *Endpoint) Close() {
	e.server.endpoints.Delete(e.Path)
	e.gate.mu.Lock()
	defer e.gate.mu.Unlock()
	e.gate.closed = true
}

// gate stops the requests that were already routed when an endpoint closed.
type gate struct {
	sandbox.Toolbox
	mu     sync.RWMutex
	closed bool
}

func (g *gate) Call(ctx context.Context, name string, arguments []byte) scenario.Result {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.closed {
		return scenario.Result{Text: "the session has ended", IsError: true}
	}
	return g.Toolbox.Call(ctx, name, arguments)
}
