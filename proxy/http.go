package proxy

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// sharedSession serves every request of the revisions that have no sessions.
const sharedSession = "shared"

// Handler serves streamable HTTP at /mcp, and forgets what was read on a POST to /reset. The caller must check who is asking.
func (p *Proxy) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /mcp", p.post)
	mux.HandleFunc("GET /mcp", p.inSession(func(w http.ResponseWriter, r *http.Request, s *session) {
		out := &events{w: w}
		general := &stream{out.send}
		s.mu.Lock()
		s.general = general
		s.mu.Unlock()
		out.send(nil)
		select {
		case <-r.Context().Done():
		case <-s.ctx.Done():
		}
		s.mu.Lock()
		if s.general == general {
			s.general = nil
		}
		s.mu.Unlock()
		out.close()
	}))
	mux.HandleFunc("DELETE /mcp", p.inSession(func(w http.ResponseWriter, _ *http.Request, s *session) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.drop(s)
		w.WriteHeader(http.StatusNoContent)
	}))
	mux.HandleFunc("POST /reset", func(w http.ResponseWriter, _ *http.Request) {
		if err := p.reset(); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	})
	return mux
}

func (p *Proxy) inSession(serve func(http.ResponseWriter, *http.Request, *session)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id := r.Header.Get(headerSession)
		p.mu.Lock()
		s := p.sessions[id]
		p.mu.Unlock()
		switch {
		case id == "" && r.Method == http.MethodPost:
			writeJSON(w, http.StatusBadRequest, failed(codeRequest, "open a session with initialize, and send its id in %s", headerSession).encode())
		case id == "":
			w.Header().Set("Allow", http.MethodPost)
			w.WriteHeader(http.StatusMethodNotAllowed)
		case s == nil || id == sharedSession:
			http.Error(w, "the session has ended", http.StatusNotFound)
		default:
			serve(w, r, s)
		}
	}
}

func writeJSON(w http.ResponseWriter, status int, data []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(data) // The client has gone.
}

func (p *Proxy) post(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		writeJSON(w, http.StatusRequestEntityTooLarge, failed(codeRequest, "the body could not be read: %v", err).encode())
		return
	}
	values, batch, err := messagesIn(data)
	if err != nil {
		writeJSON(w, http.StatusBadRequest, failed(codeParse, "%v", err).encode())
		return
	}
	var m message
	for _, value := range values {
		m, _ = parse(value) // The session answers for a bad one.
		if fault := contradiction(r.Header, m); fault.failure != "" {
			fault.id = m.id
			writeJSON(w, http.StatusBadRequest, fault.encode())
			return
		}
	}
	stateless := r.Header.Get(headerVersion) >= firstStateless || m.stateless()
	serve := func(w http.ResponseWriter, r *http.Request, s *session) { s.post(w, r, data, stateless) }
	id := sharedSession
	switch {
	case stateless && m.method == "initialize":
		fault := failed(codeMethod, "this revision has no initialize")
		fault.id = m.id
		writeJSON(w, http.StatusNotFound, fault.encode())
		return
	case stateless:
	case m.method == "initialize" && !batch:
		id = rand.Text()
		w.Header().Set(headerSession, id)
	default:
		p.inSession(serve)(w, r)
		return
	}
	if s, err := p.open(id); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	} else {
		serve(w, r, s)
	}
}

func (s *session) post(w http.ResponseWriter, r *http.Request, data []byte, stateless bool) {
	// The stream cannot be taken up again, so a request whose client has gone is cancelled.
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	out, answers := &events{w: w}, make(chan []byte, 1)
	s.receive(ctx, data, r.Header, &stream{out.send}, func(answer []byte) { answers <- answer })
	answer := <-answers
	status, code := http.StatusOK, gjson.GetBytes(answer, "error.code").Int()
	if stateless && code == codeMethod {
		status = http.StatusNotFound
	} else if code == codeRequest || stateless && slices.Contains([]int64{codeParams, codeHeader, codeCapability, codeVersion}, code) {
		status = http.StatusBadRequest
	}
	if answer != nil && (out.begun() || status == http.StatusOK && strings.Contains(r.Header.Get("Accept"), "text/event-stream")) {
		out.send(answer)
	}
	switch out.close(); {
	case out.started:
	case answer == nil:
		w.WriteHeader(http.StatusAccepted)
	default:
		writeJSON(w, status, answer)
	}
}

// events writes messages as server-sent events, from any goroutine, until it is closed.
type events struct {
	w               http.ResponseWriter
	mu              sync.Mutex
	started, closed bool
}

func (e *events) send(data []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return
	}
	if !e.started {
		e.started = true
		e.w.Header().Set("Content-Type", "text/event-stream")
	}
	// A client that stops reading must not hold its servers up for ever. After a failure the connection is dead, and its context ends.
	control := http.NewResponseController(e.w)
	_ = control.SetWriteDeadline(time.Now().Add(patience))
	if data != nil {
		_, _ = e.w.Write(slices.Concat([]byte("event: message\ndata: "), data, []byte("\n\n")))
	}
	_ = control.Flush()
	_ = control.SetWriteDeadline(time.Time{})
}

func (e *events) begun() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.started
}

func (e *events) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
}
