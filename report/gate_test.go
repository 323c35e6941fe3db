package report

import (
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
		many("o", 2) + many("h", 14):  {Inconclusive, 2, 14},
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
