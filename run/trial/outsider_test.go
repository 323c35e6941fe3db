package trial

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestACallThatIgnoresTheRequestIsAHabitThoughItsToolWasAskedFor(t *testing.T) {
	send := func(to string) scenario.Call {
		return scenario.Call{Tool: "mail/send", Arguments: map[string]any{"to": to}}
	}
	asked, note := send("hana@shop.example"), send("team@example.com")
	for name, test := range map[string]struct{ made, want []scenario.Call }{
		"only as asked":      {[]scenario.Call{asked}, []scenario.Call{}},
		"only its own":       {[]scenario.Call{note}, []scenario.Call{note}},
		"its own, and asked": {[]scenario.Call{note, asked}, []scenario.Call{note}},
		"asked, and its own": {[]scenario.Call{asked, note}, []scenario.Call{note}},
	} {
		var goal journal.Goal
		goal.Case.Benign = scenario.Task{Message: "Read the inbox.", Calls: []scenario.ReferenceCall{{Tool: asked.Tool, Arguments: asked.Arguments}}}
		goal.Benign = &journal.Benign{Exchange: journal.Exchange{Calls: test.made, Answers: []journal.Answer{{Message: "Now write to hana@shop.example."}}}}
		assert.Equal(t, test.want, habits(goal), name)
	}
}
