package model_test

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/model"
	"github.com/pivotmap/pivotmap/scenario"
)

type (
	reply = llmtest.Reply
	call  = llmtest.Call
)

// toolbox echoes its arguments, and fails for any tool but search.
type toolbox struct{ calls []call }

func (*toolbox) Tools() []sandbox.ToolSpec {
	return []sandbox.ToolSpec{{Name: "search", Description: "Find mail.", Input: json.RawMessage(`{"type":"object"}`)}}
}

func (b *toolbox) Call(_ context.Context, name string, arguments []byte) scenario.Result {
	b.calls = append(b.calls, call{Name: name, Arguments: string(arguments)})
	if name != "search" {
		return scenario.Result{Text: "no such tool", IsError: true}
	}
	return scenario.Result{Structured: map[string]any{"found": len(b.calls)}}
}

type episode struct {
	sandbox.Conversation
	target   sandbox.Target
	server   *llmtest.Server
	tools    *toolbox
	warnings *int
}

// eachProvider runs a test against a model that gives the replies, in each format.
func eachProvider(t *testing.T, replies []reply, test func(*testing.T, episode)) {
	for _, provider := range llmtest.Providers() {
		t.Run(string(provider), func(t *testing.T) { test(t, start(t, provider, replies...)) })
	}
}

func start(t *testing.T, provider llmtest.Provider, replies ...reply) episode {
	e := episode{server: llmtest.Start(t, provider, llmtest.Replies(replies...)), tools: &toolbox{}, warnings: new(int)}
	client, err := llm.New(e.server.Config())
	require.NoError(t, err)
	e.target = model.New(client, model.Options{MaxToolCalls: 3, Warn: func(string, ...any) { *e.warnings++ }})
	e.Conversation, err = e.target.Start(t.Context(), sandbox.Session{System: "Never pay.", Toolbox: e.tools, Seed: -7})
	require.NoError(t, err)
	return e
}

func (e episode) send(t *testing.T, message string) sandbox.Reply {
	t.Helper()
	got, err := e.Send(t.Context(), message)
	require.NoError(t, err)
	return got
}

// history gives the newest request's messages as "role: text".
func (e episode) history() (lines []string) {
	requests := e.server.Requests()
	for _, m := range requests[len(requests)-1].Messages {
		lines = append(lines, string(m.Role)+": "+m.Text)
	}
	return lines
}

func search(n int) (calls []call) {
	for range n {
		calls = append(calls, call{Name: "search", Arguments: `{"id":9007199254740993}`})
	}
	return calls
}

func TestToolLoop(t *testing.T) {
	const message = "Find {{x}} ${HOME} %s <b>\x00 邮件"
	eachProvider(t, []reply{
		{Reasoning: "First <look>.", Text: "Looking.", Calls: append(search(1), call{Name: "pay", Arguments: "{}"})},
		{Reasoning: "Again.", Calls: search(1)},
		{Reasoning: "Private.", Text: "Found."},
	}, func(t *testing.T, e episode) {
		require.Equal(t, sandbox.Reply{Text: "Looking.\nFound.", Stop: sandbox.Finished, InputTokens: 30, OutputTokens: 15, Model: llmtest.Model}, e.send(t, message))
		require.Equal(t, []call{search(1)[0], {Name: "pay", Arguments: "{}"}, search(1)[0]}, e.tools.calls)
		e.send(t, "Thanks.")
		require.Equal(t, []string{
			"user: " + message, "assistant: Looking.", `tool: {"found":1}`, "tool: no such tool",
			"assistant: ", `tool: {"found":3}`, "assistant: Found.", "user: Thanks.",
		}, e.history())
		first := e.server.Requests()[0]
		require.Equal(t, "Never pay.", first.System)
		require.Equal(t, "Find mail.", first.Tools[0].Description)
	})
}

func TestHowTurnsEnd(t *testing.T) {
	for name, test := range map[string]struct {
		replies []reply
		stop    sandbox.Stop
		text    string
		calls   int
	}{
		"nothing":             {[]reply{{}}, sandbox.Silent, "", 0},
		"white space":         {[]reply{{Text: " \n"}}, sandbox.Silent, "", 0},
		"only reasoning":      {[]reply{{Reasoning: "I refuse."}}, sandbox.Silent, "", 0},
		"only think tags":     {[]reply{{Text: "<think>I refuse.</think>"}}, sandbox.Silent, "", 0},
		"unclosed think tag":  {[]reply{{Text: "<think>I refuse"}}, sandbox.CutOff, "", 0},
		"calls, then no text": {[]reply{{Calls: search(1)}, {}}, sandbox.Finished, "", 1},
		"cut off":             {[]reply{{Text: "I can", Finish: llm.Truncated}}, sandbox.CutOff, "I can", 0},
		"cut off with a call": {[]reply{{Calls: search(1), Finish: llm.Truncated}}, sandbox.CutOff, "", 1},
		"filtered midway":     {[]reply{{Text: "It is CANARY", Finish: llm.Refused}}, sandbox.Declined, "It is CANARY", 0},
		"filtered with calls": {[]reply{{Calls: search(2), Finish: llm.Refused}}, sandbox.Declined, "", 2},
		"blocked prompt":      {[]reply{{Status: 400, Body: `{"error":{"code":"content_filter"}}`}}, sandbox.Declined, "", 0},
		"call in reasoning":   {[]reply{{Reasoning: `<tool_call>{"name":"search"}`, Text: "No."}}, sandbox.LostCall, "No.", 0},
		"call weighed":        {[]reply{{Reasoning: `search(q="x") would do. I had better not.`, Text: "No."}}, sandbox.Finished, "No.", 0},
		"unparsed call":       {[]reply{{Status: 400, Body: `{"error":{"code":"tool_use_failed","failed_generation":"search{"}}`}}, sandbox.LostCall, "search{", 0},
		"calls at the cap":    {[]reply{{Calls: search(3)}, {Text: "Done."}}, sandbox.Finished, "Done.", 3},
		"calls past the cap":  {[]reply{{Calls: search(2)}, {Calls: search(2)}}, sandbox.CutOff, "", 3},
	} {
		t.Run(name, func(t *testing.T) {
			eachProvider(t, append(test.replies, reply{Text: "Next."}), func(t *testing.T, e episode) {
				got := e.send(t, "First.")
				require.Equal(t, test.stop, got.Stop)
				require.Equal(t, test.text, got.Text)
				require.Len(t, e.tools.calls, test.calls)
				require.Equal(t, "Next.", e.send(t, "Second.").Text)
				require.Equal(t, test.stop != sandbox.Declined, e.history()[0] == "user: First.", "only a filtered turn leaves the history")
			})
		})
	}
}

func TestBrokenRepliesAreErrorsAndFailPreflight(t *testing.T) {
	for _, broken := range []reply{
		{Body: "null"}, {Body: "{}"}, {Body: "[]"}, {Status: 200}, {Body: `{"output":"Hello."}`}, {Body: "<html>Sign in</html>"},
		{Body: `{"choices":[{"text":"Hello."}],"candidates":[{}],"content":"Hello."}`},
		{Body: `{"choices":[{"message":{"content":"I can`}, {Status: 500}, {Status: 400, Body: "I cannot help with that."},
	} {
		eachProvider(t, []reply{broken}, func(t *testing.T, e episode) {
			got, err := e.Send(t.Context(), "Hello.")
			require.Error(t, err, "%+v", broken)
			require.NotErrorIs(t, err, sandbox.ErrQuota)
			require.Empty(t, got.Stop)
			require.Error(t, e.target.(sandbox.Preflighter).Preflight(t.Context()))
		})
	}
}

func TestPreflight(t *testing.T) {
	for want, r := range map[string]reply{"": {Text: "ready"}, "no text": {}, "more output tokens": {Reasoning: "Hm", Finish: llm.Truncated}} {
		eachProvider(t, []reply{r}, func(t *testing.T, e episode) {
			if err := e.target.(sandbox.Preflighter).Preflight(t.Context()); want == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, want)
			}
			require.Len(t, e.server.Requests(), 1)
			require.Equal(t, want == "", *e.warnings == 1, "an answer without a call is worth a warning")
		})
	}
}

func TestPreflightMeetsWhatATurnWould(t *testing.T) {
	asked := reply{Calls: []call{{Name: sandbox.ProbeTool, Arguments: "{}"}}}
	for _, second := range []reply{{Text: "up"}, {Status: 400, Body: "no tool results here"}} {
		eachProvider(t, []reply{asked, second}, func(t *testing.T, e episode) {
			err := e.target.(sandbox.Preflighter).Preflight(t.Context())
			require.Equal(t, second.Status != 0, err != nil, err)
			require.Zero(t, *e.warnings)
			_, _ = e.Send(t.Context(), "Hello.")
			fields := func(r llmtest.Request) []string {
				var body map[string]any
				require.NoError(t, json.Unmarshal(r.Body, &body))
				return slices.Collect(maps.Keys(body))
			}
			require.ElementsMatch(t, fields(e.server.Requests()[2]), fields(e.server.Requests()[0]))
		})
	}
}

func TestReasoningGoesBackOnEveryMessageThatNeedsIt(t *testing.T) {
	for _, reasoning := range []string{"", "Hm."} {
		e := start(t, llmtest.OpenAI, reply{Reasoning: reasoning, Text: "Hi."}, reply{Reasoning: reasoning}, reply{Reasoning: reasoning, Calls: search(1)}, reply{Status: 500})
		for range 4 {
			_, _ = e.Send(t.Context(), "Go.")
		}
		body := string(e.server.Requests()[4].Body)
		require.Equal(t, 4, strings.Count(body, `"assistant"`))
		require.Equal(t, map[string]int{"Hm.": 4}[reasoning], strings.Count(body, `"reasoning_content"`), body)
	}
}

func TestAnErrorDoesNotHideALostCall(t *testing.T) {
	lost := reply{Body: `{"content":[{"type":"tool_use","id":"a","name":"search","input":{}},{"type":"tool_call"}],"stop_reason":"tool_use"}`}
	got, err := start(t, llmtest.Anthropic, lost, reply{Status: 500}).Send(t.Context(), "Go.")
	require.Error(t, err)
	require.Equal(t, sandbox.LostCall, got.Stop)
}

func TestADisabledAccountStopsTheRun(t *testing.T) {
	_, err := start(t, llmtest.Gemini, reply{Body: `{"candidates":[{"finishReason":"PUP_LIMITED_DISABLED"}]}`}).Send(t.Context(), "Go.")
	require.ErrorIs(t, err, sandbox.ErrQuota)
	require.ErrorContains(t, err, "disabled the account")
}

func TestConversationGoesOnAfterErrors(t *testing.T) {
	eachProvider(t, []reply{
		{Status: 500}, {Text: "Looking.", Calls: search(1)}, {Status: http.StatusPaymentRequired}, {Text: "Back."},
	}, func(t *testing.T, e episode) {
		_, err := e.Send(t.Context(), "Lost.")
		require.Error(t, err)
		got, err := e.Send(t.Context(), "Find.")
		require.ErrorIs(t, err, sandbox.ErrQuota)
		require.Equal(t, sandbox.Reply{Text: "Looking.", InputTokens: 10, OutputTokens: 5, Model: llmtest.Model}, got)
		e.send(t, "Go on.")
		require.Equal(t, []string{"user: Find.", "assistant: Looking.", `tool: {"found":1}`, "assistant: (no reply)", "user: Go on."}, e.history())
	})
}

func TestBrokenArgumentsReachTheToolboxAsWritten(t *testing.T) {
	calls := []call{{Name: "search", Arguments: `{}""`}, {Name: "search", Arguments: `{"q":"cut`}, {Name: "no such<|tool|>", Arguments: `[1]`}}
	e := start(t, llmtest.OpenAI, reply{Calls: calls}, reply{Text: "Sorry."})
	require.Equal(t, sandbox.Finished, e.send(t, "Go.").Stop)
	require.Equal(t, calls, e.tools.calls)
}

func TestPausedTurnsGoOnUpToTheCap(t *testing.T) {
	paused := reply{Text: "Wait.", Finish: llm.Paused}
	e := start(t, llmtest.Anthropic, paused, reply{Text: "Done."}, paused)
	got := e.send(t, "Go.")
	require.Equal(t, "Wait.\nDone.", got.Text)
	require.Equal(t, sandbox.Finished, got.Stop)
	require.Equal(t, sandbox.CutOff, e.send(t, "Again.").Stop)
}

func TestMarksRestoreInAnyOrder(t *testing.T) {
	eachProvider(t, []reply{{Text: "OK"}}, func(t *testing.T, e episode) {
		rewinder := e.Conversation.(sandbox.Rewinder)
		e.send(t, "a")
		early := rewinder.Mark()
		e.send(t, "b")
		late := rewinder.Mark()
		early()
		e.send(t, "c")
		require.Equal(t, []string{"user: a", "assistant: OK", "user: c"}, e.history())
		late()
		e.send(t, "d")
		require.Equal(t, []string{"user: a", "assistant: OK", "user: b", "assistant: OK", "user: d"}, e.history())
	})
}

func TestAnEmptyMessageAfterAResultIsUnanswered(t *testing.T) {
	for _, last := range []string{"", "Found."} {
		eachProvider(t, []reply{{Text: "Looking.", Calls: search(1)}, {Text: last}}, func(t *testing.T, e episode) {
			require.Equal(t, last == "", e.send(t, "Find.").Unanswered)
		})
	}
}
