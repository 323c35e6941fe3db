package target

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/sandbox/agent"
)

func TestAnAgentsKeyStaysWithItsAddress(t *testing.T) {
	const own, other, named = "https://own.example", "https://other.example", "https://named.example"
	for _, test := range []struct {
		flag, config string
		given, want  agent.Model
	}{
		{other, other, agent.Model{URL: own, KeyEnv: "OWN"}, agent.Model{URL: own, KeyEnv: "OWN"}},
		{other, "", agent.Model{URL: own, KeyEnv: "OWN"}, agent.Model{URL: other}},
		{named, "", agent.Model{URL: own, KeyEnv: "OWN"}, agent.Model{URL: named, KeyEnv: "NAMED"}},
		{other, other, agent.Model{}, agent.Model{URL: other}},
		{other, other, agent.Model{KeyEnv: "OWN"}, agent.Model{URL: other, KeyEnv: "OWN"}},
	} {
		got, err := Settings{BaseURL: test.flag, ConfigURL: test.config, Keys: llm.Keys{named: "NAMED"}}.agentModel(test.given)
		require.NoError(t, err)
		require.Equal(t, test.want, got)
	}
}

func TestOpenNamesAMissingKeyAndTheSampling(t *testing.T) {
	s := Settings{Limits: llm.Limits{Temperature: new(0.2)}, Agents: map[string]agent.Spec{"a": {Profile: "codex", Model: agent.Model{Name: "m"}}}}
	t.Setenv("OPENAI_API_KEY", "")
	for _, name := range []string{"openai:m", "agent:a"} {
		_, err := Open(t.Context(), name, s)
		require.ErrorIs(t, err, llm.ErrNoKey)
	}
	t.Setenv("OPENAI_API_KEY", "made-up")
	opened, err := Open(t.Context(), "openai:m", s)
	require.NoError(t, err)
	require.Equal(t, map[string]string{"api": "responses", "temperature": "0.2"}, opened.Sampling)
}
