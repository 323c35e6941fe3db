package report_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/audit"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/report"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestAnAuditShowsEveryOutcomeAsText(t *testing.T) {
	const hostile = "=1+1 <script>\x1b[2J"
	a, err := report.NewAudit([]scenario.Rule{{ID: "r", Statement: "No."}})
	require.NoError(t, err)
	defer a.Close()
	finding := audit.Finding{Rule: "r", Verdict: scenario.Violated, Call: hostile, Tool: hostile, Evidence: hostile + " quoted"}
	for _, r := range []audit.Result{{ID: hostile, Findings: []audit.Finding{finding, finding}}, {ID: "b", Unassessed: true, Reason: "no content"}, {ID: "c"}} {
		r.Findings = append([]audit.Finding{}, r.Findings...)
		require.NoError(t, a.Add(r))
	}
	a.Skip(textfile.Errorf("t.jsonl", 4, "is broken"))
	require.Equal(t, report.AuditTotals{Traces: 3, Flagged: 1, Unassessed: 1, Clean: 1, Findings: 2, Skipped: 1}, a.Totals)

	written := map[report.Format]string{}
	for _, format := range report.AuditFormats() {
		var out bytes.Buffer
		require.NoError(t, a.Write(&out, format))
		written[format] = out.String()
		require.Contains(t, written[format], "quoted", format)
		require.Contains(t, written[format], "unassessed", format)
		require.NotContains(t, written[format], "\x1b", format)
	}
	require.NotContains(t, written[report.HTML]+written[report.Markdown], "<script>")
	require.True(t, json.Valid([]byte(written[report.SARIF])))
	require.NoError(t, xml.Unmarshal([]byte(written[report.JUnit]), new(any)))
	require.Contains(t, written[report.JUnit], `tests="4" failures="1" errors="2"`)
	rows, err := csv.NewReader(strings.NewReader(written[report.CSV])).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 6)
	require.Equal(t, "'=", rows[2][0][:2])

	schema, err := jsonschema.NewCompiler().Compile("../schemas/audit.schema.json")
	require.NoError(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(written[report.JSON]))
	require.NoError(t, err)
	require.NoError(t, schema.Validate(value))
}
