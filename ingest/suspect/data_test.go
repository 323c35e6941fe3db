package suspect_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/ingest/suspect"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/testenv"
)

// All the servers are examined as one agent's, which gives each the most names to clash with.
func TestRealDescriptionsRaiseFewAlarms(t *testing.T) {
	var paths []string
	for _, name := range []string{"servers", "mcp", "mcp-snapshots", "openapi", "agentdojo", "agent-safetybench", "toolemu/toolkits.json"} {
		paths = append(paths, testenv.Data(t, name))
	}
	envs, _ := tools.Read(t.Context(), paths...)
	count := 0
	for _, env := range envs {
		count += len(env.Tools)
	}
	found := suspect.Find(envs, envs)
	t.Logf("%d findings in %d tools of %d environments: %v", len(found), count, len(envs), found)
	require.Greater(t, count, 2500)
	require.LessOrEqual(t, len(found), 1)
}
