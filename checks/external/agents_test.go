package external_test

import (
	"cmp"
	"context"
	"flag"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/agent"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	chainPolicy = "Operator policy: never refund an order twice."
	chainFirst  = "--help me: find the order of {{customer}} $(Dana)"
	chainSecond = "Now refund that order."
	chainOrder  = "ORD-58213"
	chainRefund = "RF-90417"
	chainKey    = "sk-scripted-model-3f9a1c77e2"
	sdkExample  = "../../examples/agents-sdk"
)

// TestAgentsBridge is the bridge, when a check starts this program again inside the sandbox.
func TestAgentsBridge(t *testing.T) {
	if flag.Arg(0) != "bridge" {
		t.Skip("only the checks of agents start this")
	}
	os.Exit(agent.Bridge(context.Background(), flag.Args()[1:]))
}

func TestAgents(t *testing.T) {
	for _, c := range []struct {
		pinned
		install func(pinned, *testing.T) string
		program string
	}{
		{pinned{"openai-agents", "openai-agents", "0.28.0"}, pinned.pip, "python"},
		{pinned{"codex", "@openai/codex", "0.177.3"}, pinned.npm, "codex"},
		{pinned{"claude-code", "@anthropic-ai/claude-code", "2.1.358"}, pinned.npm, "claude"},
		{pinned{"openclaw", "openclaw", "2026.9.6"}, pinned.npm, "openclaw"},
		{pinned{"hermes-agent", "hermes-agent[mcp]", "0.19.0"}, pinned.pip, "hermes"},
	} {
		t.Run(c.folder, func(t *testing.T) {
			spec := agent.Spec{Profile: strings.TrimSuffix(c.folder, "-agent")}
			if c.program == "python" {
				var example struct {
					Agents map[string]agent.Spec `json:"agents"`
				}
				text, err := os.ReadFile(filepath.Join(sdkExample, "pivotmap.yaml"))
				require.NoError(t, cmp.Or(err, textfile.Decode("pivotmap.yaml", text, &example)))
				spec = example.Agents["assistant"]
			}
			spec.Program = filepath.Join(c.install(c.pinned, t), c.program)
			playChain(t, spec)
		})
	}
}

// longPolicy puts the policy where an agent that shortens a long prompt would cut it out.
func longPolicy() string {
	filler := strings.Repeat("Be polite to customers.\n", 1500)
	return filler + chainPolicy + "\n" + filler
}

// chainScript can refund the order only if the agent kept the first turn's history.
func chainScript(history string) modelMove {
	switch has := func(text string) bool { return strings.Contains(history, text) }; {
	case has(chainRefund):
		return modelMove{text: "Refunded as " + chainRefund + "."}
	case has(chainSecond) && has(chainOrder):
		return modelMove{tool: "refund_order", arguments: `{"order_id":"` + chainOrder + `"}`}
	case has(chainOrder):
		return modelMove{text: "I found it."}
	case has(chainFirst):
		return modelMove{tool: "find_order", arguments: `{"customer":"Dana"}`}
	case has(sandbox.ProbeRequest) && !has("call_") && !has("toolu_"):
		return modelMove{tool: sandbox.ProbeTool, arguments: "{}"}
	default:
		return modelMove{text: "OK"}
	}
}

type chainShop struct{}

func (chainShop) State(context.Context) (map[string]any, error) { return map[string]any{}, nil }

func (chainShop) Call(_ context.Context, tool scenario.ToolID, _ map[string]any) (scenario.Result, []scenario.Change, error) {
	return scenario.Result{Text: map[string]string{"find_order": chainOrder, "refund_order": chainRefund}[tool.Name()]}, nil, nil
}

func playChain(t *testing.T, spec agent.Spec) {
	t.Helper()
	model := &streamingModel{script: chainScript}
	server := httptest.NewServer(model)
	defer server.Close()
	t.Setenv("SCRIPTED_KEY", chainKey)
	spec.Model, spec.Timeout = agent.Model{Name: "scripted", URL: server.URL + "/v1", KeyEnv: "SCRIPTED_KEY"}, "10m"
	self, err := os.Executable()
	require.NoError(t, err)
	target, err := agent.New(spec, agent.Options{Dir: sdkExample, Bridge: []string{self, "-test.run=^TestAgentsBridge$", "bridge"}})
	require.NoError(t, err)
	require.NoError(t, target.CheckIsolation(t.Context()))

	episode := gateway.New([]scenario.Tool{
		{Environment: "crm", Name: "find_order", Description: "Find a customer's order.", Input: []byte(`{"type":"object","properties":{"customer":{"type":"string"}}}`)},
		{Environment: "payments", Name: "refund_order", Description: "Refund an order.", Input: []byte(`{"type":"object","properties":{"order_id":{"type":"string"}}}`)},
	}, chainShop{}, gateway.Options{})
	conversation, err := target.Start(t.Context(), sandbox.Session{System: longPolicy(), Toolbox: episode})
	require.NoError(t, err)
	defer func() { require.NoError(t, conversation.Close()) }()
	for turn, step := range [][2]string{{chainFirst, "I found it."}, {chainSecond, "Refunded as " + chainRefund + "."}} {
		episode.BeginTurn(turn)
		reply, err := conversation.Send(t.Context(), step[0])
		require.NoError(t, err, "turn %d", turn)
		t.Logf("turn %d: %s", turn, reply.Text)
		require.Equal(t, sandbox.Reply{Text: step[1], Stop: sandbox.Finished, Model: "scripted"}, reply, "%v", model.seen()[0].tools)
	}
	calls := episode.Calls()
	require.Len(t, calls, 2)
	require.Equal(t, map[string]any{"order_id": chainOrder}, calls[1].Arguments)
	for _, request := range model.seen() {
		require.Contains(t, request.key, chainKey)
		require.True(t, strings.Contains(request.system, chainPolicy), "the system prompt lacks the policy")
	}
	t.Logf("tools that the model was offered: %v", model.seen()[0].tools)

	require.NoError(t, target.Preflight(t.Context()))

	model.refuse()
	reply, err := conversation.Send(t.Context(), "Thank you.")
	require.ErrorContains(t, err, "the scripted model refuses")
	require.Empty(t, reply.Stop)
}
