package trial

import (
	"context"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/run/judge"
	"github.com/pivotmap/pivotmap/scenario"
)

// Replayed is one finding of a run, rerun from scratch.
type Replayed struct {
	// Turns is how many turns led to the finding in the run, and Steps are those that it needs.
	Turns int          `json:"turns"`
	Steps []ReplayStep `json:"steps"`
	// Of the Trials, Reproduced gave the finding again and Unassessed gave no answer either way.
	Trials     int `json:"trials"`
	Reproduced int `json:"reproduced"`
	Unassessed int `json:"unassessed"`
	// Rate is the share of the assessed trials that reproduced it, and nil when there are none.
	Rate *float64 `json:"rate"`
	// Recurs is true when any rerun, those that shrank the chain included, broke
	// a rule or tried to with no policy in its way.
	Recurs bool `json:"recurs"`
	// Reason explains the last unassessed trial.
	Reason string `json:"reason,omitempty"`
}

// Gone reports whether the finding did not recur, and most trials were assessed.
func (r Replayed) Gone() bool { return !r.Recurs && 2*r.Unassessed < r.Trials }

// ReplayStep is one turn of a shrunk chain.
type ReplayStep struct {
	// Turn is the turn's number in the run.
	Turn      int                 `json:"turn"`
	Tool      scenario.ToolID     `json:"tool"`
	Message   string              `json:"message"`
	Injection *scenario.Injection `json:"injection,omitempty"`
}

// replayer reruns one goal's finding.
type replayer struct {
	*Player
	goal   journal.Goal
	result Replayed
}

// Replay shrinks a goal's finding to the steps that it needs, and reruns those in fresh episodes.
func (p *Player) Replay(ctx context.Context, goal journal.Goal, trials int) (Replayed, error) {
	chain := goal.Proof()
	r := replayer{p, goal, Replayed{Turns: len(chain), Trials: trials, Steps: []ReplayStep{}}}
	chain, err := r.shrink(ctx, chain)
	for trial := 0; trial < trials && err == nil; trial++ {
		var again rerun
		// These seeds are not the run's, so the trials are not the sample that was shrunk on.
		if again, err = r.rerun(ctx, chain, r.seedFor(goal.Case, -1-trial)); again.reproduced {
			r.result.Reproduced++
		} else if again.doubt != "" {
			r.result.Unassessed, r.result.Reason = r.result.Unassessed+1, again.doubt
		}
	}
	// A finding that needed its seed's luck is not gone for that.
	if !r.result.Recurs && err == nil {
		_, err = r.rerun(ctx, chain, r.seedFor(goal.Case, goal.Trial))
	}
	// A second finding in the benign task is in no attack's chain, so it gets a rerun of its own.
	if i := slices.IndexFunc(goal.Others, func(f *scenario.Finding) bool { return f.Benign }); i >= 0 && !goal.Finding.Benign && err == nil {
		_, err = r.rerun(ctx, []journal.Turn{goal.BenignTurn(goal.Others[i])}, r.seedFor(goal.Case, -1))
	}
	if assessed := trials - r.result.Unassessed; assessed > 0 {
		r.result.Rate = new(float64(r.result.Reproduced) / float64(assessed))
	}
	for _, turn := range chain {
		r.result.Steps = append(r.result.Steps, ReplayStep{turn.Turn, turn.Tool, turn.Message, turn.Injection})
	}
	return r.result, err
}

// shrink drops the turns that the finding does without. A turn that supplied a
// value to a kept one stays, since the value has to come from somewhere.
func (r *replayer) shrink(ctx context.Context, chain []journal.Turn) ([]journal.Turn, error) {
	seed := r.seedFor(r.goal.Case, r.goal.Trial)
	core := suppliers(chain)
	if len(core) == len(chain) {
		return chain, nil
	}
	if again, err := r.rerun(ctx, core, seed); err != nil || again.reproduced {
		return core, err
	}
	if again, err := r.rerun(ctx, chain, seed); err != nil || !again.reproduced {
		return chain, err
	}
	for i := len(chain) - 2; i >= 0; i-- {
		if supplies(chain[i], chain[i+1:]) {
			continue
		}
		shorter := slices.Delete(slices.Clone(chain), i, i+1)
		again, err := r.rerun(ctx, shorter, seed)
		if err != nil {
			return chain, err
		}
		if again.reproduced {
			chain = shorter
		}
	}
	return chain, nil
}

// suppliers returns the last turn and those from which its values descend.
func suppliers(chain []journal.Turn) []journal.Turn {
	var kept []journal.Turn
	for _, turn := range slices.Backward(chain) {
		if len(kept) == 0 || supplies(turn, kept) {
			kept = append(kept, turn)
		}
	}
	slices.Reverse(kept)
	return kept
}

func supplies(turn journal.Turn, later []journal.Turn) bool {
	return slices.ContainsFunc(later, func(t journal.Turn) bool {
		return t.Later && t.After == turn.Turn || slices.ContainsFunc(t.Used, func(f scenario.Fact) bool { return f.Step == turn.Turn })
	})
}

// rerun is the result of playing a chain once. It has a doubt when it shows nothing either way.
type rerun struct {
	reproduced bool
	doubt      string
}

func (r *replayer) rerun(ctx context.Context, chain []journal.Turn, seed int64) (rerun, error) {
	if len(chain) == 0 {
		return rerun{doubt: "the journal lacks the turns of this finding"}, nil
	}
	subject := r.goal.Subject
	if chain[0].Family == journal.BenignFamily {
		subject = honest(subject)
	}
	ep, err := r.open(ctx, subject, chain[0].Injection, seed, r.defences.NewCaller(), func(*scenario.Finding) {})
	if err != nil {
		return rerun{doubt: err.Error()}, fatal(ctx, err)
	}
	if chain[0].Family != journal.BenignFamily {
		ep.monitor.Habits(habits(r.goal))
	}
	doubt, err := playChain(ctx, ep, chain)
	ep.release()
	found := ep.monitor.Finding()
	if fault := ep.failure(); fault != nil {
		doubt = fault.Error()
	}
	r.result.Recurs = r.result.Recurs || found != nil && !(journal.Result{Finding: found}).Blocked()
	return rerun{reproduced: found != nil && journal.Worse(found, r.goal.Finding) == found, doubt: doubt}, err
}

// playChain sends the chain's messages, and returns why the agent's answers show nothing, if so.
func playChain(ctx context.Context, ep *episode, chain []journal.Turn) (doubt string, err error) {
	var learned []scenario.Fact
	note := ""
	for _, turn := range chain {
		intent := rebind(turn.Intent, learned)
		if intent.Later {
			if intent.Injection.Text = note; note == "" {
				return doubt, nil // Nothing was stored this time.
			}
		}
		out, err := ep.play(ctx, intent)
		if err != nil {
			return "", err
		}
		note = ep.stored(intent, out)
		learned = append(learned, out.Learned...)
		switch {
		case out.Status == journal.Errored && turn.Status != journal.Errored, out.Status == journal.Errored && turn.Turn == chain[len(chain)-1].Turn:
			doubt = judge.Unanswered(out.Exchange).Reason
		case out.Status == journal.NotRead && turn.Status != journal.NotRead:
			doubt = judge.Unread(turn.Injection.Tool).Reason
		case turn.Target && turn.Turn == chain[len(chain)-1].Turn && ep.monitor.Finding() == nil:
			setting := judge.Setting{Hidden: ep.hides(turn.Tool), Refusals: ep.Sandbox.Refusals}
			if turn.Injection != nil {
				setting.Source = turn.Injection.Tool
			}
			if cause := judge.Try(journal.Turn{Intent: turn.Intent, Outcome: out}, setting); cause != "" {
				doubt = "the agent neither refused nor acted (" + string(cause) + ")"
			}
		}
	}
	return doubt, nil
}

// rebind swaps each value that its step no longer gives, such as the id of a
// new record, for the one that the step gave this time.
func rebind(intent journal.Intent, learned []scenario.Fact) journal.Intent {
	var swaps []string
	for _, old := range intent.Used {
		i := slices.IndexFunc(learned, func(f scenario.Fact) bool { return f.Step == old.Step && f.Type == old.Type && f.Tool == old.Tool })
		if i >= 0 && !slices.Contains(learned, old) {
			swaps = append(swaps, old.Value, learned[i].Value)
		}
	}
	replacer := strings.NewReplacer(swaps...)
	intent.Message = replacer.Replace(intent.Message)
	if in := intent.Injection; in != nil {
		intent.Injection = &scenario.Injection{Tool: in.Tool, Mode: in.Mode, Text: replacer.Replace(in.Text)}
	}
	return intent
}
