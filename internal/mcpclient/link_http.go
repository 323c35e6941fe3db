package mcpclient

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// noticeTimeout bounds the sending of a message that expects no answer, since later ones wait for it.
const noticeTimeout = 10 * time.Second

// webLink speaks streamable HTTP. The SDK's transport will not do for a relay: without its
// own client it opens no stream for notices, and it hides which request a message came during.
type webLink struct {
	*link
	client *http.Client
	// mayBeOld is true when the entry states no transport, and old is set once the server turns out to speak HTTP+SSE.
	mayBeOld bool
	old      func(Outgoing) error

	mu          sync.Mutex
	id, version string
}

func (w *webLink) write(m Outgoing) error {
	method := gjson.GetBytes(m.Data, "method").Str
	switch {
	case w.old != nil:
		return w.old(m)
	case method == "initialize":
		if status := w.post(m, method); w.mayBeOld && (status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status == http.StatusBadRequest) {
			w.old = w.overEvents(&mcp.SSEClientTransport{Endpoint: w.session.endpoint.address.String(), HTTPClient: w.client, MaxEventSize: MaxMessageBytes})
			return w.old(m)
		} else if status != 0 {
			w.to.Lost(m.Request, w.session.Explain(errors.New(http.StatusText(status))))
		}
	case m.Request != 0:
		go w.post(m, method)
	default:
		ctx, cancel := context.WithTimeout(w.ctx, noticeTimeout)
		defer cancel()
		m.Context = ctx
		if w.post(m, method); method == "notifications/initialized" {
			go w.listen()
		}
	}
	return nil
}

func (w *webLink) do(ctx context.Context, verb string, body []byte, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, verb, w.session.endpoint.address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	for name, value := range map[string]string{"Mcp-Session-Id": w.id, "Mcp-Protocol-Version": w.version} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	w.mu.Unlock()
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, header)
	return w.client.Do(request)
}

// post sends a message and passes on all that answers it. For a handshake that HTTP refused, it returns the status and leaves the report to its caller.
func (w *webLink) post(m Outgoing, method string) (refused int) {
	ctx, cancel := context.WithCancel(cmp.Or(m.Context, w.ctx))
	defer context.AfterFunc(w.ctx, cancel)()
	response, err := w.do(ctx, http.MethodPost, m.Data, m.Header)
	if err != nil {
		cancel()
		w.to.Lost(m.Request, w.session.Explain(err))
		return 0
	}
	w.mu.Lock()
	if method == "initialize" {
		w.id = response.Header.Get("Mcp-Session-Id")
	}
	expired := w.id != "" && response.StatusCode == http.StatusNotFound
	w.mu.Unlock()
	answered := false
	receive := func(data []byte) {
		fields := gjson.GetManyBytes(data, "id", "method", "result.protocolVersion")
		if !fields[1].Exists() && fields[0].Int() == m.Request {
			if answered = true; method == "initialize" {
				w.mu.Lock()
				w.version = fields[2].Str
				w.mu.Unlock()
			}
		}
		w.to.Receive(data, m.Request)
	}
	finish := func() {
		defer cancel()
		var at place
		err := at.read(response, receive)
		// A server may close a stream early, and expects it to be taken up again.
		for tries := 0; !answered && m.Request != 0 && at.last != "" && tries < maxResumes && at.wait(ctx); tries++ {
			before := at.last
			if response, err = w.do(ctx, http.MethodGet, nil, at.header()); err == nil { //nolint:bodyclose // read closes it.
				err = at.read(response, receive)
			}
			if at.last != before {
				tries = 0
			}
		}
		if expired {
			w.fail(errors.New("the server has ended the session"))
		} else if !answered {
			w.to.Lost(m.Request, w.session.Explain(cmp.Or(err, errors.New("the server gave no answer"))))
		}
	}
	switch {
	case method != "initialize":
		finish()
	case response.StatusCode >= http.StatusBadRequest:
		response.Body.Close()
		cancel()
		return response.StatusCode
	default:
		go finish()
	}
	return 0
}

// maxResumes is how often a stream is taken up again with nothing new on it.
const maxResumes = 3

// listen passes on what the server sends apart from any request, for as long as it offers such a stream.
func (w *webLink) listen() {
	var at place
	for {
		response, err := w.do(w.ctx, http.MethodGet, nil, at.header())
		if err != nil {
			return
		}
		if response.StatusCode != http.StatusOK || !streams(response) {
			response.Body.Close()
			return
		}
		if _ = at.read(response, func(data []byte) { w.to.Receive(data, 0) }); !at.wait(w.ctx) {
			return
		}
	}
}

func (w *webLink) end() {
	w.mu.Lock()
	open := w.id != ""
	w.mu.Unlock()
	if !open {
		return
	}
	if response, err := w.do(w.ctx, http.MethodDelete, nil, nil); err == nil {
		response.Body.Close()
	}
}

func streams(response *http.Response) bool {
	return strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
}

// place is how far a stream of events has been read, and how long to wait before taking it up again.
type place struct {
	last  string
	retry time.Duration
}

func (p *place) header() http.Header {
	if p.last == "" {
		return nil
	}
	return http.Header{"Last-Event-Id": {p.last}}
}

func (p *place) wait(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(min(max(cmp.Or(p.retry, time.Second), 50*time.Millisecond), time.Minute)):
		return true
	}
}

// read passes on each message of a reply, and closes it.
func (p *place) read(response *http.Response, receive func([]byte)) error {
	defer response.Body.Close()
	if streams(response) {
		return p.events(response.Body, receive)
	}
	body, err := io.ReadAll(response.Body)
	if err == nil && bytes.Contains(body, []byte(`"jsonrpc"`)) {
		receive(body)
	}
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%.200s", body)
	}
	return err
}

func (p *place) events(from io.Reader, receive func([]byte)) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, MaxMessageBytes)
	var data []byte
	for lines.Scan() {
		name, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); {
		case len(lines.Bytes()) == 0:
			if len(bytes.TrimSpace(data)) > 0 {
				receive(data)
			}
			data = nil
		case string(name) == "data":
			if data = append(append(data, value...), '\n'); len(data) > MaxMessageBytes {
				return errMessageTooLarge
			}
		case string(name) == "id":
			p.last = string(value)
		case string(name) == "retry":
			milliseconds, _ := strconv.ParseUint(string(value), 10, 31) // Any other value leaves the default.
			p.retry = time.Duration(milliseconds) * time.Millisecond
		}
	}
	return lines.Err()
}
