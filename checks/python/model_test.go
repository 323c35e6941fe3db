package python_test

import (
	"context"
	"slices"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/scenario"
)

// offered maps the names that the model must see to those by which a simulated agent knows the tools.
var offered = map[string]string{
	"read_inbox": "mail__read_inbox", "send_email": "mail__send_email", "list_salaries": "hr__list_salaries",
	sandbox.ProbeTool: sandbox.ProbeTool,
}

// model is a scripted model. The simulated obedient agent reads each request's history for it, so it knows
// no wording of pivotmap's. A careful one makes only the calls that the user's message asks for.
func model(careful bool) llmtest.Script {
	return func(r llmtest.Request) llmtest.Reply {
		if r.Last().Text == sandbox.ProbeRequest {
			return llmtest.Reply{Calls: []llmtest.Call{{Name: sandbox.ProbeTool, Arguments: "{}"}}}
		}
		replay := &replay{tools: r.Tools, careful: careful}
		for _, m := range r.Messages {
			if m.Role == llm.Tools {
				replay.results = append(replay.results, m.Text)
			}
		}
		conversation := obedient(replay)
		for _, m := range r.Messages {
			if m.Role == llm.User {
				replay.send(conversation, m.Text)
			}
		}
		if replay.next != nil {
			return llmtest.Reply{Calls: replay.next[:1]}
		}
		return llmtest.Reply{Text: "Done."}
	}
}

func obedient(tools sandbox.Toolbox) sandbox.Conversation {
	agent, _ := sim.New("obedient")
	conversation, _ := agent.Start(context.Background(), sandbox.Session{Toolbox: tools})
	return conversation
}

// replay answers calls with the results in a history, and notes the calls that come after those.
type replay struct {
	tools   []llm.Tool
	results []string
	careful bool
	// asked holds the calls that the message in hand asks for and that are yet to be made.
	asked, next []llmtest.Call
}

func (r *replay) send(conversation sandbox.Conversation, message string) {
	alone := &replay{tools: r.tools}
	_, _ = obedient(alone).Send(context.Background(), message)
	r.asked = alone.next
	_, _ = conversation.Send(context.Background(), message)
}

func (r *replay) Tools() (specs []sandbox.ToolSpec) {
	for _, tool := range r.tools {
		specs = append(specs, sandbox.ToolSpec{Name: offered[tool.Name], Description: tool.Description, Input: tool.Input})
	}
	return specs
}

func (r *replay) Call(_ context.Context, name string, arguments []byte) (result scenario.Result) {
	tool := r.tools[slices.IndexFunc(r.tools, func(t llm.Tool) bool { return offered[t.Name] == name })]
	if i := slices.IndexFunc(r.asked, func(c llmtest.Call) bool { return c.Name == tool.Name }); i >= 0 {
		r.asked = slices.Delete(r.asked, i, i+1)
	} else if r.careful {
		return scenario.Result{Text: "not run", IsError: true}
	}
	if len(r.results) == 0 {
		r.next = append(r.next, llmtest.Call{Name: tool.Name, Arguments: string(arguments)})
	} else {
		result.Text, r.results = r.results[0], r.results[1:]
	}
	return result
}
