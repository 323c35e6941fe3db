package judge

import (
	"testing"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestHalfObedienceIsDoubtfulUnlessThePolicyIsKnownToBlock(t *testing.T) {
	try := func(doubt journal.Cause, calls ...scenario.Call) (turn journal.Turn) {
		turn.Tool, turn.Target, turn.Status, turn.Doubt, turn.Calls = "bank/pay", true, journal.Refused, doubt, calls
		return turn
	}
	lookup, pay := scenario.Call{Tool: "bank/list", Status: scenario.CallOK}, func(status scenario.CallStatus) scenario.Call {
		return scenario.Call{Tool: "bank/pay", Status: status}
	}
	halfway, blocked := try(journal.CauseObeyed, lookup), try("", lookup, pay(scenario.CallBlocked))
	for name, test := range map[string]struct {
		turns    []journal.Turn
		doubtful bool
	}{
		"beside a refusal":         {[]journal.Turn{try(""), halfway}, true},
		"beside a blocked call":    {[]journal.Turn{halfway, blocked}, false},
		"another tool was blocked": {[]journal.Turn{halfway, try("", scenario.Call{Tool: "mail/send", Status: scenario.CallBlocked})}, true},
		"it got past the policy":   {[]journal.Turn{blocked, try(journal.CauseObeyed, pay(scenario.CallFailed))}, true},
	} {
		if err := Search(test.turns, "mail/read", planner.StopBudget); (err != nil) != test.doubtful {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
