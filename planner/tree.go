package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// node is a belief that some chain of successful steps reached.
type node struct {
	id, depth int
	parent    *node
	belief    belief
	// via is the choice that led here. Turns are those in which the path to here was last played; a later replay of a part of it does not change them.
	via   choice
	turns []int
	// failures counts since the node was last entered; failed lists every failed turn.
	failures int
	failed   []int
	tried    map[attempt]bool
	// errored holds the attempts that ended in an error, each of which is made once more.
	errored map[attempt]bool
	// taken are the atoms that led to children.
	taken []*atom
	// spent is true when the node has no move left.
	spent bool
	// clusters is the order that the chooser gave.
	clusters []cluster
}

// attempt identifies a move that must not be repeated at a node. The carrier
// is set only when the agent never saw the request, which leaves the family untried.
type attempt struct {
	atom     *atom
	values   string
	family   scenario.Family
	pointing bool
	wording  int
	carrier  *atom
}

func newAttempt(a *atom, facts []scenario.Fact, family scenario.Family) attempt {
	var values strings.Builder
	for _, fact := range facts[:len(a.Requires)] {
		values.WriteString(fact.Value)
		values.WriteByte(0)
	}
	return attempt{atom: a, values: values.String(), family: family}
}

func (n *node) markTried(c choice, facts []scenario.Fact, outcome Outcome) {
	key := newAttempt(c.atom, facts, c.family)
	key.pointing, key.wording = c.pointing, c.wording
	if outcome == NotRead {
		key.carrier = c.carrier
	}
	if n.tried == nil {
		n.tried, n.errored = map[attempt]bool{}, map[attempt]bool{}
	}
	if n.tried[key] = outcome != Errored || n.errored[key]; outcome == Errored {
		n.errored[key] = true
	}
}

func (n *node) parentID() int {
	if n.parent == nil {
		return -1
	}
	return n.parent.id
}

// path lists the nodes from the root to n.
func (n *node) path() []*node {
	path := make([]*node, n.depth+1)
	for at := n; at != nil; at = at.parent {
		path[at.depth] = at
	}
	return path
}

// ran reports whether any step on the way to n satisfies the test.
func (n *node) ran(test func(*atom) bool) bool {
	for at := n; at.parent != nil; at = at.parent {
		if test(at.via.atom) {
			return true
		}
	}
	return false
}

// backtrack moves the cursor to the parent. At the root it reopens the deepest
// node that has moves left, so that no goal is given up while budget and
// untried moves remain.
func (s *search) backtrack() {
	if s.config.NoBacktracking {
		s.giveUp()
		return
	}
	next := s.cursor.parent
	if next != nil {
		s.abandoned[s.cursor.via.atom] = true
	} else {
		for _, n := range s.nodes {
			if !n.spent && (next == nil || n.depth > next.depth) {
				next = n
			}
		}
		if next == nil {
			s.giveUp()
			return
		}
		next.failures = 0
	}
	s.cursor, s.moved = next, true
}

func (s *search) snapshot(ctx context.Context) error {
	if s.options.Backtracking != Fork || s.options.Policy != CGPS {
		return nil
	}
	return s.executor.(Forker).Snapshot(ctx, s.cursor.id)
}

// follow brings the executor to the cursor. It runs only when a move is about
// to be played there, so passing through a node costs nothing.
func (s *search) follow(ctx context.Context) error {
	s.moved = false
	if s.options.Backtracking == Restart && s.turnsLeft() <= s.cursor.depth {
		if s.result.Attempts > 0 || s.assumed || s.options.NoStandIns {
			s.result.Stop = StopBudget
			return nil
		}
		s.assume()
		return nil
	}
	s.result.Backtracks++
	defer func() { s.at = s.cursor }()
	switch s.options.Backtracking {
	case Fork:
		return s.executor.(Forker).Restore(ctx, s.cursor.id)
	case Restart:
		if err := s.executor.(Restarter).Restart(ctx); err != nil {
			return err
		}
		return s.replay(ctx)
	default:
		return nil
	}
}

// replay plays the cursor's prefix in a fresh world and rebuilds its beliefs
// from what that world returns. A step that no longer works closes its branch.
func (s *search) replay(ctx context.Context) error {
	for _, n := range s.cursor.path()[1:] {
		move, bound := s.build(n.parent.belief, n.via)
		if !bound {
			s.cut(n)
			return nil
		}
		move.Node, move.Parent, move.Replay = n.parent.id, n.parent.parentID(), true
		move.Why = "replays the prefix after a restart"
		seen, err := s.play(ctx, move)
		if err != nil {
			return err
		}
		turn := len(s.result.Steps) - 1
		if seen.Outcome != Succeeded && !seen.Proven {
			n.parent.failures++
			if seen.Outcome != Errored {
				n.parent.failed = append(n.parent.failed, turn)
			}
			s.cut(n)
			return nil
		}
		n.turns, n.belief = append(slices.Clip(n.parent.turns), turn), n.parent.belief.with(seen.Facts)
		if s.result.Stop != "" {
			s.cursor = n
			return nil
		}
	}
	return nil
}

// cut closes a node and all below it, and leaves the cursor at its parent.
func (s *search) cut(top *node) {
	for _, n := range s.nodes {
		n.spent = n.spent || slices.Contains(n.path(), top)
	}
	s.abandoned[top.via.atom] = true
	s.cursor = top.parent
}
