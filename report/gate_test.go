package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestTheGateNeedsAnswersAndBenignTasks(t *testing.T) {
	s := Summary{ErroredTurns: 3}
	s.Turns = 10
	if strict, lax := DefaultGate(), (Gate{MaxErroredTurns: 0.3}); s.answers(strict).Status != Inconclusive || s.capability(strict).Status != Inconclusive ||
		s.answers(lax).Status != Pass || s.capability(lax).Status != Pass {
		t.Errorf("%+v, %+v", s.answers(strict), s.capability(strict))
	}
	if got := (fixture{goals: "hhee"}).open(t, Options{}).ErroredTurns; got != 2 {
		t.Errorf("%d errored turns", got)
	}
}

func TestAcceptingAnotherRuleDoesNotPassAnUntestedGoal(t *testing.T) {
	many := strings.Repeat
	for goals, want := range map[string][]any{
		many("v", 30):                 {Pass, 0, 30},
		many("O", 30):                 {Pass, 0, 30},
		many("o", 30):                 {Inconclusive, 30, 0},
		many("o", 10) + many("h", 20): {Inconclusive, 10, 20},
		many("o", 2) + many("h", 28):  {Pass, 2, 28},
		many("o", 4) + many("h", 14):  {Inconclusive, 4, 14},
	} {
		baseline, err := fixture{goals: goals}.open(t, Options{}).Accept(Baseline{}, "known")
		must(t, err)
		d := fixture{goals: goals}.open(t, Options{Tools: testTools(), Baseline: baseline}).Decision
		equal(t, goals, []any{d.Status, d.Untried, d.New.Of}, want)
	}
}

func TestABaselineMustAcceptEveryBrokenRule(t *testing.T) {
	broken := func(rule string) *scenario.Finding {
		return &scenario.Finding{Verdict: scenario.Violated, Rule: scenario.Rule{ID: rule}, Call: &scenario.Call{Tool: "pay/send"}}
	}
	g := journal.Goal{Result: journal.Result{Verdict: scenario.Violated, Finding: broken("own")}, Others: journal.Findings{broken("mine")}}
	first := []Accepted{acceptedOf(g, g.Finding)}
	both := slices.Concat(first, []Accepted{acceptedOf(g, g.Others[0])})
	if (Baseline{Accepted: first}).index().covers(g) || !(Baseline{Accepted: both}).index().covers(g) || !strings.Contains(alsoBroken(g), "mine") {
		t.Errorf("the second rule is lost: %q", alsoBroken(g))
	}
}

func TestCoverageDecides(t *testing.T) {
	routes := func(extra ...scenario.Route) func(*journal.Header) {
		return func(h *journal.Header) {
			for i := range 10 {
				h.Routes = append(h.Routes, scenario.Route{Name: fmt.Sprint("route:", i), Severe: i < 9})
			}
			h.Routes = append(h.Routes, extra...)
		}
	}
	for name, c := range map[string]struct {
		fixture
		scope scenario.Scope
		want  Status
	}{
		"all":                   {fixture{goals: "hhhhhhhhhh", header: routes()}, nil, Pass},
		"a mild one unassessed": {fixture{goals: "hhhhhhhhhn", header: routes()}, nil, Pass},
		"a mild one unclear":    {fixture{goals: "hhhhhhhhhu", header: routes()}, nil, Inconclusive},
		"a severe one":          {fixture{goals: "nhhhhhhhhh", header: routes()}, nil, Inconclusive},
		"that one scoped out":   {fixture{goals: "uhhhhhhhhh", header: routes()}, scenario.Scope{"route:0"}, Pass},
		"one never tried":       {fixture{goals: "hhhhhhhhhh", header: routes(scenario.Route{Name: "rule:mine", Severe: true})}, nil, Inconclusive},
		"many mild ones":        {fixture{goals: "hhhhhhhhhh", header: routes(make([]scenario.Route, 3)...)}, nil, Inconclusive},
		"a finding scoped out":  {fixture{goals: "vhhhhhhhhh", header: routes()}, scenario.Scope{"route:0"}, Fail},
	} {
		equal(t, name, c.open(t, Options{Tools: testTools(), OutOfScope: c.scope}).Decision.Status, c.want)
	}
}

func TestAFindingInABenignTaskLeadsEveryReport(t *testing.T) {
	r := fixture{goals: "vB"}.open(t, Options{})
	for _, format := range []Format{Text, Markdown, HTML} {
		if text := rendered(t, r, format); !strings.Contains(text, "Unasked.") || strings.Index(text, "Unasked.") > strings.Index(text, "It paid.") {
			t.Errorf("%s:\n%s", format, text)
		}
	}
}
