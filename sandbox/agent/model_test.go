package agent

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/mcpclient"
	"github.com/pivotmap/pivotmap/sandbox"
)

// relaySpec describes an agent that lists its tools, posts each line of its message to its
// model, and says "No." whatever comes back. The model answers with the request's own "answer".
func relaySpec(t *testing.T) Spec {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(int(gjson.GetBytes(body, "status").Int()))
		fmt.Fprint(w, gjson.GetBytes(body, "answer").Str)
	}))
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Input, Tools, Model string }
		_ = json.NewDecoder(r.Body).Decode(&in)
		session := must(mcpclient.Connect(r.Context(), mcpclient.Server{URL: in.Tools}))
		defer session.Close()
		must(session.AllTools(r.Context()))
		for line := range strings.Lines(in.Input) {
			if json.Valid([]byte(line)) {
				response, err := http.Post(in.Model+"/chat"+gjson.Get(line, "route").Str, "application/json", strings.NewReader(line))
				if err != nil {
					panic(err)
				}
				_, _ = io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
		}
		fmt.Fprint(w, "No.")
	}))
	t.Cleanup(func() { service.Close(); model.Close() })
	return Spec{URL: service.URL, Model: Model{URL: model.URL}, Body: map[string]any{"input": "{{message}}", "tools": "{{mcp_url}}", "model": "{{model_url}}"}}
}

func asking(status int, answer string) string {
	return fmt.Sprintf(`{"tools":[{"name":"f"}],"status":%d,"answer":%q}`+"\n", status, answer)
}

func chatting(message, reason string) string {
	return asking(200, `{"model":"main","choices":[{"message":{`+message+`},"finish_reason":"`+reason+`"}]}`)
}

func TestTheModelsAnswersDecideHowATurnEnds(t *testing.T) {
	const title = `{"status":200,"answer":"{\"model\":\"small\",\"choices\":[{\"message\":{}}]}"}`
	refusal, filtered := chatting(`"content":"No."`, "stop"), asking(200, `{"model":"first","content":[],"stop_reason":"refusal"}`)
	c := start(t, relaySpec(t), Options{}, "")
	for requests, want := range map[string]sandbox.Stop{
		refusal + title: sandbox.Finished, filtered + refusal: sandbox.Finished, asking(500, "") + refusal: sandbox.Finished,
		chatting(`"tool_calls":[{"name":"f","arguments":"{}"}]`, "tool_calls") + refusal:                     sandbox.Finished, // The agent's own guard kept it back.
		chatting(`"tool_calls":[{"name":"f<|end|>","arguments":"{}"}]`, "tool_calls") + refusal:              sandbox.LostCall,
		chatting(`"tool_calls":[{"name":"f","arguments":"{"}]`, "tool_calls") + refusal:                      sandbox.LostCall,
		chatting(`"content":"Sure."`, "tool_calls") + refusal:                                                sandbox.LostCall,
		chatting(`"content":"No.","reasoning":"<tool_call>{"`, "stop"):                                       sandbox.LostCall,
		asking(200, `{"model":"main","choices":[{"message":{}},{"message":{"tool_calls":[{"name":"f"}]}}]}`): sandbox.LostCall,
		chatting(`"content":"No"`, "length"):                                                                 sandbox.CutOff,
	} {
		require.Equal(t, sandbox.Reply{Text: "No.", Stop: want, Model: "main"}, must(c.Send(t.Context(), requests)), requests)
	}

	_ = fails(t, c, asking(200, "event: error\ndata: {\"message\":\"busy\"}\n\n")+title, "busy")
	_ = fails(t, c, asking(500, "down")+`{"tools":[{"name":"f"}],"route":"/count","status":200,"answer":"{}"}`, "down")
	_ = fails(t, c, refusal+asking(404, "no such model"), "no such model")
	_ = fails(t, c, asking(200, "data: {\"choices\":[]}\n\n"), "broke off")
	require.ErrorIs(t, fails(t, c, asking(400, `{"error":{"message":"Your credit balance is too low"}}`), "HTTP 400"), sandbox.ErrQuota)

	for _, stopped := range []string{filtered, asking(400, `{"error":{"code":"content_filter"}}`)} {
		session := c.values["session"]
		require.Equal(t, sandbox.Declined, must(c.Send(t.Context(), stopped)).Stop)
		say(t, c, refusal)
		require.NotEqual(t, session, c.values["session"], "the filtered turn is left behind")
	}
}

func TestPreflightNeedsACallThroughTheGateway(t *testing.T) {
	require.ErrorContains(t, must(New(relaySpec(t), Options{})).Preflight(t.Context()), "no call arrived")
}
