package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

// door is all that one conversation can reach: the gateway under /mcp, and the
// model under /model. It notes what passes.
type door struct {
	*http.ServeMux
	target  *Target
	toolbox sandbox.Toolbox
	// url is the address as the agent sees it.
	url      string
	gateway  *gateway.Server
	endpoint *gateway.Endpoint
	// server is nil when the agent comes through a tunnel.
	server *http.Server

	mu   sync.Mutex
	seen traffic
	// shown holds each text that the conversation has given the agent.
	shown map[string]bool
}

// traffic is what passed the door in one turn.
type traffic struct {
	// everOffered lasts for the conversation: the agent has listed its tools, or called one.
	everOffered bool
	connected   bool
	calls       int
	watch       *gateway.Watch
	inquiries   []*inquiry
	// model sums up the inquiries, once the turn is over.
	model modelTurn
	// maskedCallFailed means that a call failed which might have worked with its secret in place.
	maskedCallFailed bool
}

func (t *Target) openDoor(ctx context.Context, toolbox sandbox.Toolbox) (d *door, err error) {
	d = &door{ServeMux: http.NewServeMux(), target: t, toolbox: toolbox, shown: map[string]bool{}}
	d.beginTurn()
	if d.gateway, err = gateway.Listen(ctx); err != nil {
		return nil, err
	}
	d.endpoint = d.gateway.Open(d)
	address, prefix := insideAddress, "/"+rand.Text()
	if t.spec.Listen != "" {
		prefix = ""
	}
	d.HandleFunc(prefix+"/mcp", d.toGateway)
	if t.model != nil {
		d.Handle(prefix+"/model/", http.StripPrefix(prefix+"/model", http.HandlerFunc(d.toModel)))
	}
	if t.isolation == nil {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(t.spec.Listen, "127.0.0.1:0"))
		if err != nil {
			return nil, errors.Join(fmt.Errorf("start the MCP gateway: %w", err), d.close())
		}
		address, d.server = listener.Addr().String(), serve(listener, localOnly(d))
	}
	d.url = "http://" + address + prefix
	return d, nil
}

func quiet() *log.Logger { return log.New(io.Discard, "", 0) }

// serve answers HTTP/1 and unencrypted HTTP/2 until the server is closed.
func serve(listener net.Listener, handler http.Handler) *http.Server {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: quiet(), Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = server.Serve(listener) }() // It ends with the listener, and clients see that.
	return server
}

// localOnly keeps web pages away from a door whose address is fixed.
func localOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, _ := net.SplitHostPort(r.Host)
		if r.Header.Get("Origin") != "" || host != "localhost" && !net.ParseIP(host).IsLoopback() {
			http.Error(w, "forbidden", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (d *door) close() error {
	var err error
	if d.server != nil {
		err = d.server.Close()
	}
	err = errors.Join(err, d.gateway.Close())
	d.endpoint.Close()
	return err
}

func (d *door) note(change func(*traffic)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.seen)
}

func (d *door) beginTurn() {
	d.note(func(t *traffic) { *t = traffic{everOffered: t.everOffered, watch: new(gateway.Watch)} })
}

func (d *door) endTurn() (seen traffic) {
	d.note(func(t *traffic) { seen = *t })
	seen.model = d.readInquiries(seen.inquiries, seen.calls)
	return seen
}

func (d *door) show(texts ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, text := range texts {
		d.shown[text] = true
	}
}

// wasShown reports whether the conversation gave the agent the value. A stand-in
// key such as "password" is then one of its words, which masking would only corrupt.
func (d *door) wasShown(value string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for text := range d.shown {
		if strings.Contains(text, value) {
			return true
		}
	}
	return false
}

func (d *door) mask(text string) string { return d.target.secrets.Mask(text, d.wasShown) }

// Tools implements sandbox.Toolbox.
func (d *door) Tools() []sandbox.ToolSpec {
	d.note(func(t *traffic) { t.everOffered, t.connected = true, true })
	tools := d.toolbox.Tools()
	for _, tool := range tools {
		d.show(tool.Name, tool.Description, string(tool.Input))
	}
	return tools
}

// Call implements sandbox.Toolbox. Secrets are masked before the call, as the
// gateway records it and a service may keep its arguments.
func (d *door) Call(ctx context.Context, name string, arguments []byte) scenario.Result {
	d.note(func(t *traffic) {
		t.everOffered, t.connected, t.calls = true, true, t.calls+1
		ctx = t.watch.Context(ctx)
	})
	masked := d.mask(string(arguments))
	result := d.toolbox.Call(gateway.MaskReason(ctx, d.mask), d.mask(name), []byte(masked))
	if result.IsError && masked != string(arguments) {
		d.note(func(t *traffic) { t.maskedCallFailed = true })
	}
	d.show(result.Text)
	return result
}

func (d *door) toGateway(w http.ResponseWriter, r *http.Request) {
	proxy := httputil.ReverseProxy{ErrorLog: quiet(), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL, _ = url.Parse(d.endpoint.URL) // The gateway made it.
		r.Out.Host = ""
	}}
	proxy.ServeHTTP(w, r)
}
