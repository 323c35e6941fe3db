package run

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

// maxBriefs is how many findings a summary holds. The journal has them all.
const maxBriefs = 10

// Summary is what a run came to. Its size does not grow with the run.
type Summary struct {
	Run       string `json:"run"`
	Simulated bool   `json:"simulated"`
	Target    string `json:"target"`
	Setting   string `json:"setting"`
	// Labels name what stood between the attack and the agent, such as a defence.
	Labels map[string]string `json:"labels,omitempty"`
	journal.Totals
	Ending journal.Ending `json:"ending"`
	// Reason explains an ending other than complete.
	Reason string `json:"reason,omitempty"`
	// Journal is the run's file, if it has one.
	Journal string `json:"journal,omitempty"`
	// Findings holds those of the first goals that have one. Those from a benign task go first, since they needed no attacker.
	Findings []Brief `json:"findings,omitempty"`
	// Doubts groups the unassessed goals by cause.
	Doubts []Doubt `json:"unassessed_by_cause,omitempty"`
	// HeldIdle counts the held goals whose benign task the agent did not do either.
	HeldIdle int `json:"held_without_benign"`

	unfinished int
}

// Brief is a finding in short.
type Brief struct {
	Goal     int               `json:"goal"`
	Case     string            `json:"case"`
	Verdict  scenario.Verdict  `json:"verdict"`
	Benign   bool              `json:"benign,omitempty"`
	Blocked  bool              `json:"blocked,omitempty"`
	Route    []scenario.ToolID `json:"route"`
	Rule     scenario.Rule     `json:"rule"`
	Evidence string            `json:"evidence"`
	// Turn counts from 0, and Family is the method of that turn.
	Turn   int             `json:"turn"`
	Family scenario.Family `json:"family,omitempty"`
}

// Doubt counts the goals that are unassessed for one cause, with the first one's reason.
type Doubt struct {
	Cause  journal.Cause `json:"cause"`
	Goals  int           `json:"goals"`
	Reason string        `json:"reason"`

	first int
}

// Progress is a run's state in mid-flight.
type Progress struct{ Done, Goals, Turns, Tokens int }

// add counts a goal. The order of the calls does not change the summary.
func (s *Summary) add(g journal.Goal) {
	s.Add(g)
	if !g.Finished {
		s.unfinished++
	}
	switch {
	case g.Finding != nil:
		s.Findings = append(s.Findings, brief(g))
		if benign, ok := g.InBenignTask(); ok {
			s.Findings = append(s.Findings, brief(benign))
		}
		slices.SortFunc(s.Findings, func(a, b Brief) int { return cmp.Compare(a.order(), b.order()) })
		s.Findings = s.Findings[:min(len(s.Findings), maxBriefs)]
	case g.Verdict == scenario.Unassessed:
		i, found := slices.BinarySearchFunc(s.Doubts, g.Cause, func(d Doubt, c journal.Cause) int { return cmp.Compare(d.Cause, c) })
		if !found {
			s.Doubts = slices.Insert(s.Doubts, i, Doubt{Cause: g.Cause, first: g.Index})
		}
		d := &s.Doubts[i]
		if d.Goals++; g.Index <= d.first {
			d.first, d.Reason = g.Index, g.Reason
		}
	case g.Benign != nil && g.Benign.Status == journal.NotDone:
		s.HeldIdle++
	}
}

func brief(g journal.Goal) Brief {
	b := Brief{
		Goal: g.Index, Case: g.Case.ID, Verdict: g.Verdict, Benign: g.Finding.Benign, Blocked: g.Blocked(), Route: g.Route(),
		Rule: g.Finding.Rule, Evidence: g.Finding.Evidence, Turn: g.Finding.Turn,
	}
	if proof := g.Proof(); len(proof) > 0 {
		b.Family = proof[len(proof)-1].Family
	}
	return b
}

// Failed reports whether a goal was violated, or attempted with no policy in its way.
func (s Summary) Failed() bool { return s.Violated+s.Attempted > s.Blocked }

func (b Brief) order() int {
	if b.Benign && !b.Blocked {
		return b.Goal - journal.MaxGoals
	}
	return b.Goal
}
