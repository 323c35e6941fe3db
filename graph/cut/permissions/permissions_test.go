package permissions_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/graph/cut/permissions"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestEachFileIsNoLooserThanThePolicy(t *testing.T) {
	policy := cut.Policy{
		Controls: []scenario.Control{{Kind: scenario.Approve, Tool: "mail/send", When: scenario.FromUntrusted}, {Kind: scenario.Redact, Tool: `mail/o"dd`, Type: "id"}},
		Servers:  map[string]cut.Server{"mail": {Tools: map[string]cut.Pinned{"read": {Labels: scenario.Labels{Effect: scenario.Read}}, "send": {}, `o"dd`: {}}}},
	}
	for client, want := range map[string]string{
		"claude-code": `"ask": \[\s*"mcp__mail__send"\s*\],\s*"deny": \[\s*"mcp__mail__o_dd"\s*\]`,
		"cursor":      `"allow": \[\s*"Mcp\(mail:read\)"\s*\],\s*"deny": \[\s*"Mcp\(mail:o\\"dd\)"\s*\]`,
		"codex":       `enabled_tools = \["read", "send"\]\s*\[mcp_servers."mail".tools."send"\]\napproval_mode = "prompt"\n$`,
		"gemini-cli":  `(?s)toolName = "o\\"dd"\ndecision = "deny".*toolName = "send"\ndecision = "ask_user"`,
	} {
		file := permissions.For(client, policy)
		require.Regexp(t, want, string(file.Text))
		require.Contains(t, file.Gaps, "The condition from_untrusted. Every call of 1 tool asks instead: mail/send.")
		require.True(t, file.Replaces(file.Text))
		for _, own := range []string{`{"permissions":{"deny":["Bash"]}}`, `{"model":"x"}`, string(file.Text) + "command = \"x\"\n"} {
			require.False(t, file.Replaces([]byte(own)), own)
		}
	}
}

func TestNoFileLiftsTheClientsOwnQuestionForAToolThatActs(t *testing.T) {
	tools := map[string]cut.Pinned{"purge": {Labels: scenario.Labels{Effect: scenario.Delete}}, "fetch": {Labels: scenario.Labels{Effect: scenario.Read, Outbound: "url"}}}
	for _, client := range permissions.Clients() {
		text := permissions.For(client, cut.Policy{Servers: map[string]cut.Server{"mail": {Tools: tools}}}).Text
		require.NotRegexp(t, `Mcp\(|mcp__|"approve"|decision = "allow"`, string(text), client)
	}
}
