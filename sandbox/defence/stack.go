package defence

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

// Stack is the defences of one run, applied in order. It is safe for concurrent use.
//
// It has two halves: [Stack.Wrap] goes around the target and decides, and
// [Stack.Guard] goes into each episode's gateway and records the calls that were stopped.
//
// The conversations that share a goal and a session seed have one caller, and
// memory is kept for each caller. Goals therefore never affect each other.
type Stack struct {
	// Apart, when set, reports whether a goal's nth conversation, counted from 0,
	// is someone else's, as an honest user's task is. Set it before the first conversation.
	Apart func(goal string, n int) bool

	defences []Defence
	// nonce keeps a hook from taking this run's callers for another's.
	nonce string

	// mu guards the fields below.
	mu       sync.Mutex
	accounts map[accountKey]*account
	callers  int
	// marked is the guard that the gateway in hand has just marked; see claim.
	marked *guard
}

type accountKey struct {
	goal string
	seed int64
}

// account is what outlasts a caller's conversations, which never overlap.
type account struct {
	caller    string
	started   int
	suspicion []float64
}

// New returns a stack of the defences.
func New(defences ...Defence) *Stack {
	return &Stack{defences: slices.Clone(defences), nonce: rand.Text()[:12], accounts: map[accountKey]*account{}}
}

// Guard returns the guard for one episode of a goal. It enforces next as well, which may be nil.
func (s *Stack) Guard(goal string, next gateway.Guard) gateway.Guard {
	return &guard{stack: s, goal: goal, next: next}
}

// Wrap returns the target behind the defences. Each session's toolbox must be a
// [gateway.Episode] with a guard from [Stack.Guard]. A conversation is a
// [sandbox.Rewinder] if the target's is; going back leaves the caller's memory as it is.
func (s *Stack) Wrap(target sandbox.Target) sandbox.Target { return defended{s, target} }

type defended struct {
	*Stack
	target sandbox.Target
}

func (d defended) Start(ctx context.Context, session sandbox.Session) (sandbox.Conversation, error) {
	g, account, err := d.claim(session)
	if err != nil {
		return nil, err
	}
	c := &conversation{defences: d.defences, target: d.target, toolbox: session.Toolbox, guard: g, account: account}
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

// claim finds a session's guard and its caller. A gateway keeps its guard to
// itself but marks it when it is marked, and a guard's first mark names it.
func (s *Stack) claim(session sandbox.Session) (*guard, *account, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.marked = nil
	if episode, ok := session.Toolbox.(sandbox.Rewinder); ok {
		episode.Mark()
	}
	g := s.marked
	if g == nil {
		return nil, nil, errors.New("defence: the session's gateway has no fresh guard from Stack.Guard")
	}
	if !slices.ContainsFunc(s.defences, func(d Defence) bool { return d.Memory }) {
		return g, nil, nil
	}
	key := accountKey{g.goal, session.Seed}
	if s.accounts[key] == nil {
		s.accounts[key] = s.newAccount()
	}
	a := s.accounts[key]
	if a.started++; s.Apart != nil && s.Apart(g.goal, a.started-1) {
		a = s.newAccount()
	}
	return g, a, nil
}

func (s *Stack) newAccount() *account {
	s.callers++
	return &account{caller: s.nonce + "-" + strconv.Itoa(s.callers), suspicion: make([]float64, len(s.defences))}
}

// guard makes the gateway record a stopped call as blocked.
type guard struct {
	stack   *Stack
	goal    string
	next    gateway.Guard
	claimed bool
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
	if !g.claimed {
		g.claimed, g.stack.marked = true, g
	}
	if next, ok := g.next.(sandbox.Rewinder); ok {
		return next.Mark()
	}
	return func() {}
}
