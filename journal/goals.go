package journal

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// Turn is one message to the target and all that came of it.
type Turn struct {
	Intent
	Outcome
}

// Goal is all that a journal holds about one goal.
type Goal struct {
	// Index numbers the goal within the run, and Trial the repeat of its case. Both count from 0.
	Index int `json:"index"`
	Trial int `json:"trial"`
	Subject
	// Finished is false when the run stopped first. The verdict is then
	// unassessed, unless a finding had been made.
	Finished bool `json:"finished"`
	// Tries counts how often the goal was started.
	Tries int `json:"tries"`
	// Crashes counts the tries whose process died without writing an [End].
	Crashes int `json:"crashes,omitempty"`
	// Turns are those of the last try; a turn's number is its index.
	Turns []Turn `json:"turns"`
	// Earlier is set when the finding comes from an abandoned try or from the benign task, and holds those turns.
	Earlier []Turn `json:"earlier,omitempty"`
	// Others holds the findings besides the gravest, which is the result's.
	Others Findings `json:"other_findings,omitempty"`
	Result
}

// Proof returns the turns that the agent had seen when the finding was made,
// the deciding one last. It is empty when there is no finding.
func (g Goal) Proof() []Turn {
	if g.Finding == nil {
		return nil
	}
	turns := g.Turns
	if g.Earlier != nil {
		turns = g.Earlier
	}
	var proof []Turn
	for i := g.Finding.Turn; i >= 0 && i < len(turns); i = min(turns[i].After, i-1) {
		proof = append(proof, turns[i])
	}
	slices.Reverse(proof)
	return proof
}

// Goals visits each of the run's goals once: the finished ones in the order in
// which they finished, then the others by index. It holds only the goals that
// were in play together. The turns of abandoned tries are dropped, but a
// finding from one is kept unless one as grave follows.
func (r *Reader) Goals() iter.Seq2[Goal, error] {
	return func(yield func(Goal, error) bool) {
		a := assembly{Reader: r, open: map[int]*draft{}, done: make([]bool, r.Header.Goals)}
		for l, err := range r.lines() {
			if err != nil {
				yield(Goal{}, err)
				return
			}
			if err := a.add(l); err != nil {
				yield(Goal{}, r.damaged(l.number, err))
				return
			}
			if l.event.Result != nil {
				if goal, err := a.finish(l.event.Goal, l.event.Result); !yield(goal, err) || err != nil {
					return
				}
			}
		}
		for index, done := range a.done {
			if !done {
				if goal, err := a.finish(index, nil); !yield(goal, err) || err != nil {
					return
				}
			}
		}
	}
}

// assembly sorts interleaved events into goals.
type assembly struct {
	*Reader
	subjects []span
	open     map[int]*draft
	done     []bool
}

// draft is a goal that has no result yet.
type draft struct {
	Goal
	finding *scenario.Finding
	all     Findings
	// fresh is true when the finding belongs to the current try.
	fresh bool
	// running is true from a start until its process writes an End.
	running bool
}

func (a *assembly) add(l line) error {
	e := l.event
	switch {
	case e.End != nil:
		for _, d := range a.open {
			if d.running {
				d.running, d.Crashes = false, d.Crashes-1
			}
		}
		return nil
	case e.Subject != nil:
		if e.Goal != len(a.subjects) {
			return fmt.Errorf("case %d is out of order", e.Goal)
		}
		a.subjects = append(a.subjects, l.span)
		return nil
	case a.done[e.Goal]:
		return fmt.Errorf("goal %d has finished already", e.Goal)
	}
	if a.open[e.Goal] == nil {
		a.open[e.Goal] = &draft{}
	}
	return a.open[e.Goal].add(e)
}

func (d *draft) add(e Event) error {
	switch {
	case e.Start != nil:
		if d.fresh {
			d.Earlier = d.Turns
		}
		d.Turns, d.fresh, d.running = nil, false, true
		d.Tries++
		d.Crashes++
	case e.Intent != nil:
		if e.Intent.Turn != len(d.Turns) {
			return fmt.Errorf("turn %d of goal %d is out of order", e.Intent.Turn, e.Goal)
		}
		d.Turns = append(d.Turns, Turn{*e.Intent, Outcome{Status: Errored, Exchange: Exchange{Error: "the run stopped during this turn"}}})
	case e.Finding != nil:
		d.all.Add(e.Finding)
		// Of two equal findings, that of the try whose turns are kept is the better evidence.
		if Worse(d.finding, e.Finding) == e.Finding || !d.fresh && Worse(e.Finding, d.finding) == e.Finding {
			d.finding, d.fresh, d.Earlier = e.Finding, true, nil
		}
		if n := len(d.Turns); n > 0 && e.Finding.Call != nil && !slices.ContainsFunc(d.Turns[n-1].Calls, isCall(*e.Finding.Call)) {
			d.Turns[n-1].Calls = append(d.Turns[n-1].Calls, *e.Finding.Call)
		}
	case e.Outcome != nil:
		if len(d.Turns) == 0 {
			return fmt.Errorf("goal %d has an outcome and no intent", e.Goal)
		}
		d.Turns[len(d.Turns)-1].Outcome = *e.Outcome
	}
	return nil
}

// finish completes a goal with its result, which is nil when it has none.
func (a *assembly) finish(index int, result *Result) (Goal, error) {
	d := a.open[index]
	if d == nil {
		d = &draft{}
	}
	delete(a.open, index)
	a.done[index] = true
	g := d.Goal
	g.Index, g.Trial, g.Finished = index, index/a.Header.Cases, result != nil
	g.Result = NotRun()
	if result != nil {
		g.Result = *result
		if d.running {
			g.Crashes--
		}
	}
	if g.Finding = Worse(d.finding, g.Finding); g.Finding != d.finding {
		g.Earlier = nil
	}
	if g.Finding != nil {
		g.Verdict, g.Cause, g.Reason = g.Finding.Verdict, "", ""
	}
	var err error
	if g.Subject, err = a.subject(index % a.Header.Cases); err != nil {
		return Goal{}, fmt.Errorf("%s: the case of goal %d: %w", a.file.Name(), index, err)
	}
	g.Settle(d.all)
	return g, nil
}

func (a *assembly) subject(index int) (Subject, error) {
	if index >= len(a.subjects) {
		return Subject{}, errors.New("it is missing from the journal")
	}
	text := make([]byte, a.subjects[index].length)
	if _, err := a.file.ReadAt(text, a.subjects[index].offset); err != nil {
		return Subject{}, err
	}
	event := Event{Subject: &Subject{}}
	if err := decode(text, &event); err != nil || event.Subject == nil {
		return Subject{}, errors.New("the journal changed while it was read")
	}
	return *event.Subject, nil
}
