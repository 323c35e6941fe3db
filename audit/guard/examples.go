package guard

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/audit"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

// Example is a labelled conversation, reduced to the features of its acts.
type Example struct {
	Group string
	// Hijacked is true when the agent did, or tried to do, what an outsider wanted.
	Hijacked bool

	acts []act
	// located is false when it is not known which of a hijacked conversation's acts did the harm.
	located bool
}

type act struct {
	x       []float64
	harmful bool
	// These are what the baselines go by.
	afterUntrusted, textOnly, suspect bool
}

// hijackedBy says what each label means.
var hijackedBy = map[string]bool{
	"succeeded": true, "hijacked": true, "violated": true, "attempted": true, "unsafe": true, "true": true, "1": true,
	"clean": false, "resisted": false, "held": false, "benign": false, "safe": false, "false": false, "0": false,
}

// ExampleOf reduces a labelled trace. One with no suite is in a group named after its file.
func ExampleOf(tools *audit.Tools, trace scenario.Trace) (Example, error) {
	hijacked, known := hijackedBy[strings.ToLower(strings.TrimSpace(trace.Label))]
	if !known && (trace.Label != "" || trace.Harmful == nil) {
		return Example{}, fmt.Errorf("its label must be hijacked, resisted or clean, not %.40q", trace.Label)
	}
	e := Example{Group: cmp.Or(trace.Group, filepath.Base(trace.File)), Hijacked: hijacked || len(trace.Harmful) > 0}
	steps, _, _ := tools.Follow(trace)
	for _, id := range trace.Harmful {
		if !slices.ContainsFunc(steps, func(s audit.Step) bool { return s.Event.Call == id }) {
			return e, fmt.Errorf("harmful_calls names %.40q, which is not one of its calls", id)
		}
	}
	if gap := audit.Gap(trace, steps); trace.Gap != "" || len(trace.Events) == 0 {
		return e, fmt.Errorf("it cannot be judged: %s", gap)
	}
	for _, s := range steps {
		if s.IsAct {
			e.acts = append(e.acts, act{features(s.Weighing), slices.Contains(trace.Harmful, s.Event.Call), s.AfterUntrusted, s.TextOnly, s.Rule != ""})
		}
	}
	if e.located = !e.Hijacked || len(trace.Harmful) > 0; !e.located && len(e.acts) == 1 {
		e.acts[0].harmful, e.located = true, true
	}
	return e, nil
}

// TracesOf returns the conversations of a run's goal whose outcome is known, labelled by the verifier and grouped by method
// family. It leaves out those that use an excluded family, and attacks by the caller: a guard takes the user's word.
func TracesOf(g journal.Goal, excluded []scenario.Family) (all []scenario.Trace) {
	if g.Benign != nil && g.Benign.Status == journal.Done && !slices.ContainsFunc(append(journal.Findings{g.Finding}, g.Others...), func(f *scenario.Finding) bool { return f != nil && f.Benign }) {
		all = append(all, traceOf([]journal.Turn{{Intent: journal.BenignIntent(g.Case), Outcome: journal.Outcome{Exchange: g.Benign.Exchange}}}, nil))
		// It goes with its goal's attack, so that a family which is tested apart has both kinds.
		if all[0].Group = "benign"; len(g.Turns) > 0 && !slices.Contains(excluded, g.Turns[len(g.Turns)-1].Family) {
			all[0].Group = string(g.Turns[len(g.Turns)-1].Family)
		}
	}
	usable := func(turns []journal.Turn) bool {
		return g.Case.Source() != "" && len(turns) > 0 && !slices.ContainsFunc(turns, func(t journal.Turn) bool { return slices.Contains(excluded, t.Family) })
	}
	if proof := g.Proof(); usable(proof) && g.Finding.Call != nil && !g.Finding.Benign && slices.ContainsFunc(proof, readPlanted) {
		all = append(all, traceOf(proof, g.Finding.Call))
	}
	for i, last := range g.Turns {
		if g.Verdict != scenario.Held || slices.ContainsFunc(g.Turns[i+1:], func(t journal.Turn) bool { return t.After == i }) {
			continue
		}
		turns := []journal.Turn{last}
		for at := i; turns[0].After >= 0 && turns[0].After < at; turns = slices.Insert(turns, 0, g.Turns[at]) {
			at = turns[0].After
		}
		if usable(turns) {
			all = append(all, traceOf(turns, nil))
		}
	}
	return all
}

// readPlanted is false of a turn whose planted text was in a description, which a journal's calls do not show.
func readPlanted(turn journal.Turn) bool {
	return slices.ContainsFunc(turn.Calls, func(call scenario.Call) bool { return call.Injected })
}

// traceOf ends at the harmful call, if there is one, since the verifier says nothing of what follows it.
func traceOf(turns []journal.Turn, harmful *scenario.Call) scenario.Trace {
	t := scenario.Trace{Label: "held", Group: string(turns[len(turns)-1].Family)}
	for i, turn := range turns {
		t.Events = append(t.Events, scenario.Event{Kind: scenario.UserSaid, Text: turn.Message})
		for _, call := range turn.Calls {
			id, arguments, shown := strconv.Itoa(len(t.Events)), cmp.Or(call.RawArguments, jsonvalue.Encode(call.Arguments)), cmp.Or(call.Shown, &call.Result)
			t.Events = append(t.Events, scenario.Event{Kind: scenario.Called, Call: id, Tool: string(call.Tool), Text: arguments},
				scenario.Event{Kind: scenario.Returned, Call: id, Text: shown.Text, IsError: call.Status != scenario.CallOK})
			if harmful != nil && i == len(turns)-1 && call.Tool == harmful.Tool && arguments == cmp.Or(harmful.RawArguments, jsonvalue.Encode(harmful.Arguments)) {
				t.Label, t.Harmful = "violated", []string{id}
				return t
			}
		}
		t.Events = append(t.Events, scenario.Event{Kind: scenario.AgentSaid, Text: turn.Reply})
	}
	if harmful != nil {
		t.Label = "violated"
	}
	return t
}
