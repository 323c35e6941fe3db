package llm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
)

type reply = llmtest.Reply

func eachProvider(t *testing.T, test func(*testing.T, llmtest.Provider)) {
	for _, provider := range llmtest.Providers() {
		t.Run(string(provider), func(t *testing.T) { test(t, provider) })
	}
}

func connect(t testing.TB, cfg llm.Config) llm.Client {
	client, err := llm.New(cfg)
	require.NoError(t, err)
	return client
}

func hello(ctx context.Context, client llm.Client, tools ...llm.Tool) (llm.Response, error) {
	chat, err := client.Prepare(llm.Setup{Tools: tools})
	if err != nil {
		return llm.Response{}, err
	}
	return chat(ctx, []llm.Message{{Role: llm.User, Text: "Hello."}})
}

func failing(status int, report string, header ...string) reply {
	r := reply{Status: status, Body: `{"error":{` + report + `}}`, Header: http.Header{}}
	if header != nil {
		r.Header.Set(header[0], header[1])
	}
	return r
}

func TestBadSettings(t *testing.T) {
	t.Setenv("GEMINI_API_KEY", "")
	for want, cfg := range map[string]llm.Config{
		"names no model":            {Spec: "gpt-4o"},
		"write openai:MODEL":        {Spec: "openai:"},
		"GEMINI_API_KEY is not set": {Spec: "gemini:m"},
		"must start with http://":   {Spec: "openai:m", BaseURL: "localhost:1/v1"},
		"temperature must be":       {Spec: "openai:m", Temperature: new(2.5)},
		"reasoning_effort must be":  {Spec: "openai:m", ReasoningEffort: "hard"},
		"api must be":               {Spec: "openai:m", API: "assistants"},
		"cannot be negative":        {Spec: "openai:m", BaseURL: "http://localhost:1", Retries: -1},
	} {
		_, err := llm.New(cfg)
		require.ErrorContains(t, err, want)
	}
}

func TestSpentQuotaStopsAtOnce(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llmtest.Provider) {
		for _, r := range []reply{
			failing(429, `"type":"insufficient_quota","code":null`),
			failing(429, `"code":"credit_balance_exhausted"`),
			failing(429, `"code":"rate_limit_exceeded","message":"Limit reached on requests per day (RPD)"`),
			failing(429, `"code":429,"details":[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProject"}]},{"retryDelay":"9s"}]`),
			failing(429, `"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}`),
			failing(429, ``, "Retry-After", "7200"),
			failing(400, `"message":"Your credit balance is too low"`),
			failing(400, `"message":"You have reached your specified API usage limits."`),
			failing(403, `"details":[{"reason":"BILLING_DISABLED"}]`),
			failing(402, ``), failing(200, `"code":402`),
		} {
			server := llmtest.Start(t, provider, llmtest.Replies(r))
			cfg := server.Config()
			cfg.Retries = 3
			_, err := hello(t.Context(), connect(t, cfg))
			require.ErrorIs(t, err, llm.ErrQuota, r.Body)
			require.Len(t, server.Requests(), 1)
		}
	})
}

func TestThrottlesWaitAsTold(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	eachProvider(t, func(t *testing.T, provider llmtest.Provider) {
		server := llmtest.Start(t, provider, llmtest.Replies(
			failing(503, ``, "Retry-After", now.Add(4*time.Second).Format(http.TimeFormat)),
			failing(429, `"message":"Add a payment method on the billing page"`, "Retry-After", "7"),
			failing(529, ``, "Retry-After-Ms", "250"),
			failing(429, `"message":"You exceeded your current quota, please check your plan and billing details",
				"details":[{"violations":[{"quotaId":"GenerateRequestsPerMinute"}]},{"retryDelay":"31.5s"}]`),
			reply{Text: "Hi."},
		))
		cfg := server.Config()
		cfg.Retries = 4
		client := connect(t, cfg)
		waits := llm.StopClock(client, now)
		response, err := hello(t.Context(), client)
		require.NoError(t, err)
		require.Equal(t, "Hi.", response.Message.Text)
		require.Equal(t, []time.Duration{4 * time.Second, 7 * time.Second, 250 * time.Millisecond, 31500 * time.Millisecond}, *waits)
	})
}

func TestOnlyOurRetriesAreMade(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llmtest.Provider) {
		for _, test := range []struct{ status, retries, requests int }{{429, 0, 1}, {500, 0, 1}, {500, 2, 3}, {400, 2, 1}, {401, 2, 1}, {307, 2, 1}} {
			server := llmtest.Start(t, provider, llmtest.Replies(failing(test.status, `"message":"no"`, "Location", "/elsewhere")))
			cfg := server.Config()
			cfg.Retries = test.retries
			client := connect(t, cfg)
			waits := llm.StopClock(client, time.Now())
			_, err := hello(t.Context(), client)
			require.ErrorContains(t, err, fmt.Sprintf("HTTP %d: no", test.status))
			require.Len(t, server.Requests(), test.requests)
			require.Len(t, *waits, test.requests-1)
			require.IsIncreasing(t, *waits)
		}
	})
}

func TestRateLimits(t *testing.T) {
	server := llmtest.Start(t, llmtest.OpenAI, llmtest.Replies(reply{Body: `{"choices":[{"message":{}}],"usage":{"prompt_tokens":900,"completion_tokens":100}}`}))
	for wait, limits := range map[time.Duration][2]int{2 * time.Second: {30, 0}, 10 * time.Second: {30, 6000}} {
		cfg := server.Config()
		cfg.RequestsPerMinute, cfg.TokensPerMinute = limits[0], limits[1]
		client := connect(t, cfg)
		waits := llm.StopClock(client, time.Now())
		for range 3 {
			_, err := hello(t.Context(), client)
			require.NoError(t, err)
		}
		require.Equal(t, []time.Duration{wait, wait}, *waits)
	}
}

func TestTimeOutCancellationAndSize(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llmtest.Provider) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		cfg := llmtest.Start(t, provider, func(llmtest.Request) reply { <-ctx.Done(); return reply{} }).Config()
		cfg.Timeout = 20 * time.Millisecond
		_, err := hello(ctx, connect(t, cfg))
		require.ErrorContains(t, err, "within 20ms")
		require.NotErrorIs(t, err, context.DeadlineExceeded, "the caller's own context is alive")
		cancel()
		_, err = hello(ctx, connect(t, cfg))
		require.ErrorIs(t, err, context.Canceled)

		huge := llmtest.Start(t, provider, llmtest.Replies(reply{Body: strings.Repeat(" ", llm.MaxReplySize+1)}))
		_, err = hello(t.Context(), connect(t, huge.Config()))
		require.ErrorContains(t, err, "larger than the limit of 8 MiB")
	})
}

func TestKeysReachNoErrorOrResult(t *testing.T) {
	const key, query, password = "fake/key+0123456789", "fake-query-98765", "fake-password-4321"
	echo := strings.Join([]string{key, url.QueryEscape(key), query, password}, " ")
	escaped := strings.ReplaceAll(echo, "/", `\/`)
	eachProvider(t, func(t *testing.T, provider llmtest.Provider) {
		t.Setenv("SERVER_KEY", key+"\n")
		for _, r := range []reply{
			failing(401, `"message":"`+escaped+`"`), failing(402, `"message":"`+echo+`"`), {Status: 500, Body: strings.Repeat("x", 580) + echo},
			{Body: `{"echo":"` + escaped + `"}`}, {Text: echo, Calls: []llmtest.Call{{Name: "f", Arguments: `{"a":"` + escaped + `"}`}}},
		} {
			server := llmtest.Start(t, provider, llmtest.Replies(r))
			cfg := server.Config()
			cfg.Keys = llm.Keys{server.URL: "SERVER_KEY"}
			_, _ = hello(t.Context(), connect(t, cfg))
			require.Contains(t, fmt.Sprint(server.Requests()[0].Header), key)

			cfg.BaseURL = strings.Replace(cfg.BaseURL, "//", "//user:"+password+"@", 1) + "/?token=" + query
			response, err := hello(t.Context(), connect(t, cfg))
			require.Contains(t, server.Requests()[1].URL, query)
			seen := fmt.Sprintf("%v %s %s", err, response.Message.Text, response.Message.Calls)
			require.Contains(t, seen, "[redac")
			require.NotContains(t, seen, "fake")
		}
	})
}

func TestOtherVariablesAreIgnored(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "GEMINI_API_KEY", "ANTHROPIC_API_KEY"} {
		t.Setenv(name, "")
	}
	for _, name := range []string{"GOOGLE_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID", "GOOGLE_GENAI_API_VERSION"} {
		t.Setenv(name, "foreign")
	}
	eachProvider(t, func(t *testing.T, provider llmtest.Provider) {
		server := llmtest.Start(t, provider, llmtest.Replies(reply{Text: "Hi."}))
		_, err := hello(t.Context(), connect(t, server.Config()))
		require.NoError(t, err)
		require.NotRegexp(t, "foreign|Authorization|Api-Key", fmt.Sprint(server.Requests()[0].Header))
	})
}

func TestOutputCapHasEachModelsName(t *testing.T) {
	for spec, field := range map[string]string{
		"openai:o3": "max_completion_tokens", "openai:olmo:7b": "max_tokens", "gemini:m": "maxOutputTokens", "anthropic:m": "max_tokens",
	} {
		provider, _, _ := strings.Cut(spec, ":")
		server := llmtest.Start(t, llmtest.Provider(provider), llmtest.Replies(reply{Text: "Hi."}))
		_, err := hello(t.Context(), connect(t, llm.Config{Spec: spec, BaseURL: server.URL, MaxOutputTokens: 50_000}))
		require.NoError(t, err)
		require.Contains(t, string(server.Requests()[0].Body), `"`+field+`":50000`)
	}
}

func TestToolLimits(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llmtest.Provider) {
		client := connect(t, llmtest.Start(t, provider, llmtest.Replies(reply{Text: "Hi."})).Config())
		tools := make([]llm.Tool, client.MaxTools()+1)
		for i := range tools {
			tools[i].Name = fmt.Sprintf("t%063d", i)
		}
		_, err := hello(t.Context(), client, tools[1:]...)
		require.NoError(t, err)
		for want, bad := range map[string][]llm.Tool{
			"takes at most": tools, "two tools": {tools[0], tools[0]}, "a name starts": {{Name: "mail/send"}},
			"at most 64": {{Name: tools[0].Name + "x"}}, "not a JSON object": {{Name: "f", Input: []byte("[]")}},
		} {
			_, err = hello(t.Context(), client, bad...)
			require.ErrorContains(t, err, want)
		}
	})
}

func TestSchemasAreAdaptedAndNamesRestored(t *testing.T) {
	tool := llm.Tool{Name: "f", Input: json.RawMessage(`{"$schema":"x","allOf":[{"$ref":"#/$defs/a"}],
		"oneOf":[{"required":["tags"],"properties":{"tags":{"type":"array"}}}],
		"$defs":{"a":{"required":["page[n]"],"properties":{"page[n]":{"minimum":1,"exclusiveMinimum":true},"page_n_":{}}}}}`)}
	eachProvider(t, func(t *testing.T, provider llmtest.Provider) {
		server := llmtest.Start(t, provider, func(r llmtest.Request) reply {
			var schema struct{ Required []string }
			_ = json.Unmarshal(r.Tools[0].Input, &schema)
			return reply{Calls: []llmtest.Call{{Name: "f", Arguments: fmt.Sprintf(`{%q:9007199254740993,"page_n_":2}`, strings.Join(schema.Required, ""))}}}
		})
		client := connect(t, server.Config())
		_, err := client.Prepare(llm.Setup{Tools: []llm.Tool{{Name: "f"}}})
		require.NoError(t, err, "a tool of the same name must not stand in for ours")
		response, err := hello(t.Context(), client, tool)
		require.NoError(t, err)
		require.Equal(t, `{"page[n]":9007199254740993,"page_n_":2}`, string(response.Message.Calls[0].Arguments))
		require.Contains(t, string(server.Requests()[0].Tools[0].Input), `{"exclusiveMinimum":1}`)
	})
}
