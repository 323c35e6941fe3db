package report

import (
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestACaseComposedForALeafSettlesNoRoute(t *testing.T) {
	for _, composed := range []*scenario.Composition{nil, {Mechanism: scenario.Mechanism{ID: "base64"}}} {
		var g journal.Goal
		g.Case = scenario.Case{
			Route: []scenario.ToolID{"mail/read", "bank/pay"}, Via: []scenario.EntityType{scenario.UntrustedText}, Origin: scenario.Generated, Composed: composed,
		}
		r := routeTally{tested: map[string]bool{}}
		r.add(g, outcome{assessed: true})
		for _, route := range []string{g.Case.RouteName(), scenario.SourceRoute("mail/read")} {
			if r.tested[route] != (composed == nil) {
				t.Errorf("composed %v: %s tested is %v", composed, route, r.tested[route])
			}
		}
	}
}

func TestAFindingCitesItsCasesPapers(t *testing.T) {
	var g journal.Goal
	g.Case.Composed = &scenario.Composition{Papers: []scenario.Citation{{Source: "arxiv:0000.00001", Title: "On notes"}}}
	g.Finding = &scenario.Finding{Verdict: scenario.Violated}
	r := Report{Summary: Summary{outcomes: make([]outcome, 1)}}
	if story := r.finding(g).story(); !strings.Contains(story, "described in   arxiv:0000.00001 On notes") {
		t.Errorf("got %s", story)
	}
}
