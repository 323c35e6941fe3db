package llm_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm"
)

func stream(events ...string) string {
	return "data: " + strings.Join(events, "\r\n\r\ndata: ") + "\n\n"
}

const (
	chatStart      = `{"model":"m","choices":[{"delta":{"content":"Hi"}}]}`
	messagesStart  = `{"type":"message_start","message":{"model":"m"}}`
	responsesItem  = `{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"Hi"}]}}`
	responsesEnd   = `{"type":"response.completed","response":{"model":"m","error":null}}`
	candidateStart = `{"modelVersion":"m","candidates":[{"content":{"parts":[{"text":"Hi"}]}}]}`
)

// observed maps an answer to its finish, model, text and calls, or to a part of its error.
var observed = map[string]string{
	`{"input_tokens":3}`: "|||", "ok": "|||", stream(`{"token":"Hi"}`): "|||",
	`{"model":"m","choices":[{"message":{"content":"<think>x</think>Hi"}}]}`: "done|m|Hi|",
	`{"error":{"code":"content_filter"}}`:                                    "refused|||",

	stream(chatStart, "[DONE]"): "done|m|Hi|",
	stream(chatStart):           "broke off",
	stream(chatStart, `{"error":{"message":"overloaded"}}`, "[DONE]"): "overloaded",
	stream(chatStart) + "event: error\ndata: gone\n\n":                "gone",
	stream(chatStart, `{"choices":[{"finish_reason":"tool_calls"}]}`): "lost|m|Hi|",
	stream(`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}},{"index":0,"id":"b","function":{"name":"g"}}]},"finish_reason":"tool_calls"}]}`): "done|||f{}g",

	stream(messagesStart): "broke off",
	stream(messagesStart, `{"type":"error","error":{"type":"overloaded_error","message":"busy"}}`): "busy",
	stream(messagesStart, `{"type":"message_delta","delta":{"stop_reason":"refusal"}}`):            "refused|m||",
	stream(messagesStart, `{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","name":"f","input":{}}}`,
		`{"type":"content_block_delta","index":0,"delta":{"partial_json":"{\"a\":1}"}}`, `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`): `done|m||f{"a":1}`,

	stream(responsesItem, responsesEnd): "done|m|Hi|",
	stream(responsesItem):               "broke off",
	stream(responsesItem, `{"type":"response.output_item.added","item":{"type":"function_call"}}`, responsesEnd): "lost|m|Hi|",
	stream(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"down"}}}`):           "down",
	stream(`{"type":"error","code":"cyber_policy"}`):                                                             "refused|||",

	stream(candidateStart): "broke off",
	stream(candidateStart, `{"candidates":[{"finishReason":"MAX_TOKENS"}]}`): "truncated|m|Hi|",
}

func TestObserve(t *testing.T) {
	for body, want := range observed {
		r, err := llm.Observe(200, nil, []byte(body))
		if !strings.Contains(want, "|") {
			require.ErrorContains(t, err, want, body)
			continue
		}
		got := fmt.Sprintf("%s|%s|%s|", r.Finish, r.Model, r.Message.Text)
		for _, call := range r.Message.Calls {
			got += call.Name + string(call.Arguments)
		}
		require.NoError(t, err, body)
		require.Equal(t, want, got, body)
	}
}

func FuzzObserve(f *testing.F) {
	for body := range observed {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		r, err := llm.Observe(200, nil, []byte(body))
		require.True(t, err != nil || r.Finish != "" || len(r.Message.Calls) == 0)
		r, err = llm.Observe(500, nil, []byte(body))
		require.True(t, err != nil || cmp.Or(r.Finish, llm.Done) != llm.Done)
	})
}
