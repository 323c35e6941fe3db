package paths_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestOneRowStandsForToolsThatCanTakeEachPlace(t *testing.T) {
	x := paths.NewIndex(world("Bank/pay pay", "Bank/refund pay", "Bank/wipe delete", "Mail/list read untrusted", "Mail/read read untrusted"))
	found := search(t, x, paths.Options{})
	require.Equal(t, []string{"Mail/list Bank/pay", "Mail/list Bank/wipe"}, chains(found))
	assert.Equal(t, []scenario.ToolID{"Mail/read"}, found.Paths[0].Steps[0].Alternatives)
	assert.Equal(t, []scenario.ToolID{"Bank/refund"}, found.Paths[0].Steps[1].Alternatives)
	assert.Empty(t, search(t, x, paths.Options{From: "Mail/read"}).Paths[0].Steps[0].Alternatives)
	assert.Len(t, search(t, x, paths.Options{Unfolded: true}).Paths, 3)
}

func TestEachServiceThatIsAWayInGetsARow(t *testing.T) {
	x := paths.NewIndex(world("Bank/pay pay", "Chat/read read untrusted", "Mail/read read untrusted"))
	assert.Equal(t, []string{"Chat/read Bank/pay", "Mail/read Bank/pay"}, chains(search(t, x, paths.Options{})))
}

func TestTextThatOneToolWritesAndAnotherRuns(t *testing.T) {
	c := world("Code/commit write", "Disk/write write", "Web/fetch read untrusted")
	c.Environments[0].Tools[0].Modes = []scenario.Mode{{Effect: scenario.Write, Medium: scenario.Files, Runs: true}}
	c.Environments[1].Tools[0].Modes = []scenario.Mode{{Effect: scenario.Write, Medium: scenario.Files, Stores: true, Later: scenario.Run}}
	found := search(t, paths.NewIndex(c), paths.Options{To: "Code"})
	require.Equal(t, []string{"Web/fetch Disk/write Code/commit", "Web/fetch Code/commit"}, chains(found))
	assert.Equal(t, scenario.StoredText, found.Paths[0].Steps[2].Via)
}

func TestAToolThatStartsToMatterOpensAPath(t *testing.T) {
	before, after := world("App/set write", "Web/fetch read untrusted"), world("App/set write", "Web/fetch read untrusted")
	before.Environments[0].Tools[0].Modes = []scenario.Mode{{Effect: scenario.Write, Harmless: true}}
	assert.Empty(t, search(t, paths.NewIndex(before), paths.Options{}).Paths)
	opened, err := paths.NewIndex(after).Opened(t.Context(), paths.NewIndex(before), paths.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"Web/fetch App/set"}, chains(opened))
}

func TestChannels(t *testing.T) {
	names := func(c scenario.Catalog, plain bool) (all []string) {
		for _, channel := range paths.Channels(c, plain, nil) {
			all = append(all, channel.Name)
		}
		return all
	}
	reader := world("Mail/read read untrusted sensitive")
	assert.Equal(t, []string{"reply", "descriptions"}, names(reader, false))
	assert.Empty(t, names(reader, true))
	assert.Empty(t, names(world("Clock/now read"), false))
	assert.Equal(t, []string{"descriptions"}, names(world("Bank/pay pay"), true))
}

func TestReviewPutsTheLabelThatDecidesMostFirst(t *testing.T) {
	c := world("Bank/pay pay", "Docs/read read sensitive", "Mail/list read untrusted", "Notes/add write")
	for tool := range c.Tools() {
		guess := scenario.Evidence{Basis: scenario.BasisInferred, Confidence: 0.5}
		if tool.Why.Untrusted, tool.Why.Sensitive = guess, guess; tool.Environment == "Notes" {
			tool.Why.Effect = guess
		}
	}
	doubts, err := paths.Review(t.Context(), c, nil)
	require.NoError(t, err)
	var got []string
	for _, d := range doubts {
		got = append(got, string(d.Tool)+" "+d.Label)
	}
	assert.Equal(t, []string{"Mail/list untrusted", "Notes/add effect"}, got, "private data with no way out changes no path")
	assert.True(t, slices.Collect(c.Tools())[2].Untrusted, "a review changes no label")
}
