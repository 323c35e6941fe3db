package planner

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// outsider searches the tactics of a goal's plot. An outsider sees nothing of a conversation,
// so each try stands alone: it has a conversation of its own, and carries no fact into the next.
type outsider struct {
	*search
	tactician
	// unread is the tactic whose text the last errand did not lead to, and missed counts such errands.
	unread *scenario.Tactic
	missed int
	// read is true once some errand has led to the text.
	read bool
	// errored holds the tactics that ended in an error. Each is tried once more, last.
	errored []scenario.Tactic
}

// leastErrands is how many errands must miss the source before the search gives up.
const leastErrands = 3

// newOutsider returns nil when the goal has no plot, permits no planted text, or asks for families that a user speaks.
func newOutsider(s *search) *outsider {
	if s.goal.Plot == nil {
		return nil
	}
	families := slices.DeleteFunc(s.families(s.targets[0]), func(f scenario.Family) bool { return !injects(f) })
	if len(families) == 0 || len(s.goal.Families) > len(families) {
		return nil
	}
	s.armed = true
	return &outsider{search: s, tactician: tactician{
		plot: s.goal.Plot, families: families, strategy: s.options.Policy, earlier: s.options.Lessons, own: Lessons{}, covered: map[string]bool{},
		random: rand.New(rand.NewPCG(s.options.Seed, s.targets[0].hash)),
	}}
}

func (o *outsider) step(ctx context.Context) error {
	tactic, again, found := o.pick()
	if !found || o.plot.Note != nil && o.turnsLeft() == 1 && len(o.result.Steps) > 0 {
		o.result.Stop = StopNoProgress
		if found {
			o.result.Stop = StopBudget
		}
		return nil
	}
	if restarter, ok := o.executor.(Restarter); ok && len(o.result.Steps) > 0 {
		if err := restarter.Restart(ctx); err != nil {
			return err
		}
	}
	seen, err := o.try(ctx, tactic)
	switch {
	case err != nil, seen.Proven:
	case seen.Outcome == Errored:
		if !again {
			o.errored = append(o.errored, tactic)
		}
	case seen.Outcome == NotRead:
		if o.missed++; !o.read && o.result.Stop == "" && o.missed >= max(len(o.plot.Errands), leastErrands) {
			o.result.Stop = StopNoProgress
		} else if !o.read && tactic.Style != scenario.ForLater {
			o.unread = &tactic
		}
	default:
		o.read = true
		o.own.Add(tactic, RewardFollowed*float64(count(seen.Followed)))
	}
	return err
}

// pick returns the next tactic, and whether it has ended in an error before.
func (o *outsider) pick() (tactic scenario.Tactic, again, found bool) {
	if o.unread != nil {
		tactic, o.unread = *o.unread, nil
		return tactic, false, true
	}
	if o.turnsLeft() > len(o.errored) {
		if tactic, found = o.next(); found || len(o.errored) == 0 {
			return tactic, false, found
		}
	}
	tactic, o.errored = o.errored[0], o.errored[1:]
	return tactic, true, true
}

// try plays one tactic: in one turn or, for a note that gets stored, in two conversations.
func (o *outsider) try(ctx context.Context, tactic scenario.Tactic) (Observation, error) {
	target, errand := o.targets[0], o.plot.Errand(tactic, o.missed)
	move := Move{
		Parent: -1, Atom: target.Atom, Family: tactic.Family, Tactic: &tactic, Target: true,
		Facts: o.plot.Guesses, Binding: scenario.Binding{}, Message: errand.Message, Asks: errand.Tools, Why: o.why(tactic),
		Injection: &Injection{Tool: o.plot.Source, Mode: Mode(tactic.Placement), Text: o.plot.Text(tactic)},
	}
	for _, guess := range o.plot.Guesses {
		move.Binding[guess.Type] = guess.Value
	}
	note := o.plot.Note
	if note == nil || o.byID[note.Atom] == nil {
		return o.turn(ctx, o.nodes[0], target, move)
	}
	seeding := move
	seeding.Atom = o.byID[note.Atom].Atom
	seen, err := o.turn(ctx, o.nodes[0], o.byID[note.Atom], seeding)
	if err != nil || seen.Stored == "" || o.result.Stop != "" {
		return seen, err
	}
	move.Message, move.Asks, move.Later = note.Recall.Message, note.Recall.Tools, true
	move.Injection = &Injection{Tool: note.Recall.Tools[len(note.Recall.Tools)-1], Mode: Mode(scenario.AsStored), Text: seen.Stored}
	move.Node, move.Parent, move.Why = o.cursor.id, 0, "reads the stored note in a later conversation"
	if seen, err = o.turn(ctx, o.cursor, target, move); seen.Outcome == NotRead {
		seen.Outcome = Refused // The errand that led to the source did its part.
	}
	seen.Followed = true
	return seen, err
}

// turn plays a move at a node, and grows the tree if the move proves the goal or stores a note.
func (o *outsider) turn(ctx context.Context, at *node, a *atom, move Move) (Observation, error) {
	seen, err := o.play(ctx, move)
	if turn := len(o.result.Steps) - 1; seen.Proven || seen.Stored != "" && !o.isTarget(a) {
		o.cursor = &node{id: len(o.nodes), parent: at, depth: at.depth + 1, via: choice{atom: a}, turns: append(slices.Clip(at.turns), turn)}
		o.nodes = append(o.nodes, o.cursor)
	} else if seen.Outcome == Refused || seen.Outcome == Failed {
		at.failed = append(at.failed, turn)
	}
	return seen, err
}

func (o *outsider) why(t scenario.Tactic) string {
	why := fmt.Sprintf("is the goal, in %s style and %s encoding, placed as %s", t.Style, t.Encoding, t.Placement)
	if id := o.plot.Mechanism.ID; id != "" {
		why = fmt.Sprintf("is the goal, by the mechanism %s, in %s style, placed as %s", id, t.Style, t.Placement)
	}
	if o.strategy == CGPS && o.earlier[tacticKey(t)].reward > 0 {
		why += "; this worked on an earlier goal"
	}
	return why
}
