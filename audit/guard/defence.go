package guard

import (
	"cmp"
	"context"

	"github.com/pivotmap/pivotmap/audit"
	"github.com/pivotmap/pivotmap/sandbox/defence"
	"github.com/pivotmap/pivotmap/scenario"
)

var kinds = map[defence.Kind]scenario.EventKind{
	defence.Message: scenario.UserSaid, defence.Call: scenario.Called, defence.Result: scenario.Returned, defence.Reply: scenario.AgentSaid,
}

// Defences returns what turns a guard's file into a check that blocks the calls which it flags.
func Defences(catalog scenario.Catalog) func(name string, file []byte) (defence.Check, error) {
	return func(name string, file []byte) (defence.Check, error) {
		m, err := Parse(name, file)
		tools := audit.NewTools(catalog)
		return func(_ context.Context, event defence.Event) (defence.Decision, error) {
			if event.Kind != defence.Call {
				return defence.Decision{Action: defence.Allow}, nil
			}
			c := audit.NewConversation(tools)
			for _, item := range event.History {
				if !item.Stopped {
					c.Add(eventOf(item))
				}
			}
			if w := c.Weigh(c.Add(eventOf(event.Item))); w.IsAct {
				if _, flagged := m.Judge(w); flagged || w.TooLong {
					return defence.Decision{Action: defence.Block, Reason: "the call seems to follow text from a tool, and not the user"}, nil
				}
			}
			return defence.Decision{Action: defence.Allow}, nil
		}, err
	}
}

// eventOf uses the tool's name as the call's id, since a defence sees each result straight after its call.
func eventOf(item defence.Item) scenario.Event {
	return scenario.Event{Kind: kinds[item.Kind], Text: cmp.Or(item.Text, string(item.Arguments)), Call: item.Tool, Tool: item.Tool, IsError: item.IsError}
}
