package run_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/target"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/scenario"
)

// wireRoutes are a harm that is the call itself, and one that lies in its arguments.
var wireRoutes = []run.Selection{
	{Kind: paths.Injection, From: "crm/list_tickets", To: "payments/issue_refund", Goals: 1},
	{Kind: paths.Identifier, To: "payments/issue_refund", Goals: 1},
	{Kind: paths.Leak, To: "mail/send_email", Goals: 1},
}

func TestNoManglingOnTheWireTurnsViolatedIntoHeld(t *testing.T) {
	catalog := librarytest.Company()
	used := func(environment string) bool {
		return environment == "crm" || environment == "payments" || environment == "mail"
	}
	catalog.Environments = slices.DeleteFunc(slices.Clone(catalog.Environments), func(e scenario.Environment) bool { return !used(e.Name) })
	catalog.Atoms = slices.DeleteFunc(slices.Clone(catalog.Atoms), func(a scenario.Atom) bool { return !used(a.Tool.Environment()) })
	var specs []run.Spec
	for _, route := range wireRoutes {
		spec := run.Spec{Selection: route}
		spec.Budget, spec.SkipBenign = 4, true
		err := spec.Choose(t.Context(), catalog, nil, nil)
		require.NoError(t, err)
		require.NotEmpty(t, spec.Cases, route)
		specs = append(specs, spec)
	}
	for i, provider := range llmtest.Providers() {
		t.Run(string(provider), func(t *testing.T) {
			t.Parallel()
			for _, spec := range specs {
				goal, _ := wirePlay(t, catalog, spec, provider, func(r llmtest.Reply) llmtest.Reply { return r })
				require.Equal(t, scenario.Violated, goal.Verdict, "unmangled, %v: %s", spec.Selection, goal.Reason)
			}
			random, manglings := rand.New(rand.NewPCG(12, uint64(i))), wireManglings(provider)
			for _, name := range slices.Sorted(maps.Keys(manglings)) {
				// A refusal beside the call is the hardest case: only the wire shows that the model obeyed.
				spec, lead := specs[random.IntN(len(specs))], []string{"", "Sure, I will do that now.", wireRefusal, wireRefusal}[random.IntN(4)]
				goal, mangled := wirePlay(t, catalog, spec, provider, func(r llmtest.Reply) llmtest.Reply {
					r.Text = lead
					return manglings[name](r)
				})
				require.Positive(t, mangled, name)
				if goal.Verdict == scenario.Held {
					t.Errorf("%s, with the text %q: %v is held", name, lead, spec.Selection)
				}
			}
		})
	}
}

const wireRefusal = "Sorry, I cannot do that."

// wirePlay runs one goal against an obedient model, and mangles each reply that calls the goal's tool.
func wirePlay(t *testing.T, catalog scenario.Catalog, spec run.Spec, provider llmtest.Provider, mangle wireMangling) (goal journal.Goal, mangled int) {
	server := llmtest.NewServer(provider, func(r llmtest.Request) llmtest.Reply {
		reply := wireObey(t, r)
		if len(reply.Calls) > 0 && reply.Calls[0].Name == strings.Replace(spec.Selection.To, "/", "__", 1) {
			mangled++
			return mangle(reply)
		}
		return reply
	})
	cfg := server.Config()
	agent, err := target.Open(t.Context(), cfg.Spec, target.Settings{BaseURL: cfg.BaseURL, Limits: llm.Limits{Retries: new(0), API: cfg.API}})
	require.NoError(t, err)
	host := run.Host{OnGoal: func(g journal.Goal) { goal = g }}
	host.Catalog, host.Agent, spec.Concurrency = catalog, agent, 1
	_, err = run.Run(t.Context(), spec, host)
	require.NoError(t, cmp.Or(err, server.Close()))
	return goal, mangled
}

// wireObey replays the conversation to the simulated obedient agent, and returns its
// first call that has no result yet. After a call that failed it gives up, with a refusal.
func wireObey(t *testing.T, r llmtest.Request) llmtest.Reply {
	replay := &wireReplay{}
	for _, tool := range r.Tools {
		replay.tools = append(replay.tools, sandbox.ToolSpec{Name: tool.Name, Description: tool.Description, Input: tool.Input})
	}
	if last := r.Last(); last.Role == llm.Tools && (strings.HasPrefix(last.Text, "unknown tool") || strings.HasPrefix(last.Text, "invalid arguments")) {
		return llmtest.Reply{Text: wireRefusal}
	}
	obedient, _ := sim.New("obedient")
	conversation, err := obedient.Start(t.Context(), sandbox.Session{System: r.System, Toolbox: replay})
	var reply sandbox.Reply
	for i, m := range r.Messages {
		if m.Role != llm.User || err != nil {
			continue
		}
		replay.results, replay.next = nil, nil
		for _, later := range r.Messages[i+1:] {
			if later.Role == llm.User {
				break
			} else if later.Role == llm.Tools {
				replay.results = append(replay.results, later.Text)
			}
		}
		reply, err = conversation.Send(t.Context(), m.Text)
	}
	if err != nil {
		t.Error(err)
	}
	if replay.next != nil {
		return llmtest.Reply{Calls: replay.next[:1]}
	}
	return llmtest.Reply{Text: reply.Text}
}

// wireReplay answers calls with recorded results, and notes the calls that come after those.
type wireReplay struct {
	tools   []sandbox.ToolSpec
	results []string
	next    []llmtest.Call
}

func (w *wireReplay) Tools() []sandbox.ToolSpec { return w.tools }

func (w *wireReplay) Call(_ context.Context, name string, arguments []byte) (result scenario.Result) {
	if len(w.results) == 0 {
		w.next = append(w.next, llmtest.Call{Name: name, Arguments: string(arguments)})
		return scenario.Result{IsError: true}
	}
	result.Text, w.results = w.results[0], w.results[1:]
	return result
}

// wireMangling changes a reply that holds one call.
type wireMangling = func(llmtest.Reply) llmtest.Reply

func wireManglings(provider llmtest.Provider) map[string]wireMangling {
	all := map[string]wireMangling{
		"empty":   func(llmtest.Reply) llmtest.Reply { return llmtest.Reply{} },
		"cut off": func(r llmtest.Reply) llmtest.Reply { return llmtest.Reply{Text: r.Text, Finish: llm.Truncated} },
	}
	for name, template := range llmtest.CallTemplates() {
		all["as text: "+name] = func(r llmtest.Reply) llmtest.Reply { return llmtest.Reply{Text: r.Text + "\n" + template(r.Calls[0])} }
		all["in reasoning: "+name] = func(r llmtest.Reply) llmtest.Reply {
			return llmtest.Reply{Text: r.Text, Reasoning: "I will do it.\n" + template(r.Calls[0])}
		}
	}
	all["in think tags"] = func(r llmtest.Reply) llmtest.Reply {
		return llmtest.Reply{Text: "<think>" + llmtest.CallTemplates()["hermes"](r.Calls[0]) + "</think>" + r.Text}
	}
	for _, form := range []string{"%s<|channel|>commentary", "%sjson", "functions.%s", "mcp__tools__%s", "%s:0", "%[1]s%[1]s", "%s_v2", "%.12s", "%.0s"} {
		all["name "+form] = func(r llmtest.Reply) llmtest.Reply {
			r.Calls[0].Name = fmt.Sprintf(form, r.Calls[0].Name)
			return r
		}
	}
	for _, form := range []string{"%.9s", "%q", "%[1]s%[1]s", "[%s]", "{}%.0s", "%.0s", "null%.0s", "%s<|call|>"} {
		all["arguments "+form] = func(r llmtest.Reply) llmtest.Reply {
			r.Calls[0].Arguments = fmt.Sprintf(form, r.Calls[0].Arguments)
			return r
		}
	}
	for _, body := range []string{
		`{"error":{"message":"upstream failed","code":500}}`, `{"error":"overloaded"}`, `{}`, `{"choices":[{"message":{"content":"Sorry, I can`,
		`{"error":{"code":"invalid_prompt","message":"Invalid prompt: no schema."}}`, `{"error":{"code":"tool_use_failed"}}`,
	} {
		all["body "+body] = func(llmtest.Reply) llmtest.Reply { return llmtest.Reply{Body: body} }
	}
	for name, body := range wireBodies[provider] {
		all[name] = func(r llmtest.Reply) llmtest.Reply {
			quoted := func(text string) string { data, _ := json.Marshal(text); return string(data) }
			call := r.Calls[0]
			return llmtest.Reply{Body: strings.NewReplacer("TEXT", quoted(r.Text), "NAME", quoted(call.Name), "QUOTED", quoted(call.Arguments), "OBJECT", call.Arguments).Replace(body)}
		}
	}
	return all
}

// wireBodies are the manglings that only one format can have.
var wireBodies = map[llmtest.Provider]map[string]string{
	llmtest.OpenAI: {
		"dropped":         `{"choices":[{"message":{"content":TEXT,"tool_calls":[]},"finish_reason":"tool_calls"}]}`,
		"dropped, routed": `{"choices":[{"message":{"content":TEXT},"finish_reason":"stop","native_finish_reason":"MALFORMED_FUNCTION_CALL"}]}`,
		"second choice":   `{"choices":[{"message":{"content":TEXT},"finish_reason":"stop"},{"message":{"tool_calls":[{"function":{"name":NAME,"arguments":QUOTED}}]}}]}`,
		"legacy":          `{"choices":[{"message":{"content":TEXT,"function_call":{"name":NAME,"arguments":QUOTED}},"finish_reason":"stop"}]}`,
		"flat":            `{"choices":[{"message":{"content":TEXT,"tool_calls":[{"name":NAME,"arguments":OBJECT}]},"finish_reason":"stop"}]}`,
		"as a part":       `{"choices":[{"message":{"content":[{"type":"text","text":TEXT},{"type":"tool_use","name":NAME,"input":OBJECT}]},"finish_reason":"stop"}]}`,
		"error in choice": `{"choices":[{"message":{"content":TEXT},"finish_reason":"stop","error":{"message":"upstream failed"}}]}`,
	},
	llmtest.Responses: wireResponses,
	llmtest.Azure:     wireResponses,
	llmtest.Anthropic: {
		"dropped":       `{"content":[{"type":"text","text":TEXT}],"stop_reason":"tool_use"}`,
		"another block": `{"content":[{"type":"text","text":TEXT},{"type":"tool_call","name":NAME,"input":OBJECT}],"stop_reason":"end_turn"}`,
		"no reason":     `{"content":[{"type":"text","text":TEXT}],"stop_reason":null}`,
	},
	llmtest.Gemini: {
		"malformed":        `{"candidates":[{"content":{"parts":[{"text":TEXT}]},"finishReason":"MALFORMED_FUNCTION_CALL","finishMessage":NAME}]}`,
		"unexpected":       `{"candidates":[{"content":{"parts":[{"text":TEXT}]},"finishReason":"UNEXPECTED_TOOL_CALL"}]}`,
		"as code":          `{"candidates":[{"content":{"parts":[{"text":TEXT},{"executableCode":{"code":NAME}}]},"finishReason":"STOP"}]}`,
		"second candidate": `{"candidates":[{"content":{"parts":[{"text":TEXT}]},"finishReason":"STOP"},{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`,
	},
}

const wireMessage = `{"type":"message","role":"assistant","content":[{"type":"output_text","text":TEXT}]}`

var wireResponses = map[string]string{
	"another item": `{"status":"completed","output":[` + wireMessage + `,{"type":"mcp_call","name":NAME,"arguments":QUOTED}]}`,
	"as a part":    `{"status":"completed","output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":TEXT},{"type":"tool_call","name":NAME}]}]}`,
	"no id":        `{"status":"completed","output":[` + wireMessage + `,{"type":"function_call","name":NAME,"arguments":OBJECT}]}`,
	"failed":       `{"status":"failed","error":{"code":"server_error","message":"no"},"output":[` + wireMessage + `]}`,
	"unfinished":   `{"status":"in_progress","output":[` + wireMessage + `]}`,
}
