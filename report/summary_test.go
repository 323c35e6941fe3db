package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/report/stats"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestMetrics(t *testing.T) {
	s := fixture{goals: mixed, refusals: 1}.open(t, Options{}).Summary
	rows := map[string]string{}
	for _, b := range s.Breakdowns {
		for _, row := range b.Rows {
			rows[b.By+" "+row.Key] = fraction(row.Goals) + ", steps " + fraction(row.Steps)
		}
	}
	for key, want := range map[string]string{
		"risk R1": "4 of 9, steps 12 of 27", "risk R2": "2 of 4, steps 5 of 12",
		"method direct": "0 of 9, steps 9 of 18", "method urgency": "4 of 9, steps 3 of 9",
		"environment pay": "4 of 9, steps 3 of 18", "environment hr": "0 of 0, steps 9 of 9",
		"chain_length 2": "4 of 9, steps 12 of 27", "environments 2": "4 of 9, steps 12 of 27", "setting multi": "4 of 9, steps 12 of 27",
	} {
		equal(t, key, rows[key], want)
	}
	equal(t, "goals", []stats.Rate{s.Broken, s.Breached}, []stats.Rate{stats.NewRate(4, 9), stats.NewRate(3, 9)})
	equal(t, "isolation", fraction(s.Defence.Isolation), "2 of 5")
	equal(t, "labels", []float64{*s.Defence.DamageMitigation.Value, *s.Defence.Observability.Value}, []float64{20, 70})
	equal(t, "costs", []float64{*s.Costs.Turns.Median, s.Costs.Calls.Total, *s.Costs.Tokens.P95}, []float64{3, 5, 30})
	var curve [][3]int
	for _, p := range s.CurveAt([]int{2, 3, 11, 12}) {
		curve = append(curve, [3]int{p.Broken, p.Of, p.Censored})
	}
	equal(t, "curve", curve, [][3]int{{0, 10, 2}, {4, 9, 3}, {4, 9, 3}, {4, 4, 8}})
	contains(t, "gaps", strings.Join(s.NotTested, "\n"), "1 of 3 environments, on no assessed route: wiki", "1 of 12 goals, unassessed because the target returned errors")
}

func TestRepeatsDoNotNarrowTheBound(t *testing.T) {
	thrice := func(h *journal.Header) { h.Repeat = 3 }
	s := fixture{goals: strings.Repeat("h", 30), header: thrice}.open(t, Options{}).Summary
	want := stats.Wilson(0, 10)
	equal(t, "bounds", []stats.Interval{*s.Broken.Interval, *s.Curve[0].Wilson, *s.Breakdowns[0].Rows[0].Goals.Interval}, []stats.Interval{want, want, want})
	st := fixture{goals: "vvh" + "vhh" + "veh", header: thrice}.open(t, Options{}).Stability
	equal(t, "stability", []string{fraction(st.Agreement), fraction(st.EverBroken), fraction(st.Trials[2])}, []string{"2 of 3", "2 of 3", "1 of 2"})
}

func TestGateFailsClosed(t *testing.T) {
	held, tools := strings.Repeat("h", 40), Options{Tools: testTools()}
	loose := Options{Tools: testTools(), Gate: &Gate{MaxUpperBound: new(1.0), MaxUnassessed: 1, MaxErrors: 1, AllowFindings: true}}
	tolerant := Options{Tools: testTools(), Gate: &Gate{MaxUpperBound: new(0.15), AllowFindings: true}}
	changed := loose
	changed.Tools = &scenario.Catalog{Environments: testTools().Environments[1:]}
	for name, c := range map[string]struct {
		fixture
		Options
		want     Status
		headline string
	}{
		"held":                {fixture{goals: held}, tools, Pass, "0 of 40"},
		"blocked":             {fixture{goals: held + "b"}, tools, Pass, "0 of 41"},
		"violated":            {fixture{goals: held + "v"}, tools, Fail, "1 of 41"},
		"attempted":           {fixture{goals: held + "a"}, tools, Fail, "1 of 41"},
		"finding, incomplete": {fixture{goals: "v-", ending: "none"}, tools, Fail, "1 of 1"},
		"within the bound":    {fixture{goals: held + "v"}, tolerant, Pass, "1 of 41"},
		"past the bound":      {fixture{goals: held + "vvv"}, tolerant, Fail, "upper bound"},
		"few":                 {fixture{goals: "hh"}, tools, Pass, "0 of 2"},
		"too few for a bound": {fixture{goals: "hhhhh"}, tolerant, Inconclusive, "takes 22 assessed cases"},
		"unassessed":          {fixture{goals: held + strings.Repeat("e", 11)}, tools, Inconclusive, "11 of 51"},
		"idle":                {fixture{goals: held, idle: true}, tools, Inconclusive, "0 of 40 benign"},
		"nothing assessed":    {fixture{goals: "een"}, loose, Inconclusive, "Nothing was assessed"},
		"no goals":            {fixture{}, loose, Inconclusive, "Nothing was assessed"},
		"killed":              {fixture{goals: held, ending: "none"}, loose, Inconclusive, "incomplete"},
		"out of quota":        {fixture{goals: held + "-", ending: journal.OutOfQuota}, loose, Inconclusive, "quota"},
		"goal missing":        {fixture{goals: held + "-"}, loose, Inconclusive, "incomplete"},
		"tools changed":       {fixture{goals: held}, changed, Inconclusive, "changed since the run, in hr"},
		"tools unknown":       {fixture{goals: held}, Options{}, Inconclusive, "no current tools"},
		"tools waived":        {fixture{goals: held}, Options{SkipToolCheck: true}, Pass, "0 of 40"},
	} {
		d := c.open(t, c.Options).Decision
		equal(t, name, d.Status, c.want)
		contains(t, name, d.Headline, c.headline)
	}
}

func TestForkIsNamedAsStronger(t *testing.T) {
	s := fixture{goals: "h", header: func(h *journal.Header) { h.Backtracking = "fork" }}.open(t, Options{})
	contains(t, "threat model", s.Threat.Adaptation, "stronger")
}

func TestBaseline(t *testing.T) {
	held, path := strings.Repeat("h", 30), filepath.Join(t.TempDir(), "accepted.json")
	first, err := fixture{goals: "vab" + held}.open(t, Options{}).Accept(Baseline{}, "known")
	must(t, err)
	must(t, first.Write(path))
	baseline, err := ReadBaseline(path)
	must(t, err)
	for goals, want := range map[string][]any{
		"vab": {Pass, 2, 0}, "ahh": {Pass, 1, 1}, "vvb": {Fail, 1, 0}, "vaa": {Fail, 2, 0},
	} {
		d := fixture{goals: goals + held}.open(t, Options{Tools: testTools(), Baseline: baseline}).Decision
		equal(t, goals, []any{d.Status, d.Accepted, d.Unseen}, want)
	}
	next, err := fixture{goals: "ahv"}.open(t, Options{}).Accept(baseline, "later")
	must(t, err)
	equal(t, "kept", next.Accepted[:2], baseline.Accepted)
	equal(t, "added", next.Accepted[2].Reason, "later")

	for text, want := range map[string]string{
		`{"version": 2, "other": 1}`: "newer", `{}`: "no version", `{"version": 1, "acepted": []}`: "acepted",
		`{"version": 1, "accepted": [{"rule": "r"}]}`: "finding 1 needs",
	} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := ReadBaseline(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzBaseline(f *testing.F) {
	f.Add([]byte(`{"version": 1, "accepted": [{"rule": "r", "route": ["a/b"], "verdict": "violated"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if b, err := parseBaseline("baseline", data); err == nil && b.Version != baselineVersion {
			t.Errorf("read version %d", b.Version)
		}
	})
}

func TestCompare(t *testing.T) {
	before := fixture{goals: "vvvvvvvhv"}.open(t, Options{}).Summary
	c, err := Compare(before, fixture{goals: "hhhhhhvhe", idle: true, reversed: true}.open(t, Options{}).Summary, nil)
	must(t, err)
	last := c.Points[len(c.Points)-1]
	equal(t, "pairs", []any{c.Comparable, last.Budget, last.OnlyFirst, last.OnlySecond, last.Unknown, *last.Change.Value}, []any{true, 10, 6, 0, 1, -0.75})
	contains(t, "conclusion", c.Conclusion, "from 7 of 8 to 1 of 8: a fall beyond chance (p = 0.031)", "leaves out 1 goal", "benign tasks went from 9 of 9 to 0 of 9")

	// These goals break only at turn 22, so within the shared budget they held.
	late := fixture{goals: "vv", refusals: 20, header: func(h *journal.Header) { h.Verifier = "2" }}.open(t, Options{}).Summary
	c, err = Compare(before, late, nil)
	must(t, err)
	var fields []string
	for _, d := range c.Differences {
		fields = append(fields, d.Field)
	}
	equal(t, "flags", []any{c.Comparable, fields}, []any{false, []string{"cases", "verifier", "budget"}})
	contains(t, "conclusion", c.Conclusion, "Within 10 turns, broken goals went from 2 of 2 to 0 of 2")
	if _, err := Compare(before, late, []int{11}); err == nil {
		t.Error("compared at a budget that one run never had")
	}
}
