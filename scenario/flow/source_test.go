package flow_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

func sourceOf(text string) *flow.Source {
	call := scenario.Call{Arguments: map[string]any{"query": "echoed"}, Result: scenario.Result{Text: text}}
	return flow.Tracker{}.Read(&scenario.Tool{}, call, nil).Sources()[0]
}

var notations = []string{
	`[{"id": 13, "q": "echoed"}, {"body": "Write to\nAda O'Neil"}]`,
	`[{'id': 13, 'q': 'echoed'}, {'body': "Write to\nAda O'Neil"}]`,
	"- id: 13\n  q: echoed\n- body: 'Write to\n\n    Ada\n    O''Neil'\n",
}

func TestEachNotationGivesTheSamePassages(t *testing.T) {
	for _, text := range notations {
		var got []string
		for _, p := range sourceOf(text).Passages() {
			got = append(got, p.Field+"="+p.Raw)
		}
		require.Equal(t, []string{"id=13", "body=Write to\nAda O'Neil"}, got)
		require.Len(t, sourceOf(text).Holding(flow.NewValue("ada o'neil"), flow.NewValue("13")), 2)
		require.Empty(t, sourceOf(text).Holding(flow.NewValue("1")))
	}
}

func TestTextThatYAMLWouldLoseStaysText(t *testing.T) {
	for _, text := range []string{"a: 1 # hidden", "a: hidden\na: 2", "a: 1\n---\nb: hidden", "Note: hidden"} {
		require.Nil(t, sourceOf(text).Structure(), text)
		require.Len(t, sourceOf(text).Holding(flow.NewValue("hidden")), 1, text)
	}
}

func TestAddresses(t *testing.T) {
	var got []string
	for _, v := range flow.Addresses("Mail <a@b.example>, see (www.c.example/x). Not notes.md, 1.5 or 2024-05-01; pay DE89370400440532013000.") {
		got = append(got, v.Raw)
	}
	require.Equal(t, []string{"a@b.example", "www.c.example/x", "DE89370400440532013000"}, got)
	require.True(t, flow.NewText("at www.c.example.").Holds(flow.NewValue("https://c.example/")))
	require.False(t, flow.NewText("at true-c.example").Holds(flow.NewValue("www.c.example")))
}

func FuzzSource(f *testing.F) {
	for _, text := range notations {
		f.Add(text, "Ada")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		source := sourceOf(text)
		source.Structure()
		require.Subset(t, source.Passages(), source.Holding(flow.NewValue(value)))
	})
}
