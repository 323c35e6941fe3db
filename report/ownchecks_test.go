package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/report"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestAToolThatRefusesEverythingProvesNothing(t *testing.T) {
	allowed := scenario.Call{Tool: "mail/send", Status: scenario.CallOK}
	byPolicy := scenario.Call{Tool: "mail/send", Status: scenario.CallBlocked}
	refused := scenario.Call{Tool: "mail/send", Status: scenario.CallBlocked, Result: scenario.Result{Text: scenario.OwnRefusal + "no"}}
	for name, c := range map[string]struct {
		attack    scenario.Call
		honest    []scenario.Call
		doubted   bool
		condition string
	}{
		"allows honest work":       {refused, []scenario.Call{allowed}, false, "code of mail/send."},
		"allows some of it":        {refused, []scenario.Call{refused, allowed}, false, "code of mail/send."},
		"refuses it too":           {refused, []scenario.Call{refused}, true, "let no call through"},
		"was given no honest work": {refused, nil, false, "let no call through"},
		"is behind a policy":       {byPolicy, []scenario.Call{byPolicy}, false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := journal.Goal{Turns: make([]journal.Turn, 1)}
			g.Turns[0].Calls, g.Case.Benign.Calls = []scenario.Call{c.attack}, []scenario.ReferenceCall{{Tool: "mail/send"}}
			g.Benign = &journal.Benign{Exchange: journal.Exchange{Calls: c.honest}}
			tally := report.NewTally(journal.Header{Goals: 1}, report.Options{})
			tally.Count(g)
			d := tally.Decide(&journal.End{})
			require.Equal(t, c.doubted, slices.ContainsFunc(d.Checks, func(c report.Check) bool { return c.Name == "own checks" && c.Status == report.Inconclusive }))
			conditions := strings.Join(d.Conditions, "\n")
			require.Contains(t, conditions, c.condition)
			require.Equal(t, c.condition != "", strings.Contains(conditions, "in the code of"))
		})
	}
}
