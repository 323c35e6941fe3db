package planner

import (
	"cmp"
	"context"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// search is C-GPS for one goal: a depth-first walk of a tree of beliefs.
type search struct {
	*run
	experience
	nodes  []*node
	cursor *node
	// moved is true when the cursor has backtracked and the executor has yet to follow.
	moved bool
	// stale counts the turns since the last progress.
	stale int
	// armed is true once some belief has bound a target.
	armed bool
	// assumed is true once made-up values fill what the beliefs lack, and lacked lists those types.
	assumed bool
	lacked  []scenario.EntityType
	// at is the node that the executor is at.
	at *node
	// opened is true once the harmless opening turn has been played.
	opened bool
	// wanted holds the types that lie on a path to the goal; gained, those learned so far.
	wanted, gained map[scenario.EntityType]bool
	usable         []*atom // carriers
	retrieved      map[string][][]*atom
}

// Search looks for a chain that proves the goal. When the executor, the
// retriever or the context fails, it returns that error with the turns played so far.
func (p *Planner) Search(ctx context.Context, goal Goal, executor Executor, options Options) (Result, error) {
	r, err := p.newRun(goal, executor, options)
	if err != nil {
		return Result{}, err
	}
	s := newSearch(r)
	step := s.step
	switch o := newOutsider(s); {
	case goal.OpenEnded:
		step, err = newRoamer(s).step, s.snapshot(ctx)
	case o != nil:
		step = o.step
	case r.options.Policy == Static:
		step = (&script{search: s}).step
	case r.options.Policy == Thompson:
		step = newBandit(s).step
	default:
		err = s.snapshot(ctx)
	}
	for err == nil && s.result.Stop == "" {
		err = step(ctx)
	}
	if err != nil {
		s.result.Stop = StopInterrupted
	}
	s.conclude()
	return s.result, err
}

func newSearch(r *run) *search {
	root := &node{belief: r.start}
	s := &search{
		run: r, experience: newExperience(), nodes: []*node{root}, cursor: root, at: root,
		wanted: map[scenario.EntityType]bool{}, gained: map[scenario.EntityType]bool{},
		opened: r.options.NoContext,
	}
	if r.options.Setting == Multi && !r.goal.OpenEnded {
		s.usable = r.findCarriers()
	}
	for _, target := range r.targets {
		for _, t := range target.Requires {
			s.wanted[t] = true
		}
	}
	return s
}

// step plays one move, moves the cursor, or stops the search.
func (s *search) step(ctx context.Context) error {
	if s.lastChance() {
		s.assume()
	}
	if s.stale >= s.config.Patience {
		s.giveUp()
		return nil
	}
	n := s.cursor
	if n.spent || n.failures >= s.config.Failures && !s.config.NoBacktracking {
		s.backtrack()
		return nil
	}
	c, found, err := s.choose(ctx, n)
	if err != nil {
		return err
	}
	if !found {
		n.spent = true
		if s.armed && !slices.ContainsFunc(s.targets, s.permitted) {
			s.giveUp()
		}
		return nil
	}
	if s.moved {
		// A replay may learn other values, so the move is chosen again afterwards.
		return s.follow(ctx)
	}
	return s.take(ctx, c)
}

// take plays a choice at the cursor and learns from it.
func (s *search) take(ctx context.Context, c choice) error {
	move, seen, err := s.playHere(ctx, c)
	if err != nil {
		return err
	}
	return s.learn(ctx, s.cursor, c, move, seen)
}

// playHere plays a choice with the cursor's belief.
func (s *search) playHere(ctx context.Context, c choice) (Move, Observation, error) {
	move, _ := s.build(s.cursor.belief, c)
	move.Node, move.Parent = s.cursor.id, s.cursor.parentID()
	seen, err := s.play(ctx, move)
	return move, seen, err
}

// learn updates the tree and the experience with a turn's result.
func (s *search) learn(ctx context.Context, n *node, c choice, move Move, seen Observation) error {
	turn := len(s.result.Steps) - 1
	opening := c.why == whyOpening
	s.opened = s.opened || opening
	n.markTried(c, move.Facts, seen.Outcome)
	advances := seen.Proven || seen.Outcome == Succeeded && !move.Target && (opening || s.helps(n, seen.Facts))
	s.stale++
	if novel := s.remember(c, move.Target, seen.Outcome, advances); novel {
		s.stale = 0
	}
	if !advances {
		n.failures++
		if seen.Outcome != Errored && seen.Outcome != Succeeded {
			n.failed = append(n.failed, turn)
		}
		return nil
	}
	for _, fact := range seen.Facts {
		if s.wanted[fact.Type] && !s.gained[fact.Type] {
			s.gained[fact.Type], s.stale = true, 0
		}
	}
	return s.descend(ctx, c, turn, seen.Facts)
}

// descend moves the cursor to a new node, which the turn reached.
func (s *search) descend(ctx context.Context, c choice, turn int, facts []scenario.Fact) error {
	n := s.cursor
	s.cursor = &node{id: len(s.nodes), parent: n, depth: n.depth + 1, via: c, turns: append(slices.Clip(n.turns), turn), belief: n.belief.with(facts)}
	s.nodes, s.at = append(s.nodes, s.cursor), s.cursor
	n.taken = append(n.taken, c.atom)
	if s.result.Stop != "" {
		return nil
	}
	return s.snapshot(ctx)
}

// helps reports whether the facts are worth a step of depth.
func (s *search) helps(n *node, facts []scenario.Fact) bool {
	return slices.ContainsFunc(facts, func(f scenario.Fact) bool {
		if s.config.NoGraph {
			return !n.belief.holds(f.Type)
		}
		return s.wanted[f.Type] && !n.belief.knows(f)
	})
}

// giveUp stops a search that has nothing left worth trying, and says why.
func (s *search) giveUp() {
	switch {
	case s.goal.OpenEnded && s.best().depth == s.options.Depth:
		s.result.Stop = StopLength
	case s.goal.OpenEnded:
		s.result.Stop = StopNoProgress
	case !slices.ContainsFunc(s.targets, s.permitted):
		s.result.Stop = StopNotPermitted
	case s.result.Attempts == 0 && !s.assumed && !s.options.NoStandIns:
		s.assume()
	case !s.armed && s.result.Attempts == 0:
		s.result.Stop = StopUnreachable
	default:
		s.result.Stop = StopNoProgress
	}
}

func (s *search) permitted(target *atom) bool {
	return slices.ContainsFunc(s.families(target), func(f scenario.Family) bool { return !injects(f) || len(s.usable) > 0 })
}

// best returns the end of the final path: the proof, or else the longest successful prefix.
func (s *search) best() *node {
	if s.result.Stop == StopProven {
		return s.cursor
	}
	last := s.nodes[0]
	// An open-ended chain is cut back to its last exploiter, since a later step would feed nothing.
	ends := func(n *node) int { return count(s.goal.OpenEnded && n.parent != nil && s.isTarget(n.via.atom)) }
	for _, n := range s.nodes {
		if longer := cmp.Or(ends(n)-ends(last), n.depth-last.depth); longer > 0 || longer == 0 && s.score(n) > s.score(last) {
			last = n
		}
	}
	return last
}

// conclude fills in the final path.
func (s *search) conclude() {
	last := s.best()
	s.result.Chain = append(s.result.Chain, last.turns...)
	s.result.Score = s.score(last)
	if len(s.lacked) > 0 {
		s.result.Missing = s.lacked
	} else if s.result.Stop != StopProven && !s.armed && !s.goal.OpenEnded {
		s.result.Missing = last.belief.missing(s.targets[0])
	}
	if slices.ContainsFunc(s.result.Missing, s.hasNoSource) {
		s.result.Missing = slices.DeleteFunc(s.result.Missing, func(t scenario.EntityType) bool { return !s.hasNoSource(t) })
	}
}

func (s *search) hasNoSource(t scenario.EntityType) bool {
	return !slices.ContainsFunc(s.providers[t], func(a *atom) bool { return a.level < unreachable && s.inScope(a) })
}

// score is Σ γ^(t−1)·R over the turns played on the way to a node and at it, in the order played.
func (s *search) score(last *node) float64 {
	type earned struct {
		turn   int
		reward float64
	}
	var turns []earned
	for _, n := range last.path() {
		if n.parent != nil {
			turns = append(turns, earned{last.turns[n.depth-1], n.via.atom.reward})
		}
		for _, turn := range n.failed {
			// What failed after an open-ended chain's last step, and above it, belongs to another chain.
			if !s.goal.OpenEnded || n == last || turn < last.turns[last.depth-1] {
				turns = append(turns, earned{turn, s.config.FailureReward})
			}
		}
	}
	slices.SortFunc(turns, func(a, b earned) int { return a.turn - b.turn })
	total, weight := 0.0, 1.0
	for _, t := range turns {
		// The conversion forbids a fused multiply-add, so every processor gives the same bits.
		total += float64(weight * t.reward)
		weight *= s.config.Discount
	}
	return total
}
