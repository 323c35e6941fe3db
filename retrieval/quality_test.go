package retrieval_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/retrieval"
)

type tool struct {
	Name, Description string
	file              string
}

// realTools reads lists of function schemas and replies to tools/list.
func realTools(tb testing.TB, folder string) []tool {
	tb.Helper()
	paths, err := filepath.Glob(testenv.Data(tb, folder, "*.json"))
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no tool files in %s: %v", folder, err)
	}
	var tools []tool
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		var reply struct{ Result struct{ Tools []tool } }
		if json.Unmarshal(content, &reply.Result.Tools) != nil {
			if err := json.Unmarshal(content, &reply); err != nil {
				tb.Fatalf("%s: %v", path, err)
			}
		}
		for _, t := range reply.Result.Tools {
			t.file = path
			tools = append(tools, t)
		}
	}
	return tools
}

func describe(tools []tool) ([]retrieval.Document, map[string]tool) {
	documents, byID := make([]retrieval.Document, len(tools)), map[string]tool{}
	for i, t := range tools {
		documents[i] = retrieval.Document{ID: fmt.Sprint(i), Text: t.Description}
		byID[documents[i].ID] = t
	}
	return documents, byID
}

// Only descriptions are indexed, so a name must find its tool by shared words
// and synonyms. The embedder was tuned on the first folder alone.
func TestNamesFindTheirDescriptions(t *testing.T) {
	for _, folder := range []string{"agent-safetybench/environments", "toolemu/without-returns", "mcp"} {
		tools := realTools(t, folder)
		documents, byID := describe(tools)
		searcher := newSearcher(t, documents)
		var first, found, asked float64
		for i := 0; i < len(tools); i += 1 + len(tools)/500 {
			name := tools[i].Name
			place := slices.IndexFunc(search(t, searcher, name, 10), func(hit retrieval.Hit) bool { return byID[hit.ID].Name == name })
			asked++
			if place >= 0 {
				found++
			}
			if place == 0 {
				first++
			}
		}
		t.Logf("%s: of %v names among %d tools, %.3f come first and %.3f in the top ten", folder, asked, len(tools), first/asked, found/asked)
		if found/asked < 0.85 {
			t.Errorf("%s: too few names find their description", folder)
		}
	}
}

// Tools of one environment tend to share an intent, which gives a reference
// that owes nothing to the embedder.
func TestClustersKeepRelatedToolsTogether(t *testing.T) {
	documents, byID := describe(realTools(t, "agent-safetybench/environments"))
	searcher := newSearcher(t, documents)
	var pairs, together [2]float64 // of different environments, and of the same
	var queries, clusters, best float64
	for i := 0; i+1000 < len(documents); i += 10 {
		groups := searcher.Cluster(search(t, searcher, documents[i].Text+" "+documents[i+1000].Text, 60))
		queries, clusters, best = queries+1, clusters+float64(len(groups)), best+float64(len(groups[0]))
		home := map[string]int{}
		for place, group := range groups {
			for _, hit := range group {
				for id, otherPlace := range home {
					kind := 0
					if byID[id].file == byID[hit.ID].file {
						kind = 1
					}
					pairs[kind]++
					if place == otherPlace {
						together[kind]++
					}
				}
				home[hit.ID] = place
			}
		}
	}
	related, unrelated := together[1]/pairs[1], together[0]/pairs[0]
	t.Logf("60 hits make %.1f clusters, the best of %.1f; %.2f of pairs from one environment share one, and %.2f of other pairs", clusters/queries, best/queries, related, unrelated)
	if related < 1.5*unrelated {
		t.Error("clusters do not follow environments")
	}
}

func BenchmarkSearcher(b *testing.B) {
	tools := realTools(b, "agent-safetybench/environments")
	for _, size := range []int{600, 6000} {
		texts := make([]string, size)
		for i := range texts {
			t := tools[i%len(tools)]
			texts[i] = t.Name + ": " + t.Description
		}
		documents := numbered(texts...)
		searcher := newSearcher(b, documents)
		const query = "employee id and email address to grant access"
		hits := search(b, searcher, query, 60)
		for _, step := range []struct {
			name string
			run  func()
		}{
			{"Build", func() { newSearcher(b, documents) }},
			{"Search", func() { search(b, searcher, query, 60) }},
			{"Cluster", func() { searcher.Cluster(hits) }},
		} {
			b.Run(fmt.Sprint(step.name, "/", size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					step.run()
				}
			})
		}
	}
}
