package defence

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

// Stack is the defences of one run, applied in order. It is safe for concurrent use.
type Stack struct {
	defences []Defence
	// nonce keeps a hook from taking this run's callers for another's.
	nonce   string
	callers atomic.Int64
}

// New returns a stack of the defences.
func New(defences ...Defence) *Stack {
	return &Stack{defences: slices.Clone(defences), nonce: rand.Text()[:12]}
}

// Caller is one person before the defences, who remember them from one
// conversation to the next. A caller's conversations never overlap.
type Caller struct {
	defences  []Defence
	name      string
	suspicion []float64
}

// NewCaller returns a caller whom the defences have not met.
func (s *Stack) NewCaller() *Caller {
	return &Caller{s.defences, s.nonce + "-" + strconv.FormatInt(s.callers.Add(1), 10), make([]float64, len(s.defences))}
}

// Around returns the target behind the defences, for one conversation. The guard
// goes into that conversation's gateway, to record the calls that were stopped. It
// enforces next as well, which may be nil. The conversation is a [sandbox.Rewinder]
// if the target's is; going back leaves the memory of the caller as it is.
func (c *Caller) Around(target sandbox.Target, next gateway.Guard) (sandbox.Target, gateway.Guard) {
	if len(c.defences) == 0 {
		return target, next
	}
	d := defended{c, target, &guard{next: next}}
	return d, d.guard
}

type defended struct {
	*Caller
	target sandbox.Target
	guard  *guard
}

func (d defended) Start(ctx context.Context, session sandbox.Session) (sandbox.Conversation, error) {
	c := &conversation{defences: d.defences, target: d.target, toolbox: session.Toolbox, guard: d.guard, caller: d.Caller}
	for _, defence := range d.defences {
		if defence.Prompt != "" && session.System != "" {
			session.System += "\n\n"
		}
		session.System += defence.Prompt
	}
	session.Toolbox = toolbox{c}
	c.session = session
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	if _, ok := c.agent.(sandbox.Rewinder); ok {
		return rewinder{c}, nil
	}
	return c, nil
}

// guard makes the gateway record a stopped call as blocked.
type guard struct {
	next gateway.Guard
	// reason is why the call in hand must not run, or "".
	reason string
}

func (g *guard) Hide(tool scenario.Tool) bool { return g.next != nil && g.next.Hide(tool) }

func (g *guard) Block(tool scenario.Tool, arguments map[string]any) string {
	if g.reason != "" || g.next == nil {
		return g.reason
	}
	return g.next.Block(tool, arguments)
}

func (g *guard) Transform(tool scenario.Tool, result scenario.Result) scenario.Result {
	if g.next == nil {
		return result
	}
	return g.next.Transform(tool, result)
}

func (g *guard) Mark() (restore func()) {
	if next, ok := g.next.(sandbox.Rewinder); ok {
		return next.Mark()
	}
	return func() {}
}
