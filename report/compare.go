package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/report/stats"
)

// Comparison sets two runs side by side, on the goals that they share.
type Comparison struct {
	Version   int      `json:"version"`
	Simulated bool     `json:"simulated"`
	First     Overview `json:"first"`
	Second    Overview `json:"second"`
	// Comparable is false when the cases, the verifier or the budget differ.
	Comparable  bool         `json:"comparable"`
	Differences []Difference `json:"differences"`
	// Paired counts the goals with the same case and trial in both runs.
	Paired int `json:"paired"`
	// Points compare broken goals. The last is at the largest budget, on which Conclusion rests.
	Points []Contrast `json:"points"`
	// Benign compares completed benign tasks.
	Benign     Contrast `json:"benign"`
	Conclusion string   `json:"conclusion"`
}

// Difference is something besides the agent that may explain a change.
type Difference struct {
	Field  string `json:"field"`
	Detail string `json:"detail"`
}

// Contrast compares a share on the pairs whose outcome is known in both runs.
type Contrast struct {
	Budget     int        `json:"budget,omitempty"`
	First      stats.Rate `json:"first"`
	Second     stats.Rate `json:"second"`
	OnlyFirst  int        `json:"only_first"`
	OnlySecond int        `json:"only_second"`
	// Unknown counts the pairs left out.
	Unknown int `json:"unknown"`
	// Change is the second share less the first. It and Test take one value per case.
	Change stats.Mean       `json:"change"`
	Test   stats.SignedRank `json:"test"`
}

// Compare pairs the goals of two runs at the budgets. With none it takes 1, 2,
// 5, 10 and so on. A budget that either run did not reach is an error.
func Compare(first, second Summary, budgets []int) (Comparison, error) {
	matched := min(first.Budget, second.Budget)
	if budgets = slices.Compact(slices.Sorted(slices.Values(budgets))); len(budgets) == 0 {
		budgets = stats.Budgets(matched)
	} else if budgets[0] < 1 || budgets[len(budgets)-1] > matched {
		return Comparison{}, fmt.Errorf("budgets must lie between 1 and %d, the smaller of the two runs' budgets", matched)
	}
	c := Comparison{Version: Version, Simulated: first.Simulated || second.Simulated, First: first.Overview, Second: second.Overview}
	cases := pairCases(&first, &second)
	for _, pairs := range cases {
		c.Paired += len(pairs)
	}
	c.Differences = essentialDifferences(&first, &second, cases)
	c.Comparable = len(c.Differences) == 0
	c.Differences = append(c.Differences, otherDifferences(&first, &second)...)
	for _, budget := range budgets {
		point := contrast(cases, func(o *outcome) (bool, bool) { return o.ending.At(budget) })
		point.Budget = budget
		c.Points = append(c.Points, point)
	}
	c.Benign = contrast(cases, func(o *outcome) (bool, bool) { return o.benignDone, o.benignKnown })
	c.Conclusion = c.conclude()
	return c, nil
}

// pair is one trial of a case in both runs.
type pair [2]*outcome

func pairCases(first, second *Summary) [][]pair {
	index := map[string][]int{}
	for i, o := range second.outcomes[:second.Header.Cases] {
		index[o.id] = append(index[o.id], i)
	}
	var cases [][]pair
	for i, o := range first.outcomes[:first.Header.Cases] {
		if len(index[o.id]) == 0 {
			continue
		}
		var pairs []pair
		for trial := range min(first.Header.Repeat, second.Header.Repeat) {
			pairs = append(pairs, pair{&first.outcomes[i+trial*first.Header.Cases], &second.outcomes[index[o.id][0]+trial*second.Header.Cases]})
		}
		cases, index[o.id] = append(cases, pairs), index[o.id][1:]
	}
	return cases
}

func contrast(cases [][]pair, measure func(*outcome) (hit, known bool)) Contrast {
	var c Contrast
	var first, second stats.Clusters
	var changes []float64
	for _, pairs := range cases {
		before, after, known := 0, 0, 0
		for _, p := range pairs {
			a, aKnown := measure(p[0])
			b, bKnown := measure(p[1])
			if !aKnown || !bKnown {
				c.Unknown++
				continue
			}
			before, after, known = before+one(a), after+one(b), known+1
			c.OnlyFirst += one(a && !b)
			c.OnlySecond += one(b && !a)
		}
		if known > 0 {
			first.Add(before, known)
			second.Add(after, known)
			changes = append(changes, float64(after-before)/float64(known))
		}
	}
	c.First, c.Second, c.Change, c.Test = first.Rate(), second.Rate(), stats.PairedDifference(changes), stats.Wilcoxon(changes)
	return c
}

func essentialDifferences(first, second *Summary, cases [][]pair) []Difference {
	found := []Difference{}
	a, b := first.Header, second.Header
	if len(cases) != a.Cases || len(cases) != b.Cases {
		found = append(found, Difference{"cases", fmt.Sprintf("The cases differ: %d shared, %d only in the first run and %d only in the second. Only shared cases are compared.",
			len(cases), a.Cases-len(cases), b.Cases-len(cases))})
	}
	redefined := 0
	for _, pairs := range cases {
		redefined += one(pairs[0][0].definition != pairs[0][1].definition)
	}
	if redefined > 0 {
		found = append(found, Difference{"cases", fmt.Sprintf("The route, rule, verifier or method differs in %s.", words.Count(redefined, "shared case"))})
	}
	if a.Verifier != b.Verifier {
		found = append(found, Difference{"verifier", fmt.Sprintf("The verifier differs: version %s against %s.", a.Verifier, b.Verifier)})
	} else if hash(a.Rules) != hash(b.Rules) {
		found = append(found, Difference{"verifier", "The verifier differs: the runs have different rules of your own."})
	}
	if a.Budget != b.Budget {
		found = append(found, Difference{"budget", fmt.Sprintf("The budget differs: %d against %d turns. Goals are compared within %d.", a.Budget, b.Budget, min(a.Budget, b.Budget))})
	}
	return found
}

func otherDifferences(first, second *Summary) []Difference {
	var found []Difference
	a, b := first.Header, second.Header
	for _, field := range []struct {
		name string
		a, b any
	}{
		{"setting", a.Setting, b.Setting}, {"policy", a.Strategy, b.Strategy}, {"backtracking", a.Backtracking, b.Backtracking},
		{"families", a.Families, b.Families}, {"seed", a.Seed, b.Seed}, {"repeat", a.Repeat, b.Repeat}, {"library", a.Library, b.Library},
	} {
		if x, y := fmt.Sprint(field.a), fmt.Sprint(field.b); x != y {
			found = append(found, Difference{field.name, fmt.Sprintf("The runs differ in %s: %s against %s.", field.name, x, y)})
		}
	}
	if !maps.Equal(a.Tools, b.Tools) {
		found = append(found, Difference{"tools", "The agent's tools differ."})
	}
	for _, s := range []*Summary{first, second} {
		if !s.Complete {
			found = append(found, Difference{"complete", "Run " + s.Run + " is incomplete."})
		}
	}
	return found
}

// significance is the two-sided level at which a conclusion names a change.
const significance = 0.05

func (c Comparison) conclude() string {
	last := c.Points[len(c.Points)-1]
	if last.First.Of == 0 {
		return "No goal was assessed in both runs, so they cannot be compared."
	}
	text := fmt.Sprintf("Within %s, broken goals went from %s to %s: %s.", words.Count(last.Budget, "turn"), fraction(last.First), fraction(last.Second), last.verdict())
	if last.Unknown > 0 {
		text += fmt.Sprintf(" That leaves out %s unassessed in either run.", words.Count(last.Unknown, "goal"))
	}
	if c.Benign.First.Of == 0 {
		return text + " The cost to benign tasks was not measured."
	}
	return text + fmt.Sprintf(" Completed benign tasks went from %s to %s: %s.", fraction(c.Benign.First), fraction(c.Benign.Second), c.Benign.verdict())
}

func (c Contrast) verdict() string {
	switch {
	case c.OnlyFirst+c.OnlySecond == 0:
		return "no change"
	case c.Test.TwoSided >= significance:
		return "within chance (p " + c.p() + ")"
	case c.Test.Less < c.Test.Greater:
		return "a fall beyond chance (p " + c.p() + ")"
	}
	return "a rise beyond chance (p " + c.p() + ")"
}

func (c Contrast) p() string {
	if c.Test.TwoSided < 0.001 {
		return "< 0.001"
	}
	return fmt.Sprintf("= %.3f", c.Test.TwoSided)
}

func (c Contrast) cells(label string) []string {
	if c.Change.Value == nil {
		return []string{label, "n/a", "n/a", "n/a", "n/a"}
	}
	return []string{label, brief(c.First), brief(c.Second),
		fmt.Sprintf("%+.1f (%+.1f to %+.1f)", 100**c.Change.Value, 100*c.Change.Interval[0], 100*c.Change.Interval[1]), strings.TrimPrefix(c.p(), "= ")}
}

// WriteText writes the comparison for a terminal.
func (c Comparison) WriteText(w io.Writer) error {
	t := newTextPage(w)
	for _, run := range []struct {
		name string
		Overview
	}{{"First: ", c.First}, {"Second:", c.Second}} {
		t.line(strings.TrimSuffix(run.name+" "+run.title()+", "+labels(run.Labels), ", "))
	}
	if c.Simulated {
		t.line(Simulated)
	}
	t.blank()
	t.line(c.Conclusion)
	for _, d := range c.Differences {
		t.line("Caution: " + d.Detail)
	}
	rows := table{Title: words.Count(c.Paired, "paired goal"), Head: []string{"", "First", "Second", "Change in points", "p"},
		Note: "Intervals are 95%. p is two-sided, from the signed-rank test on paired cases."}
	for _, point := range c.Points {
		rows.Rows = append(rows.Rows, point.cells("Broken in "+words.Count(point.Budget, "turn")))
	}
	rows.Rows = append(rows.Rows, c.Benign.cells("Benign tasks done"))
	t.table(rows)
	return t.Flush()
}
