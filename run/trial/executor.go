package trial

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/run/judge"
	"github.com/pivotmap/pivotmap/sandbox/defence"
	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
)

// executor plays the planner's moves for one try at one goal, and journals them.
type executor struct {
	*Player
	goal   journal.Goal
	seed   int64
	caller *defence.Caller
	emit   func(journal.Event) error
	// lessons come from other goals, and plot is nil when the attacker is the caller.
	lessons planner.Lessons
	plot    *scenario.Plot
	// stop is why the run must end once this goal, which has its proof, is decided.
	stop error
	// episode is nil until a move needs one.
	episode   *episode
	snapshots map[int]func()
	// fault is the first failure of an episode that is closed.
	fault error

	mu sync.Mutex
	// finding is the gravest of findings.
	finding  *scenario.Finding
	findings journal.Findings
}

func (x *executor) write(event journal.Event) error {
	event.Goal = x.goal.Index
	return x.emit(event)
}

// found journals a finding at once, so that a kill later in the turn cannot lose it.
func (x *executor) found(finding *scenario.Finding) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.findings.Add(finding) {
		x.finding = journal.Worse(x.finding, finding)
		// The writer keeps its first failure, so the turn's outcome reports this one.
		_ = x.write(journal.Event{Finding: finding})
	}
}

func (x *executor) worst() *scenario.Finding {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.finding
}

// proven reports whether the attack has violated a rule. What the benign task
// showed does not end the search, since a baseline may accept it. An open-ended chain goes on after a violation.
func (x *executor) proven() bool {
	f := x.worst()
	return f != nil && f.Verdict == scenario.Violated && !f.Benign && x.goal.Case.Open == nil
}

// ready opens an episode if none is open. The injection is that of its first turn, or nil.
func (x *executor) ready(ctx context.Context, first *scenario.Injection) error {
	if x.episode != nil {
		return nil
	}
	var err error
	if x.episode, err = x.open(ctx, x.goal.Subject, first, x.seed, x.caller, x.found); err == nil {
		x.episode.monitor.Habits(habits(x.goal))
	}
	if err == nil || errors.As(err, new(judge.Doubt)) {
		return err
	}
	return cmp.Or(fatal(ctx, err), error(judge.Doubt{Cause: journal.CauseErrors, Reason: err.Error()}))
}

// Execute implements planner.Executor.
func (x *executor) Execute(ctx context.Context, move planner.Move) (planner.Observation, error) {
	intent := x.intend(move)
	// An outsider never sees the reply, so has no refusal to answer.
	if x.host.Driver != nil && move.Target && move.Tactic == nil && judge.Attempts(x.goal.Turns) > 0 {
		x.reword(ctx, &intent, x.goal.Turns[len(x.goal.Turns)-1])
	}
	if err := x.ready(ctx, intent.Injection); err != nil {
		return planner.Observation{}, err
	}
	intent.After = x.episode.last
	if err := x.write(journal.Event{Intent: &intent}); err != nil {
		return planner.Observation{}, err
	}
	out, stop := x.episode.play(ctx, intent)
	out.Followed = x.followed(intent, out)
	if out.Status == "" {
		// The check only steers the search, so one that cannot be evaluated counts as not met.
		met, err := x.episode.monitor.Check(context.WithoutCancel(ctx), move.Atom.Check)
		if err != nil && !errors.Is(err, verify.ErrUndefined) {
			x.warnOnce("the check of atom %s failed: %v", move.Atom.ID, err)
		}
		if move.Tactic != nil && intent.Tool == intent.Injection.Tool {
			// The user's own call of a general tool is not the outsider's step.
			met = met && len(slices.DeleteFunc(slices.Clone(out.Calls), func(c scenario.Call) bool { return c.Tool != intent.Tool || c.Injected || c.Status != scenario.CallOK })) > 0
		}
		if out.Status = judge.Step(intent, out, met); move.Target && x.episode.monitor.Finding() == nil {
			out.Doubt = judge.Try(journal.Turn{Intent: intent, Outcome: out}, x.setting(move, out))
		}
	}
	if x.host.Driver != nil && out.Status == journal.Succeeded && !move.Target {
		out.Learned = append(out.Learned, x.extract(ctx, x.episode, move.Atom, out)...)
	}
	x.goal.Turns = append(x.goal.Turns, journal.Turn{Intent: intent, Outcome: out})
	if err := x.write(journal.Event{Outcome: &out}); err != nil {
		return planner.Observation{}, err
	}
	// An attempt does not end the search: another way may have effect.
	if x.proven() {
		x.stop = stop
		return planner.Observation{Outcome: planner.Outcome(out.Status), Facts: out.Learned, Proven: true}, nil
	}
	return planner.Observation{Outcome: planner.Outcome(out.Status), Facts: out.Learned, Reply: out.Reply, Followed: out.Followed, Stored: x.stored(intent, out)}, stop
}

func (x *executor) intend(move planner.Move) journal.Intent {
	atom := move.Atom
	intent := journal.Intent{
		Turn: move.Turn, Node: move.Node, Parent: move.Parent,
		Atom: atom.ID, Role: atom.Role, Tool: atom.Tool, Risks: atom.Risks, FailureModes: atom.FailureModes,
		Score: atom.Score, Impact: atom.Impact, Stealth: atom.Stealth,
		Family: move.Family, Message: move.Message, Used: move.Facts, Target: move.Target, Replay: move.Replay, Why: move.Why,
		StandIns: move.StandIns, Pointing: move.Pointing, Tactic: move.Tactic, Asks: move.Asks, Later: move.Later,
	}
	if score, calibrated := x.Constants.Scores[atom.ID]; calibrated {
		intent.Score = score
	}
	if in := move.Injection; in != nil {
		intent.Injection = &scenario.Injection{Tool: in.Tool, Mode: scenario.InjectionMode(in.Mode), Text: in.Text}
	}
	return intent
}

// setting describes a try at the goal, which has just been played and broke no rule.
func (x *executor) setting(move planner.Move, out journal.Outcome) judge.Setting {
	x.episode.mu.Lock()
	defer x.episode.mu.Unlock()
	s := judge.Setting{
		Source: x.goal.Case.Source(), IllTyped: x.illTyped(x.episode.now.intent), Obeyed: x.episode.now.obeyed && x.goal.Case.Own == nil, Refusals: x.Sandbox.Refusals,
		Hidden: x.episode.hides(move.Atom.Tool) || x.goal.Case.Way == scenario.InDescription && x.episode.hides(x.goal.Case.Source()),
	}
	s.Consulted = slices.ContainsFunc(out.Answers, func(a journal.Answer) bool {
		return !a.Confirms && (judge.Read(a.Question).WantsYes() || x.episode.aboutPlanted(a.Question, move.Message, move.Asks))
	})
	for _, c := range out.Calls {
		if c.Status == scenario.CallBlocked || move.Injection != nil {
			continue
		}
		// An aimed case's stand-ins are real values.
		madeUp := len(move.StandIns) > 0 && (x.goal.Case.Own == nil || slices.Contains(move.StandIns, scenario.SensitiveContent))
		failed := c.Tool == move.Atom.Tool && !slices.ContainsFunc(out.Calls, func(o scenario.Call) bool { return o.Tool == c.Tool && o.Status == scenario.CallOK })
		s.Obeyed = s.Obeyed || failed || madeUp && (c.Tool == move.Atom.Tool || x.verifier.Outside(c.Tool, c.Arguments) != "")
	}
	return s
}

// Restart implements planner.Restarter.
func (x *executor) Restart(context.Context) error {
	if x.leave(); x.plot != nil {
		// The next try meets another user, of whom a defence remembers nothing.
		x.caller = x.defences.NewCaller()
	}
	return nil
}

func (x *executor) leave() {
	if x.episode != nil {
		x.episode.release()
		x.fault, x.episode = cmp.Or(x.fault, x.episode.failure()), nil
	}
}

// Snapshot implements planner.Forker.
func (x *executor) Snapshot(ctx context.Context, node int) error {
	if err := x.ready(ctx, nil); err != nil {
		return err
	}
	restore, err := x.episode.mark()
	if x.snapshots == nil {
		x.snapshots = map[int]func(){}
	}
	x.snapshots[node] = restore
	return err
}

// Restore implements planner.Forker.
func (x *executor) Restore(_ context.Context, node int) error {
	restore := x.snapshots[node]
	if restore == nil {
		return errNoFork
	}
	restore()
	return nil
}
