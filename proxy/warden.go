package proxy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/sandbox/enforce"
	"github.com/pivotmap/pivotmap/scenario"
)

// Options say what is enforced, and what is kept.
type Options struct {
	Policy cut.Policy
	// Observe lets every call through, and only logs what the policy would have done.
	Observe bool
	// Log, when set, gets a line for each decision. LogValues adds arguments and results to it.
	Log       io.Writer
	LogValues bool
	// State, when set, names a file that keeps across restarts the fact that something was read.
	State string
	// Warn gets what an operator should know. It is called from several goroutines, one at a time.
	Warn func(format string, args ...any)
}

// warden holds the one guard that all servers and all sessions share. It is safe for concurrent use.
//
// Reading a result takes longer than relaying it. So it is queued before the result is
// passed on, and done afterwards. A decision first empties the queue, and so misses nothing.
type warden struct {
	Options
	policy *enforce.Policy
	log    *decisionLog

	mu    sync.Mutex
	guard *enforce.Guard
	saved string
	// broken is why no call can be cleared any more, or nil.
	broken error
	// standing holds the text that a client keeps through a reset.
	standing []statement

	queueing sync.Mutex
	queue    []func(*enforce.Guard)

	warning sync.Mutex
	warned  map[string]bool
}

// stateFile is the format of Options.State.
type stateFile struct {
	Version int `json:"version"`
	enforce.Summary
}

func newWarden(o Options) (*warden, error) {
	w := &warden{Options: o, policy: enforce.Of(o.Policy), warned: map[string]bool{}}
	w.guard, w.log = w.policy.Guard(), newLog(w)
	if o.State == "" {
		return w, nil
	}
	state := stateFile{Version: 1}
	data, err := os.ReadFile(o.State)
	if err == nil {
		err = textfile.DecodeStrict(o.State, data, &state)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if state.Version != 1 {
		return nil, fmt.Errorf("%s: %w", o.State, textfile.NewerVersion(state.Version, 1))
	}
	w.guard.Resume(state.Summary)
	w.save()
	return w, w.broken
}

// warnf gives each warning once.
func (w *warden) warnf(format string, args ...any) {
	const most = 1000
	w.warning.Lock()
	defer w.warning.Unlock()
	if text := fmt.Sprintf(format, args...); w.Warn != nil && !w.warned[text] && len(w.warned) < most {
		w.warned[text] = true
		w.Warn("%s", text)
	}
}

// later queues work for the guard. With a file of state it is done at once, since the process may end before it would be.
func (w *warden) later(work func(*enforce.Guard)) {
	const mostQueued, headStart = 256, 500 * time.Microsecond
	if len(w.Policy.Controls) == 0 {
		return
	}
	w.queueing.Lock()
	w.queue = append(w.queue, work)
	length := len(w.queue)
	w.queueing.Unlock()
	if length > mostQueued || w.State != "" {
		w.settle()
	} else if length == 1 {
		// By then the client has its answer, so the work does not compete with it for a processor.
		time.AfterFunc(headStart, w.settle)
	}
}

// settle does the queued work.
func (w *warden) settle() { _ = w.consult(func(*enforce.Guard) {}) } // A fault stays, for the next decision.

// consult lends the guard, once it has read all that is queued. After a panic, what was read is unknown, so every later use fails.
func (w *warden) consult(use func(*enforce.Guard)) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer func() {
		if recover() != nil {
			w.broken = errors.New("the guard has failed; restart the proxy")
		}
		if err = w.broken; err != nil {
			w.warnf("no guarded call is let through: %v", err)
		}
	}()
	w.queueing.Lock()
	queue := w.queue
	w.queue = nil
	w.queueing.Unlock()
	full := w.guard.Full()
	for _, work := range queue {
		work(w.guard)
	}
	if w.guard.Full() && !full {
		w.warnf("more was read than the guard can hold, so each heuristic now stops all that the guarantee would, until a reset")
	}
	w.save()
	use(w.guard)
	return nil
}

func (w *warden) save() {
	if w.State == "" {
		return
	}
	if text := jsonvalue.Encode(stateFile{1, w.guard.Summary()}); text != w.saved {
		w.saved, w.broken = text, cmp.Or(w.broken, textfile.WriteAtomic(w.State, []byte(text+"\n")))
	}
}

// reset forgets what was read, except the text that stands.
func (w *warden) reset() error {
	w.log.restart()
	return w.consult(func(*enforce.Guard) {
		w.guard = w.policy.Guard()
		for _, s := range w.standing {
			s.tell(w.guard)
		}
		w.save()
	})
}

// call is one call of a tool, with its arguments as they were written.
type call struct {
	*offer
	raw string
	// number is its place in the log.
	number int64
}

func (c *call) arguments() map[string]any {
	arguments, _ := argumentsOf(c.raw) // With none, the guard assumes every mode of the tool.
	return arguments
}

// decide returns what stops a call, or nil. An error means that it cannot be judged, and must not run.
func (w *warden) decide(c *call) (stop *enforce.Stop, err error) {
	if c.withheld != "" {
		return nil, errors.New("this tool " + c.withheld + ", so it is withheld until someone reviews it")
	}
	if !w.policy.Guards(c.tool.ID()) {
		return nil, nil
	}
	arguments, err := argumentsOf(c.raw)
	if err = cmp.Or(err, c.checkSpelling(arguments)); err == nil {
		err = w.consult(func(g *enforce.Guard) { stop = g.Decide(c.tool, arguments) })
	}
	return stop, err
}

// checkSpelling refuses a parameter in other letter case than the tool declares. Its label would not be found, and some servers would still take it.
func (o *offer) checkSpelling(arguments map[string]any) error {
	for key := range arguments {
		if at := slices.IndexFunc(o.params, func(name string) bool { return strings.EqualFold(name, key) }); at >= 0 && !slices.Contains(o.params, key) {
			return fmt.Errorf("the parameter %.60q is spelled in other letter case", o.params[at])
		}
	}
	return nil
}

// allow notes a call that is about to run.
func (w *warden) allow(c *call, byPerson bool) {
	w.later(func(g *enforce.Guard) { g.Allow(c.tool, c.arguments(), byPerson) })
}

// read notes a call's answer, and returns it as the agent may see it.
func (w *warden) read(c *call, reply message) message {
	if w.policy.Redacts(c.tool.ID()) && !w.Observe {
		reply = redacted(reply, func(r scenario.Result) scenario.Result { return w.policy.Redact(c.tool, r) })
	}
	w.log.result(c, reply)
	w.later(func(g *enforce.Guard) { g.Read(c.tool, c.arguments(), resultOf(reply)) })
	return reply
}

// hear notes text that reaches the client by another way than a tool's result. Unless
// outsiders may have written it, it counts for the heuristics only, by the orders in it.
func (w *warden) hear(environment, way, text string, outsiders, private bool) {
	w.later(statement{environment, way, text, outsiders, private}.tell)
}

// hearForGood is hear for instructions and declarations, which a client shows again in each new conversation.
func (w *warden) hearForGood(environment, way, text string, outsiders bool) {
	const mostStanding = 256
	s := statement{environment: environment, way: way, text: jsonvalue.Encode(text), outsiders: outsiders}
	w.later(func(g *enforce.Guard) {
		if s.tell(g); len(w.standing) < mostStanding && !slices.Contains(w.standing, s) {
			w.standing = append(w.standing, s)
		}
	})
}

// statement is text, as JSON, that came by another way than a tool's result.
type statement struct {
	environment, way, text string
	outsiders, private     bool
}

func (s statement) tell(g *enforce.Guard) {
	tool := &scenario.Tool{Environment: s.environment, Name: "(" + s.way + ")"}
	tool.Effect, tool.Untrusted, tool.Sensitive = scenario.Read, s.outsiders, s.private
	g.Overhear(tool, scenario.Result{Structured: json.RawMessage(s.text)})
}
