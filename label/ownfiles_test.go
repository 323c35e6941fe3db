package label_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/label/truth"
	"github.com/pivotmap/pivotmap/scenario"
)

func logScores(t *testing.T, name string, reads, links truth.Score) {
	t.Helper()
	right := reads.Total - reads.OnlyLabel - reads.OnlyTruth
	t.Logf("%s: read %.0f of %.0f (%.1f%%), %.0f wrongly read; %v", name, right, reads.Total, 100*right/max(reads.Total, 1), reads.OnlyLabel, links)
}

// TestFigureOwnFiles measures the labels on any tool files, against what their makers declare.
func TestFigureOwnFiles(t *testing.T) {
	pattern := os.Getenv("PIVOTMAP_TEST_TOOLS")
	if pattern == "" {
		t.Skip("set PIVOTMAP_TEST_TOOLS to a pattern of tool files")
	}
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	labeler := newLabeler(t)
	var allReads, allLinks truth.Score
	for _, path := range paths {
		env, err := readTools(path)
		if err != nil {
			t.Error(err)
			continue
		}
		reads, links := scoreReads(t, labeler, env), scoreLinks(t, labeler, env)
		logScores(t, env.Name, reads, links)
		allReads.Merge(reads, 1)
		allLinks.Merge(links, 1)
	}
	logScores(t, "all", allReads, allLinks)
}

// scoreReads hides the annotations, method and path, and takes them as the truth.
func scoreReads(t *testing.T, labeler *label.Labeler, env scenario.Environment) (s truth.Score) {
	t.Helper()
	hidden := env
	hidden.Tools = slices.Clone(env.Tools)
	for i := range hidden.Tools {
		hidden.Tools[i].Hints = scenario.Hints{}
	}
	for i, tool := range labelled(t, labeler, hidden).Tools {
		h := env.Tools[i].Hints
		if h.ReadOnly == nil && h.Method == "" && (h.Destructive == nil || !*h.Destructive) {
			continue
		}
		reads := h.Method == "GET" || h.Method == "HEAD" || h.ReadOnly != nil && *h.ReadOnly
		s.Add(tool.Effect == scenario.Read, reads)
		if reads != (tool.Effect == scenario.Read) {
			t.Logf("differs: %s is %s (%s): %.110q", tool.ID(), tool.Effect, tool.Why.Effect.Reason, tool.Description)
		}
	}
	return s
}

// scoreLinks hides the results that HTTP operations declare, and takes them as the truth.
func scoreLinks(t *testing.T, labeler *label.Labeler, env scenario.Environment) (s truth.Score) {
	t.Helper()
	hidden, results := truth.Hide(env)
	found := labelled(t, labeler, hidden).Tools
	for _, pair := range truth.Pairs(hidden.Tools, results) {
		if s.Add(pair.Found(found), pair.Linked); pair.Found(found) != pair.Linked {
			t.Logf("link differs: %s gives %s: declared %t", found[pair.From].ID(), pair.Param, pair.Linked)
		}
	}
	return s
}
