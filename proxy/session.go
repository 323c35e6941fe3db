package proxy

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

// session is one client's connection, with servers of its own, which therefore see that client's own capabilities.
type session struct {
	*Proxy
	id        string
	upstreams []*upstream
	ctx       context.Context
	cancel    context.CancelFunc
	// busy counts the requests that wait for an answer, and used is when the last one came.
	busy, used atomic.Int64

	mu sync.Mutex
	// hello holds the params of the client's initialize, or "".
	hello string
	// general takes what belongs to no request, and is nil while the client has no stream for that.
	general *stream
	// open holds the client's requests, and asked what waits for the client's answers, each by id.
	open   map[string]*exchange
	asked  map[string]func(message)
	lastID int64
	routes
	grants map[string]grant
}

// stream takes messages for the client.
type stream struct{ send func(data []byte) }

// exchange is a client's request.
type exchange struct {
	message
	*stream
	ctx    context.Context
	cancel context.CancelFunc
	// header is that of its HTTP request, or nil.
	header http.Header
	// reply answers it. Only the first call counts.
	reply func(message)
}

// stateless reports whether the request is of a revision without a handshake.
func (m message) stateless() bool { return m.param(metaVersion).Exists() }

func newSession(p *Proxy, id string) *session {
	s := &session{Proxy: p, id: id, open: map[string]*exchange{}, asked: map[string]func(message){}, grants: map[string]grant{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.used.Store(time.Now().UnixNano())
	for _, entry := range p.entries {
		s.upstreams = append(s.upstreams, newUpstream(s, entry))
	}
	return s
}

func (s *session) close() {
	s.cancel()
	s.each(s.upstreams, func(_ int, u *upstream) { u.close() })
}

// each does something with some servers at once, and waits for all.
func (*session) each(some []*upstream, do func(int, *upstream)) {
	var group sync.WaitGroup
	for i, u := range some {
		group.Go(func() { do(i, u) })
	}
	group.Wait()
}

// receive takes a message or a batch from the client. Related takes what is sent while a request is open, and done
// is called once: with the answer, or with nil if none is due. Each call of a batch is judged like any other.
func (s *session) receive(ctx context.Context, data []byte, header http.Header, related *stream, done func([]byte)) {
	s.used.Store(time.Now().UnixNano())
	values, batch, err := messagesIn(data)
	switch {
	case err != nil:
		done(failed(codeParse, "%v", err).encode())
	case len(values) == 0:
		done(failed(codeRequest, "the batch is empty").encode())
	case !batch:
		s.take(ctx, values[0], header, related, done)
	default:
		answers := make([][]byte, len(values))
		var left atomic.Int64
		left.Store(int64(len(values)))
		for i, value := range values {
			s.take(ctx, value, header, related, func(answer []byte) {
				if answers[i] = answer; left.Add(-1) > 0 {
					return
				}
				if answers = slices.DeleteFunc(answers, func(a []byte) bool { return a == nil }); len(answers) == 0 {
					done(nil)
				} else {
					done(slices.Concat([]byte("["), bytes.Join(answers, []byte(",")), []byte("]")))
				}
			})
		}
	}
}

func (s *session) take(ctx context.Context, value gjson.Result, header http.Header, related *stream, done func([]byte)) {
	m, err := parse(value)
	switch {
	case err != nil:
		reply := failed(codeRequest, "%v", err)
		reply.id = m.id
		done(reply.encode())
	case m.isRequest():
		s.route(s.begin(ctx, m, header, related, done))
	case m.method != "":
		s.notice(m)
		done(nil)
	default:
		s.mu.Lock()
		waiting := s.asked[m.id]
		delete(s.asked, m.id)
		s.mu.Unlock()
		if waiting != nil {
			waiting(m)
		}
		done(nil)
	}
}

func (s *session) begin(ctx context.Context, m message, header http.Header, related *stream, done func([]byte)) *exchange {
	x := &exchange{message: m, stream: related, header: header}
	x.ctx, x.cancel = context.WithCancel(ctx)
	var once sync.Once
	finish := func(answer []byte) {
		once.Do(func() {
			s.mu.Lock()
			if s.open[m.id] == x {
				delete(s.open, m.id)
			}
			s.mu.Unlock()
			done(answer)
			s.busy.Add(-1)
		})
	}
	s.busy.Add(1)
	s.mu.Lock()
	s.open[m.id] = x
	s.mu.Unlock()
	stop := context.AfterFunc(x.ctx, func() { finish(nil) })
	x.reply = func(reply message) {
		reply.id = m.id
		finish(reply.encode())
		stop()
		x.cancel()
	}
	return x
}

// notice takes a message that expects no answer. Anything but a notification is dropped, since a lax server might carry it out unjudged.
func (s *session) notice(m message) {
	switch {
	case m.method == "notifications/cancelled":
		s.mu.Lock()
		x := s.open[m.param("requestId").Raw]
		s.mu.Unlock()
		// Without a session, an id may be another client's. Such clients cancel by closing the stream.
		if x != nil && s.id != sharedSession {
			x.cancel()
		}
	case strings.HasPrefix(m.method, "notifications/"):
		s.mu.Lock()
		s.greeted = s.greeted || m.method == "notifications/initialized"
		s.mu.Unlock()
		for _, u := range s.upstreams {
			u.send(m)
		}
	}
}

// ask sends the client a request, and returns its id. The answer goes to then, unless it is forgotten first.
func (s *session) ask(on *stream, m message, then func(message)) (id string) {
	s.mu.Lock()
	s.lastID++
	m.id = strconv.FormatInt(s.lastID, 10)
	full := len(s.asked) >= maxPending
	if on != nil && !full {
		s.asked[m.id] = then
	}
	s.mu.Unlock()
	if on == nil || full {
		then(failed(codeInternal, "the client cannot be asked now"))
	} else {
		on.send(m.encode())
	}
	return m.id
}

// forget withdraws a request to the client, if it is still open.
func (s *session) forget(on *stream, id string) {
	s.mu.Lock()
	_, open := s.asked[id]
	delete(s.asked, id)
	s.mu.Unlock()
	if open && on != nil {
		on.send(message{method: "notifications/cancelled", params: `{"requestId":` + id + `}`}.encode())
	}
}

// route starts to answer a request. It waits for no server, except in the handshake, which the client's next messages must follow.
func (s *session) route(x *exchange) {
	switch method := x.method; {
	case ambiguous(gjson.Parse(x.params), 1):
		x.reply(failed(codeParams, "the params hold one key twice"))
	case miscased(x.params):
		x.reply(failed(codeParams, "the keys name, arguments and uri must be in lower case"))
	case method == "tools/call":
		s.call(x, true)
	case method == "initialize":
		s.initialize(x)
	case method == "tools/list":
		go s.listTools(x)
	case strings.HasPrefix(strings.ToLower(strings.TrimSpace(method)), "tools"):
		x.reply(failed(codeMethod, "the method %.80q is not known", method))
	case method == "server/discover":
		go s.discover(x)
	default:
		go s.relay(x)
	}
}
