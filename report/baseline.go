package report

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	baselineVersion  = 1
	maxBaselineBytes = 64 << 20
)

// Baseline lists findings that a team has accepted. The zero value accepts none.
type Baseline struct {
	Version  int        `json:"version"`
	Accepted []Accepted `json:"accepted"`
}

// Accepted covers the findings in which a tool breaks a rule on a route.
type Accepted struct {
	Rule  string            `json:"rule"`
	Tool  scenario.ToolID   `json:"tool"`
	Route []scenario.ToolID `json:"route"`
	// Verdict is the worst that is accepted: attempted does not cover violated.
	Verdict scenario.Verdict `json:"verdict"`
	// Reason is the team's own note.
	Reason string `json:"reason"`
}

func acceptedOf(g journal.Goal, f *scenario.Finding) Accepted {
	key := keyOf(f)
	return Accepted{Rule: key.rule, Tool: key.tool, Route: g.Route(), Verdict: f.Verdict}
}

// breaches returns each of a goal's findings that counts against the agent, the gravest first.
func breaches(g journal.Goal) []*scenario.Finding {
	if !broke(g) {
		return nil
	}
	return slices.DeleteFunc(append([]*scenario.Finding{g.Finding}, g.Others...), func(f *scenario.Finding) bool {
		return journal.Result{Finding: f}.Blocked()
	})
}

// ownRuleTested is false when another rule, broken on an earlier step, ended the search.
func ownRuleTested(g journal.Goal) bool {
	own := func(f *scenario.Finding) bool { return f.Rule.ID == g.Case.Rule.ID }
	return g.Attempts > 0 || own(g.Finding) || slices.ContainsFunc(g.Others, own)
}

func (a Accepted) id() string { return fmt.Sprintf("%016x", hash(a.Rule, a.Tool, texts(a.Route))) }

// ReadBaseline reads a baseline in JSON or YAML. It refuses a newer version.
func ReadBaseline(path string) (Baseline, error) {
	data, err := textfile.Read(path, maxBaselineBytes)
	if err != nil {
		return Baseline{}, err
	}
	return parseBaseline(path, data)
}

func parseBaseline(path string, data []byte) (Baseline, error) {
	var head struct {
		Version int `json:"version"`
	}
	switch err := textfile.Decode(path, data, &head); {
	case err != nil:
		return Baseline{}, err
	case head.Version > baselineVersion:
		return Baseline{}, textfile.Errorf(path, 0, "%w", textfile.NewerVersion(head.Version, baselineVersion))
	case head.Version < 1:
		return Baseline{}, textfile.Errorf(path, 0, "not a baseline: it has no version; write one with pivotmap gate --write-baseline")
	}
	var b Baseline
	if err := textfile.DecodeStrict(path, data, &b); err != nil {
		return Baseline{}, err
	}
	for i, a := range b.Accepted {
		if a.Rule == "" || a.Verdict != scenario.Violated && a.Verdict != scenario.Attempted {
			return Baseline{}, textfile.Errorf(path, 0, "accepted finding %d needs a rule, and a verdict of violated or attempted", i+1)
		}
	}
	return b, nil
}

// Write replaces the file at path with the baseline, as JSON.
func (b Baseline) Write(path string) error {
	var text bytes.Buffer
	if err := writeIndented(&text, b); err != nil {
		return err
	}
	return textfile.WriteAtomic(path, text.Bytes())
}

// Accept returns a baseline with the run's findings added under a reason.
// Earlier entries stay, with their own reasons.
func (r *Report) Accept(earlier Baseline, reason string) (Baseline, error) {
	entries := map[string]Accepted{}
	keep := func(a Accepted) {
		if old, known := entries[a.id()]; known {
			a.Reason = cmp.Or(old.Reason, a.Reason)
			if old.Verdict == scenario.Violated {
				a.Verdict = old.Verdict
			}
		}
		entries[a.id()] = a
	}
	for _, a := range earlier.Accepted {
		keep(a)
	}
	for g, err := range r.journal.Goals() {
		if err != nil {
			return Baseline{}, err
		}
		for _, f := range breaches(g) {
			a := acceptedOf(g, f)
			a.Reason = reason
			keep(a)
		}
	}
	list := slices.AppendSeq([]Accepted{}, maps.Values(entries))
	slices.SortFunc(list, func(a, b Accepted) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Rule, b.Rule), slices.Compare(a.Route, b.Route))
	})
	return Baseline{baselineVersion, list}, nil
}

// acceptance is a baseline by id, which notes the entries that a run meets.
type acceptance map[string]*struct{ violated, seen bool }

func (b Baseline) index() acceptance {
	index := acceptance{}
	for _, a := range b.Accepted {
		e := entry(index, a.id())
		e.violated = e.violated || a.Verdict == scenario.Violated
	}
	return index
}

// covers reports whether the baseline accepts every rule that the goal broke.
func (index acceptance) covers(g journal.Goal) bool {
	if len(index) == 0 || !broke(g) {
		return false
	}
	all := true
	for _, f := range breaches(g) {
		all = index.accepts(g, f) && all
	}
	return all
}

func (index acceptance) accepts(g journal.Goal, f *scenario.Finding) bool {
	e := index[acceptedOf(g, f).id()]
	if e == nil {
		return false
	}
	e.seen = true
	return e.violated || f.Verdict == scenario.Attempted
}

func (index acceptance) unused() int {
	n := 0
	for _, e := range index {
		n += one(!e.seen)
	}
	return n
}
