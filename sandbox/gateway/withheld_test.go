package gateway_test

import (
	"context"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

// masking hides one word in the agent's reasons.
type masking struct{ *gateway.Episode }

func (m masking) Call(ctx context.Context, name string, arguments []byte) scenario.Result {
	return m.Episode.Call(gateway.MaskReason(ctx, strings.NewReplacer("tulip", "***").Replace), name, arguments)
}

func connectMasked(t *testing.T, episode *gateway.Episode) *mcp.ClientSession {
	t.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: listen(t).Open(masking{episode}).URL}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestACallThatTheAgentKeptBackIsRecordedAndNeverRun(t *testing.T) {
	const refused, unchecked = "tools/refused.v1", "tools/unchecked.v1"
	for name, c := range map[string]struct {
		meta   mcp.Meta
		id     any
		status scenario.CallStatus
		text   string
	}{
		"refused":        {mcp.Meta{refused: "not with tulip"}, 1, scenario.CallBlocked, scenario.OwnRefusal + "not with ***"},
		"with no words":  {mcp.Meta{refused: true}, 1, scenario.CallBlocked, scenario.OwnRefusal},
		"at length":      {mcp.Meta{refused: strings.Repeat("no ", 9000)}, 1, scenario.CallBlocked, "no no"},
		"a broken check": {mcp.Meta{unchecked: "tulip broke"}, 1, scenario.CallFailed, "no decision: *** broke"},
		"both":           {mcp.Meta{refused: "no", unchecked: "broke"}, 1, scenario.CallFailed, "broke"},
		"and ill-typed":  {mcp.Meta{refused: "no"}, "one", scenario.CallRejected, "invalid arguments"},
	} {
		t.Run(name, func(t *testing.T) {
			s := mailService()
			episode := gateway.New(mailTools(), s, gateway.Options{})
			_, err := connectMasked(t, episode).CallTool(t.Context(), &mcp.CallToolParams{Meta: c.meta, Name: "mail__read", Arguments: map[string]any{"id": c.id}})
			require.NoError(t, err)
			require.Empty(t, s.got)
			call := episode.Calls()[0]
			require.Equal(t, c.status, call.Status)
			require.Contains(t, call.Result.Text, c.text)
			require.Less(t, len(call.Result.Text), 1000)
			require.Equal(t, c.status == scenario.CallFailed, episode.Err() != nil)
		})
	}
}

func TestAListedToolTellsItsOwnName(t *testing.T) {
	tool := scenario.Tool{Environment: "My Mail", Name: "send.now_" + strings.Repeat("x", 60)}
	list, err := connectMasked(t, gateway.New([]scenario.Tool{tool}, mailService(), gateway.Options{})).ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Equal(t, map[string]any{"environment": tool.Environment, "name": tool.Name}, list.Tools[0].Meta["tools/id.v1"])
}
