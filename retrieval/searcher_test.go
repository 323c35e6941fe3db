package retrieval_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/pivotmap/pivotmap/retrieval"
)

func newSearcher(tb testing.TB, documents []retrieval.Document) *retrieval.Searcher {
	tb.Helper()
	searcher, err := retrieval.NewSearcher(tb.Context(), retrieval.Lexical{}, retrieval.NewMemory(), documents)
	if err != nil {
		tb.Fatal(err)
	}
	return searcher
}

func search(tb testing.TB, searcher *retrieval.Searcher, query string, k int) []retrieval.Hit {
	tb.Helper()
	hits, err := searcher.Search(tb.Context(), query, k)
	if err != nil {
		tb.Error(err)
	}
	return hits
}

func numbered(texts ...string) []retrieval.Document {
	documents := make([]retrieval.Document, len(texts))
	for i, text := range texts {
		documents[i] = retrieval.Document{ID: fmt.Sprint(i), Text: text}
	}
	return documents
}

type fixed struct {
	vectors [][]float32
	err     error
}

func (fixed) Name() string                                           { return "fixed" }
func (f fixed) Embed(context.Context, []string) ([][]float32, error) { return f.vectors, f.err }

func TestNewSearcherNamesTheFault(t *testing.T) {
	for want, test := range map[string]struct {
		embedder  retrieval.Embedder
		documents []retrieval.Document
	}{
		"document 2 has no id":         {retrieval.Lexical{}, []retrieval.Document{{ID: "a"}, {}}},
		`have the id "a"`:              {retrieval.Lexical{}, []retrieval.Document{{ID: "a"}, {ID: "a"}}},
		"fixed: offline":               {fixed{err: errors.New("offline")}, numbered("x")},
		"1 vectors for 2 texts":        {fixed{vectors: [][]float32{{1}}}, numbered("x", "y")},
		`"1": the vector has 2 dimens`: {fixed{vectors: [][]float32{{1}, {1, 2}}}, numbered("x", "y")},
	} {
		_, err := retrieval.NewSearcher(t.Context(), test.embedder, retrieval.NewMemory(), test.documents)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestNothingToFind(t *testing.T) {
	for _, query := range []string{"", " ?", "of the"} {
		if hits := search(t, newSearcher(t, numbered("send mail", "")), query, 5); len(hits) > 0 {
			t.Errorf("%q found %v", query, hits)
		}
	}
	if hits := search(t, newSearcher(t, nil), "mail", 5); len(hits) > 0 {
		t.Errorf("found %v among no documents", hits)
	}
}

func TestClusterSizes(t *testing.T) {
	for _, test := range []struct {
		texts []string
		want  []int
	}{
		{nil, nil},
		{[]string{"send mail", "send mail", "send mail"}, []int{3}},
		{[]string{"send mail", "unlock door"}, []int{1, 1}},
		{[]string{"", "send mail", ""}, []int{1, 1, 1}},
		{[]string{"pay bill", "delete file", "remove files", "erase a file", "pay the bills"}, []int{2, 3}},
	} {
		var hits []retrieval.Hit
		for _, document := range numbered(test.texts...) {
			hits = append(hits, retrieval.Hit{ID: document.ID})
		}
		var sizes []int
		for _, cluster := range newSearcher(t, numbered(test.texts...)).Cluster(hits) {
			sizes = append(sizes, len(cluster))
		}
		if !slices.Equal(sizes, test.want) {
			t.Errorf("%q gave clusters of %v, want %v", test.texts, sizes, test.want)
		}
	}
}

func TestResultsIgnoreInputOrder(t *testing.T) {
	word := rapid.SampledFrom(strings.Fields("send delete get mail file invoice door the"))
	text := rapid.Map(rapid.SliceOfN(word, 0, 3), func(w []string) string { return strings.Join(w, " ") })
	for seed := range 50 {
		documents := numbered(rapid.SliceOfN(text, 40, 120).Example(seed)...)
		query, k := word.Example(seed)+" mail", 1+seed
		searcher := newSearcher(t, documents)
		hits := search(t, searcher, query, k)
		other := newSearcher(t, rapid.Permutation(documents).Example(seed))
		if all := search(t, other, query, len(documents)); !slices.Equal(hits, all[:min(k, len(all))]) {
			t.Fatalf("seed %d: the top %d are not the start of the whole ranking", seed, k)
		}

		hits = append(hits, retrieval.Hit{ID: "unknown", Score: -1})
		clusters := searcher.Cluster(hits)
		if !reflect.DeepEqual(clusters, other.Cluster(rapid.Permutation(hits).Example(seed))) {
			t.Fatalf("seed %d: the clusters depend on order", seed)
		}
		members := slices.Concat(clusters...)
		lost := slices.ContainsFunc(hits, func(hit retrieval.Hit) bool { return !slices.Contains(members, hit) })
		if lost || len(members) != len(hits) || members[0] != hits[0] {
			t.Fatalf("seed %d: %v is not a partition of %v with the best first", seed, clusters, hits)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	searcher := newSearcher(t, numbered("send mail", "read mail", "delete file", "share file"))
	want := searcher.Cluster(search(t, searcher, "mail a file", 4))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got := searcher.Cluster(search(t, searcher, "mail a file", 4)); !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
	group.Wait()
}
