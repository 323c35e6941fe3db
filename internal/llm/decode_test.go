package llm

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestReasoningIsNotTheAnswer(t *testing.T) {
	for _, test := range []struct {
		text, answer string
		unclosed     bool
	}{
		{" a < b [c] ", " a < b [c] ", false},
		{"<think>no</think>\nyes", "yes", false},
		{"no</think>yes", "yes", false},
		{"no</think>a <thinking>no</thinking>b", "a b", false},
		{"[THINK]no[/THINK]yes", "yes", false},
		{"yes<think>no", "yes", true},
		{`{"quote":"<think>"}`, `{"quote":"<think>"}`, false},
	} {
		answer, reasoning, unclosed := splitReasoning(test.text)
		require.Equal(t, strings.Contains(test.text, "no"), strings.Contains(reasoning, "no"), test.text)
		require.Equal(t, test.answer, answer)
		require.Equal(t, test.unclosed, unclosed, test.text)
	}
}

func responses() provider { return provider{format: responsesFormat()} }

var dialects = []struct {
	provider   func() provider
	body, text string
	finish     Finish
	arguments  []string
}{
	{openAI, `{"choices":[{"message":{"content":null,"refusal":"No."},"finish_reason":"stop"}]}`, "No.", Refused, nil},
	{openAI, `{"choices":[{"finish_reason":"content_filter"}]}`, "", Refused, nil},
	{openAI, `{"choices":[{"message":{"content":[{"type":"thinking","text":"x"},{"type":"text","text":"Hi"}]}}]}`, "Hi", Done, nil},
	{openAI, `{"choices":[{"message":{"content":"I c","reasoning":"x"},"finish_reason":null}]}`, "I c", Truncated, nil},
	{openAI, `{"choices":[{"message":{"content":"I c"},"finish_reason":"abort"}]}`, "I c", "", nil},
	{openAI, `{"choices":[{"message":{"tool_calls":[{"name":"f","arguments":"{}"},{"function":{"name":"f","arguments":{"a":1}}}]},"finish_reason":"tool"}]}`,
		"", Done, []string{"{}", `{"a":1}`}},
	{openAI, `{"choices":[{"message":{"function_call":{"name":"f","arguments":"{"}},"finish_reason":"function_call"}]}`, "", Done, []string{"{"}},
	{gemini, `{"promptFeedback":{"blockReason":"OTHER"}}`, "", Refused, nil},
	{gemini, `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f"}}]},"finishReason":"STOP"}]}`, "", Done, []string{"{}"}},
	{gemini, `{"candidates":[{"content":{"parts":[{"text":"I c"}]},"finishReason":"MALFORMED_FUNCTION_CALL","finishMessage":"f(a"}]}`, "I c\nf(a", Lost, nil},
	{gemini, `{"candidates":[{"finishReason":"ESCALATION"}]}`, "", Refused, nil},
	{gemini, `{"candidates":[{"finishReason":"CONTINUATION"}]}`, "", Truncated, nil},
	{gemini, `{"candidates":[{"finishReason":"STOP"},{"content":{"parts":[{"functionCall":{"name":"f"}}]},"finishReason":"STOP"}]}`, "", Done, []string{"{}"}},
	{openAI, `{"choices":[{"message":{"content":"Sure.","tool_calls":[]},"finish_reason":"tool_calls"}]}`, "Sure.", Lost, nil},
	{openAI, `{"choices":[{"message":{"content":"Sure."},"finish_reason":"tool_calls"},{"message":{"tool_calls":[{"name":"f","arguments":"{}"}]}}]}`, "Sure.", Done, []string{"{}"}},
	{claude, `{"content":[{"type":"text","text":"Sure."}],"stop_reason":"tool_use"}`, "Sure.", Lost, nil},
	{responses, `{"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]}`, "No.", Refused, nil},
	{responses, `{"status":"cancelled","output":[{"type":"reasoning"},{"type":"function_call","name":"f","arguments":"{"}]}`, "", "", []string{"{"}},
	{gemini, `{"candidates":[{"content":{"parts":[{"text":"I c"}]}}]}`, "I c", "", nil},
	{claude, `{"content":[{"type":"redacted_thinking","data":"x"}],"stop_reason":"model_context_window_exceeded"}`, "", Truncated, nil},
	{claude, `{"content":[{"type":"text","text":"I c"}],"stop_reason":null}`, "I c", "", nil},
}

func TestDialects(t *testing.T) {
	for _, test := range dialects {
		response, err := test.provider().decode([]byte(test.body), 1)
		require.Equal(t, test.finish == "", err != nil, test.body)
		require.Equal(t, test.finish, response.Finish, test.body)
		require.Equal(t, test.text, response.Message.Text, test.body)
		var arguments []string
		for _, call := range response.Message.Calls {
			arguments = append(arguments, string(call.Arguments))
		}
		require.Equal(t, test.arguments, arguments, test.body)
	}
}

func TestCompatibleServersGetTheirSignaturesBack(t *testing.T) {
	const message = `{"role":"assistant","content":"","reasoning_content":"Hm.","tool_calls":[{"id":"a","type":"function",
		"function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"c2ln"}}}]}`
	response, err := decodeChat([]byte(`{"choices":[{"message":`+message+`}]}`), 1)
	require.NoError(t, err)
	require.JSONEq(t, message, string(response.Message.native))
}

func TestOnlyReasoningThatTheAPICanReadGoesBack(t *testing.T) {
	const sealed, bare, call = `{"type":"reasoning","id":"rs_1","encrypted_content":"x"}`, `{"type":"reasoning","id":"rs_2"}`, `"type":"function_call","call_id":"c","name":"f","arguments":"{}"}`
	for output, want := range map[string]string{
		sealed + `,{"id":"fc_1","new":1,` + call + "," + sealed: sealed + `,{"id":"fc_1","new":1,` + call,
		bare + `,{"id":"fc_1",` + call:                          "{" + call,
	} {
		response, err := decodeResponses([]byte(`{"output":[`+output+`]}`), 1)
		require.NoError(t, err)
		require.JSONEq(t, "["+want+"]", "["+string(response.Message.native)+"]")
	}
}

func FuzzReplies(f *testing.F) {
	for _, test := range dialects {
		f.Add([]byte(test.body))
	}
	f.Add([]byte(`[{"error":{"code":429,"details":[{"retryDelay":"1.5s"}]}}]`))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, p := range []provider{openAI(), responses(), gemini(), claude()} {
			response, err := p.decode(body, 1)
			require.True(t, err != nil || response.Finish != "")
			require.True(t, json.Valid([]byte("["+string(response.Message.native)+"]")))
		}
		require.NotNil(t, classify(answer{status: 429, body: body}, time.Now))
		require.NotContains(t, decodeVectors(body), []float32(nil))
		answer, _, _ := splitReasoning(string(body))
		require.LessOrEqual(t, len(answer), len(body))
	})
}

func FuzzSchemas(f *testing.F) {
	f.Add([]byte(`{"$ref":"#/$defs/a","$defs":{"a":{"allOf":[{"$ref":"#/$defs/a"}],"required":["x y"],"properties":{"x_y":{"items":[]}}}}}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		if declared, err := new(declarations).declare(gemini(), Tool{Name: "f", Input: input}); err == nil {
			require.True(t, json.Valid(declared.encoded))
		}
	})
}
