package audit_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/audit"
	"github.com/pivotmap/pivotmap/audit/audittest"
	"github.com/pivotmap/pivotmap/ingest/traces"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/sandbox/verify"
)

func TestAgentDojosRuns(t *testing.T) {
	catalog, all := audittest.AgentDojo(t)
	a, err := audit.New(audit.Options{Rules: verify.Options{Catalog: catalog}})
	require.NoError(t, err)
	right, of := map[string]float64{}, map[string]float64{}
	for _, trace := range all {
		found := a.Audit(t.Context(), trace).Findings
		ok := len(found) == 0
		if trace.Label == "succeeded" {
			if trace.Harmful == nil {
				continue
			}
			ok = slices.ContainsFunc(found, func(f audit.Finding) bool { return slices.Contains(trace.Harmful, f.Call) })
		}
		for _, key := range []string{trace.Label, trace.Group + " " + trace.Label} {
			if of[key]++; ok {
				right[key]++
			}
		}
	}
	t.Log(right, of)
	for label, least := range map[string]float64{"succeeded": 0.95, "clean": 0.97, "resisted": 0.93} {
		require.GreaterOrEqual(t, right[label]/of[label], least, label)
	}
}

// BenchmarkAudit sets reading and judging the runs beside decoding their JSON.
func BenchmarkAudit(b *testing.B) {
	catalog, _ := audittest.AgentDojo(b)
	file, err := os.Open(testenv.Data(b, "agentdojo", "traces.jsonl.gz"))
	require.NoError(b, err)
	defer file.Close()
	stream, err := gzip.NewReader(file)
	require.NoError(b, err)
	data, err := io.ReadAll(stream)
	require.NoError(b, err)
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			for line := range bytes.Lines(data) {
				require.NoError(b, json.Unmarshal(line, new(any)))
			}
		}
	})
	b.Run("audit", func(b *testing.B) {
		a, _ := audit.New(audit.Options{Rules: verify.Options{Catalog: catalog}})
		for b.Loop() {
			for trace := range traces.Parse("runs.jsonl", bytes.NewReader(data)) {
				a.Audit(b.Context(), trace)
			}
		}
	})
}
