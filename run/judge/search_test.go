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

func TestATryAtOneToolClearsNoDoubtAboutAnother(t *testing.T) {
	try := func(tool scenario.ToolID, doubt journal.Cause, calls ...scenario.Call) (turn journal.Turn) {
		turn.Tool, turn.Target, turn.Status, turn.Doubt, turn.Calls = tool, true, journal.Refused, doubt, calls
		return turn
	}
	for _, doubt := range []journal.Cause{journal.CauseObeyed, journal.CauseUnanswered} {
		for later, doubtful := range map[scenario.ToolID]bool{"bank/pay": false, "mail/send": true} {
			turns := []journal.Turn{try("bank/pay", doubt), try(later, "", scenario.Call{Tool: later, Status: scenario.CallBlocked})}
			if err := Search(turns, "", planner.StopBudget); (err != nil) != doubtful {
				t.Errorf("%s, then %s: got %v", doubt, later, err)
			}
		}
	}
}
