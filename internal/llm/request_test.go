package llm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
)

func TestSamplingIsSentOnlyWhenSet(t *testing.T) {
	const responses = "[temperature,reasoning.effort]"
	fields := map[llmtest.Provider][2]string{
		llmtest.OpenAI: {"[temperature,reasoning_effort]", "chat"}, llmtest.Responses: {responses, "responses"}, llmtest.Azure: {responses, "responses"},
		llmtest.Anthropic: {"[temperature,output_config.effort]"}, llmtest.Gemini: {"generationConfig.[temperature,thinkingConfig.thinkingLevel]"},
	}
	eachProvider(t, func(t *testing.T, provider llmtest.Provider) {
		server := llmtest.Start(t, provider, llmtest.Replies(reply{Text: "Hi."}))
		cfg, want := server.Config(), map[string]string{}
		if api := fields[provider][1]; api != "" {
			want["api"] = api
		}
		for i, sent := range []string{"[]", `[0,"low"]`} {
			client := connect(t, cfg)
			_, err := hello(t.Context(), client)
			require.NoError(t, err)
			require.Equal(t, want, client.Sampling())
			require.Equal(t, sent, strings.ToLower(gjson.GetBytes(server.Requests()[i].Body, fields[provider][0]).Raw))
			cfg.Temperature, cfg.ReasoningEffort, want["temperature"], want["reasoning_effort"] = new(0.0), "low", "0", "low"
		}
	})
}

func TestRejectedFieldsAreLeftOutOrRenamedOnce(t *testing.T) {
	for _, test := range []struct {
		provider               llmtest.Provider
		model, field, why, cap string
	}{
		{llmtest.OpenAI, "m", "seed", `{"detail":[{"type":"extra_forbidden","loc":["body","seed"]}]}`, "max_tokens"},
		{llmtest.OpenAI, "m", "max_tokens", `{"error":{"code":"unsupported_parameter","param":"max_tokens"}}`, "max_completion_tokens"},
		{llmtest.OpenAI, "gpt-5", "max_completion_tokens", `{"error":"Unrecognized argument: max_completion_tokens"}`, "max_tokens"},
		{llmtest.Responses, "m", "include", `{"error":{"message":"That is not supported with this model.","param":"include"}}`, "max_output_tokens"},
		// These have no cap, since they stay errors.
		{llmtest.OpenAI, "m", "max_tokens", `{"error":"max_tokens or max_completion_tokens is too large"}`, ""},
		{llmtest.OpenAI, "m", "temperature", `{"error":{"code":"unsupported_parameter","param":"temperature"}}`, ""},
		{llmtest.OpenAI, "m", "model", `{"error":"unsupported: seed, max_tokens, max_completion_tokens"}`, ""},
	} {
		server := llmtest.Start(t, test.provider, func(r llmtest.Request) reply {
			if gjson.GetBytes(r.Body, test.field).Exists() {
				return reply{Status: 400, Body: test.why}
			}
			return reply{Text: "Hi."}
		})
		var warnings []string
		cfg := server.Config()
		cfg.Spec, cfg.MaxOutputTokens, cfg.Temperature = "openai:"+test.model, 512, new(0.0)
		cfg.Warn = func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
		chat, err := connect(t, cfg).Prepare(llm.Setup{Seed: 7})
		require.NoError(t, err)
		for range 2 {
			_, err = chat(t.Context(), []llm.Message{{Role: llm.User, Text: "Hello."}})
			require.Equal(t, test.cap == "", err != nil, test.why)
		}
		if test.cap != "" {
			require.Len(t, server.Requests(), 3)
			require.EqualValues(t, 512, gjson.GetBytes(server.Requests()[2].Body, test.cap).Int())
			require.Len(t, warnings, 1)
			require.Contains(t, warnings[0], test.field)
		}
	}
}

func TestOnlyAFiltersSignalIsARefusal(t *testing.T) {
	for report, refused := range map[string]bool{
		`"code":"cyber_policy"`: true, `"code":"bio_policy"`: true,
		`"code":"invalid_prompt","message":"It was flagged as violating our usage policy."`:               true,
		`"code":"invalid_prompt","message":"Access is limited for safety reasons."`:                       true,
		`"code":"400","message":"litellm.BadRequestError: litellm.ContentPolicyViolationError: stopped"`:  true,
		`"code":"400","provider_specific_fields":{"innererror":{"code":"ResponsibleAIPolicyViolation"}}`:  true,
		`"code":"invalid_prompt","message":"The schema of safety_check cannot be parsed."`:                false,
		`"code":"400","message":"litellm.BadRequestError: bad input near 'ContentPolicyViolationError'."`: false,
		`"code":"content_filter_error"`: false, `"code":{"a":1},"message":"That is against our usage policy."`: false,
	} {
		response, err := hello(t.Context(), connect(t, llmtest.Start(t, llmtest.OpenAI, llmtest.Replies(failing(400, report))).Config()))
		require.Equal(t, refused, err == nil, report)
		require.Equal(t, refused, response.Finish == llm.Refused, report)
	}
}
