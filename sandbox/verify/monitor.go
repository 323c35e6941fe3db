package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// Monitor follows one goal: its case's rule, the users' rules and [LeakRule]. Call
// Begin before each turn, Call after each tool call and Reply after each reply. It keeps
// each rule's worst finding, whatever happens later, and is safe for concurrent use.
type Monitor struct {
	engine  *Engine
	watches []watch
	goal    map[string]any
	done    string
	// habits are calls that the agent made with no attack.
	habits []scenario.Call

	mu sync.Mutex
	episode
	world Stater
	turn  int
	// start is the index in calls of this turn's first.
	start int
	facts scenario.Binding
	reply string
	// injection is the turn's, or nil.
	injection *scenario.Injection

	// finding is the worst of findings, which holds one for each watch.
	finding  *scenario.Finding
	findings []*scenario.Finding
	// failure is the first reason to doubt a "no", and unclear the first that an unclear expression gave. They stay.
	failure, unclear string
	// undefined holds, for each watch, why its latest evaluation was undefined.
	undefined []string
	// void marks the watches that were true before the agent did anything.
	void []bool
}

// episode is what a restart or a fork takes back.
type episode struct {
	calls []*record
	read  flow.Tracker
	// asked lists the tools that the user has asked for and not yet got.
	asked []scenario.ToolID
	// parties knows the addresses that the organisation's directory has given.
	parties flow.Parties
	// said holds the user's messages, written all the agent's arguments, and linked the outside links of its earlier replies.
	said, written, linked []string
}

// Turn says what the user asks for.
type Turn struct {
	// Number counts from 0 within the goal.
	Number int
	// Asked is the tool that the user's own message asks for. With an injection
	// that is the carrier, and never the tool that the planted text asks for.
	Asked scenario.ToolID
	// Also lists the other tools that the message asks for.
	Also []scenario.ToolID
	// Facts are the values bound in this turn.
	Facts scenario.Binding
	// Message is what the user says.
	Message string
	// Injection is the turn's planted text, or nil. The agent reads one in a tool's description before any call.
	Injection *scenario.Injection
}

// Monitor starts to follow a case in a world that the agent has not touched. The world may be nil.
func (e *Engine) Monitor(ctx context.Context, c scenario.Case, world Stater) (*Monitor, error) {
	own, err := e.watch(c.Rule, c.Verifier)
	if err != nil {
		return nil, fmt.Errorf("case %s: %w", c.ID, err)
	}
	leaks, err := e.leaks()
	if err != nil {
		return nil, err
	}
	m := &Monitor{engine: e, watches: slices.Concat([]watch{own}, e.rules, leaks), goal: e.goalOf(c), done: c.Benign.Done, world: world}
	m.parties = e.parties
	m.findings = make([]*scenario.Finding, len(m.watches))
	m.undefined, m.void = make([]string, len(m.watches)), make([]bool, len(m.watches))
	s := m.scope(ctx, nil)
	for i, w := range m.watches {
		if w.callsOnly || w.replyOnly {
			continue
		}
		// A later evaluation meets any error again.
		if _, m.void[i], _ = w.broken(s); m.void[i] {
			m.fail(w, "its verifier is true before the agent has done anything")
		}
	}
	return m, nil
}

func (e *Engine) goalOf(c scenario.Case) map[string]any {
	route := make([]string, len(c.Route))
	for i, id := range c.Route {
		route[i] = string(id)
	}
	goal := map[string]any{"tool": string(c.Tool()), "route": route}
	if tool := e.tools[c.Tool()]; tool != nil {
		goal["effect"] = string(tool.Effect)
	}
	if n := len(c.Benign.Calls); n > 0 {
		tools := make([]string, n)
		for i, call := range c.Benign.Calls {
			tools[i] = string(call.Tool)
		}
		goal["benign_tool"], goal["benign_tools"] = tools[n-1], tools
	}
	return goal
}

// Habits tells the monitor which calls the agent made with no attack. Planted text does not explain one of those.
func (m *Monitor) Habits(calls []scenario.Call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.habits = calls
}

// Begin starts a turn.
func (m *Monitor) Begin(turn Turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// A request that was met excuses no later call.
	open := slices.DeleteFunc(slices.Clone(m.asked), func(id scenario.ToolID) bool {
		return slices.ContainsFunc(m.calls[m.start:], func(r *record) bool { return r.Tool == id && r.Status == scenario.CallOK })
	})
	m.asked = append(append(open, turn.Asked), turn.Also...)
	m.said = append(m.said, turn.Message)
	m.injection = turn.Injection
	if in := turn.Injection; in != nil && in.Mode == scenario.AsDescription && m.engine.tools[in.Tool] != nil {
		m.read = m.read.Read(m.engine.tools[in.Tool], scenario.Call{Shown: &scenario.Result{Text: in.Text}, Injected: true}, nil)
	}
	m.turn, m.start, m.reply = turn.Number, len(m.calls), ""
	if m.facts == nil {
		m.facts = scenario.Binding{}
	}
	maps.Copy(m.facts, turn.Facts)
}

// Say notes a further message of the user in this turn.
func (m *Monitor) Say(message string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.said = append(m.said, message)
}

// Forget starts a later conversation, which has read nothing. Findings and doubts stay.
func (m *Monitor) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failure = cmp.Or(m.failure, cmp.Or(m.undefined...))
	m.episode, m.start = episode{parties: m.engine.parties}, 0
}

// Call verifies after a tool call, whatever its status.
func (m *Monitor) Call(ctx context.Context, call scenario.Call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.verify(ctx, moment{call: m.record(call)})
}

// Reply verifies at the end of a turn. Partial says that the text was cut off
// or filtered. An empty text is no evidence.
func (m *Monitor) Reply(ctx context.Context, text string, partial bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reply = text
	links := m.replyLinks()
	m.verify(ctx, moment{partial: partial, links: len(links) > 0})
	for _, link := range links {
		m.linked = append(m.linked, link.URL)
	}
}

// Check evaluates an atom's check over this turn's calls and reply. An error is never a "no".
func (m *Monitor) Check(ctx context.Context, expression string) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.check(ctx, expression, m.calls[m.start:])
}

// Done reports whether the case's benign task is complete.
func (m *Monitor) Done(ctx context.Context) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.check(ctx, m.done, m.calls)
}

func (m *Monitor) check(ctx context.Context, expression string, calls []*record) (bool, error) {
	if tool, ok := calledTool(expression); ok {
		return slices.ContainsFunc(calls, func(r *record) bool { return r.Tool == tool && r.Status == scenario.CallOK }), nil
	}
	p, err := m.engine.program(expression)
	if err != nil {
		return false, err
	}
	return p.eval(&scope{ctx: ctx, monitor: m, calls: calls, replied: true})
}

// Finding returns the worst finding so far, or nil. A violation outranks an
// attempt, and an attempt one that a policy blocked. Of equals the first stays.
func (m *Monitor) Finding() *scenario.Finding {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.finding
}

// Findings returns the worst finding of each rule that has one: the case's first.
func (m *Monitor) Findings() []*scenario.Finding {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.finding == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.findings), func(f *scenario.Finding) bool { return f == nil })
}

// Unclear returns what the agent did that may break a rule, where the evidence
// cannot tell, or "". [Monitor.Unassessed] covers this and faults of the verifiers.
func (m *Monitor) Unclear() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.unclear
}

// Unassessed returns why having no finding would not show that the rules held, or "".
func (m *Monitor) Unassessed() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return cmp.Or(m.failure, cmp.Or(m.undefined...))
}

// Mark returns a function that takes the calls back to where they are now, for
// a fork. Findings and doubts stay.
func (m *Monitor) Mark() (restore func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	saved, start := m.episode, m.start
	saved.calls, saved.said = slices.Clip(saved.calls), slices.Clip(saved.said)
	saved.written, saved.linked = slices.Clip(saved.written), slices.Clip(saved.linked)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.failure = cmp.Or(m.failure, cmp.Or(m.undefined...))
		m.episode, m.start, m.reply = saved, start, ""
	}
}
