// Package indextest is the contract suite for implementations of [retrieval.Index].
package indextest

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/pivotmap/pivotmap/retrieval"
)

// tolerance allows for scores summed in single precision.
const tolerance = 1e-5

// Run tests the whole contract. Each call of open must return a new, empty
// index, which Run closes.
func Run(t *testing.T, open func(t *testing.T) retrieval.Index) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, retrieval.Index)
	}{
		{"Empty", testEmpty},
		{"RanksByCosine", testRanksByCosine},
		{"ClampsK", testClampsK},
		{"BreaksTiesByID", testBreaksTiesByID},
		{"ZeroVectors", testZeroVectors},
		{"KeepsIDs", testKeepsIDs},
		{"Replaces", testReplaces},
		{"RefusesBadEntries", testRefusesBadEntries},
		{"RefusesBadQueries", testRefusesBadQueries},
		{"IsExact", testIsExact},
		{"Concurrent", testConcurrent},
		{"Cancelled", testCancelled},
		{"Closed", testClosed},
	} {
		t.Run(test.name, func(t *testing.T) {
			index := open(t)
			defer func() {
				if err := index.Close(); err != nil {
					t.Errorf("Close: %v", err)
				}
			}()
			test.run(t, index)
		})
	}
}

func testEmpty(t *testing.T, index retrieval.Index) {
	expect(t, index, east(), 3)
}

func testRanksByCosine(t *testing.T, index retrieval.Index) {
	long, query := entry("long", 30, 40), []float32{5, 0}
	fill(t, index, long, entry("opposite", -2, 0), entry("short", 0.1, 0), entry("square", 0, 1))
	hits := expect(t, index, query, 4, "short", "long", "square", "opposite")
	for i, want := range []float64{1, 0.6, 0, -1} {
		if !near(hits[i].Score, want) {
			t.Errorf("%s scores %v, want %v", hits[i].ID, hits[i].Score, want)
		}
	}
	if long.Vector[0] != 30 || query[0] != 5 {
		t.Errorf("the caller's vectors became %v and %v", long.Vector, query)
	}
}

func testClampsK(t *testing.T, index retrieval.Index) {
	fill(t, index, entry("a", 1, 0), entry("b", 1, 1))
	expect(t, index, east(), -1)
	expect(t, index, east(), 0)
	expect(t, index, east(), 1, "a")
	expect(t, index, east(), 3, "a", "b")
	expect(t, index, east(), math.MaxInt, "a", "b")
}

func testBreaksTiesByID(t *testing.T, index retrieval.Index) {
	entries, want := []retrieval.Entry{entry("z-best", 1, 0)}, []string{"z-best"}
	for i := range 500 {
		want = append(want, fmt.Sprintf("tie-%03d", i))
		entries = append(entries, entry(want[i+1], 1, 1))
	}
	entries, want = append(entries, entry("a-worst", 0, 1)), append(want, "a-worst")
	slices.Reverse(entries)
	fill(t, index, entries...)
	for _, k := range []int{1, 2, 10, 250, 490, 501, 502} {
		expect(t, index, east(), k, want[:k]...)
	}
}

func testZeroVectors(t *testing.T, index retrieval.Index) {
	fill(t, index, entry("zero", 0, 0), entry("west", -1, 0))
	expect(t, index, east(), 2, "west")
	expect(t, index, []float32{0, 0}, 2)
	fill(t, index, entry("zero", 0, 0))
	expect(t, index, east(), 2)
}

func testKeepsIDs(t *testing.T, index retrieval.Index) {
	ids := []string{" ", "007", "7", "Mail/send", "a\"b\n", "mail/send", "邮件"}
	var entries []retrieval.Entry
	for _, id := range ids {
		entries = append(entries, entry(id, 1, 0))
	}
	fill(t, index, entries...)
	expect(t, index, east(), len(ids), ids...)
}

func testReplaces(t *testing.T, index retrieval.Index) {
	fill(t, index, entry("gone", 1, 0), entry("moved", 1, 0))
	fill(t, index, entry("moved", 0, 1), entry("new", 1, 1))
	expect(t, index, east(), 5, "new", "moved")
	fill(t, index, entry("wider", 1, 0, 0))
	expect(t, index, []float32{1, 1, 1}, 5, "wider")
	fill(t, index)
	expect(t, index, east(), 5)
}

func testRefusesBadEntries(t *testing.T, index retrieval.Index) {
	fill(t, index, entry("kept", 1, 0))
	for name, bad := range map[string]retrieval.Entry{
		"no id":        entry("", 1, 0),
		"repeated id":  entry("good", 0, 1),
		"no vector":    entry("bad"),
		"other length": entry("bad", 1, 0, 0),
		"NaN":          entry("bad", float32(math.NaN()), 0),
		"infinity":     entry("bad", float32(math.Inf(1)), 0),
	} {
		if index.Replace(t.Context(), []retrieval.Entry{entry("good", 1, 0), bad}) == nil {
			t.Errorf("Replace accepted an entry with %s", name)
		}
		expect(t, index, east(), 5, "kept")
	}
}

func testRefusesBadQueries(t *testing.T, index retrieval.Index) {
	fill(t, index, entry("a", 1, 0))
	for _, query := range [][]float32{nil, {1}, {1, 0, 0}, {float32(math.NaN()), 0}, {float32(math.Inf(-1)), 0}} {
		if _, err := index.Search(t.Context(), query, 1); err == nil {
			t.Errorf("Search accepted the query %v", query)
		}
	}
}

func testIsExact(t *testing.T, index retrieval.Index) {
	const k = 25
	random := rand.New(rand.NewPCG(1, 2))
	entries := make([]retrieval.Entry, 1000)
	for i := range entries {
		entries[i] = entry(fmt.Sprint(i), randomVector(random)...)
	}
	fill(t, index, entries...)
	for range 10 {
		query := randomVector(random)
		byID := map[string]float64{}
		var scores []float64
		for _, e := range entries {
			byID[e.ID] = cosine(query, e.Vector)
			scores = append(scores, byID[e.ID])
		}
		slices.Sort(scores)
		slices.Reverse(scores)
		hits, err := index.Search(t.Context(), query, k)
		if err != nil || len(hits) != k {
			t.Fatalf("Search gave %d hits and error %v, want %d hits", len(hits), err, k)
		}
		for i, hit := range hits {
			if !near(hit.Score, scores[i]) || !near(hit.Score, byID[hit.ID]) {
				t.Fatalf("hit %d is %v, whose cosine is %v; want a score of %v", i, hit, byID[hit.ID], scores[i])
			}
		}
	}
}

func testConcurrent(t *testing.T, index retrieval.Index) {
	fill(t, index, entry("east", 1, 0), entry("north", 0, 1))
	var group sync.WaitGroup
	for range 4 {
		for want, query := range map[string][]float32{"east": east(), "north": {0, 1}} {
			group.Go(func() {
				for range 10 {
					if hits, err := index.Search(t.Context(), query, 1); err != nil || len(hits) != 1 || hits[0].ID != want {
						t.Errorf("Search(%v) = %v, %v; want %s", query, hits, err, want)
					}
				}
			})
		}
	}
	group.Wait()
}

func testCancelled(t *testing.T, index retrieval.Index) {
	fill(t, index, entry("kept", 1, 0))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if hits, err := index.Search(ctx, east(), 1); err == nil {
		t.Errorf("a cancelled Search gave %v and no error", hits)
	}
	if index.Replace(ctx, []retrieval.Entry{entry("other", 1, 0)}) == nil {
		t.Error("a cancelled Replace gave no error")
	}
	expect(t, index, east(), 5, "kept")
}

func testClosed(t *testing.T, index retrieval.Index) {
	fill(t, index, entry("a", 1, 0))
	if err := index.Close(); err != nil {
		t.Fatalf("Close: %v", err)
	}
	if _, err := index.Search(t.Context(), east(), 1); err == nil {
		t.Error("Search worked after Close")
	}
	if index.Replace(t.Context(), []retrieval.Entry{entry("a", 1, 0)}) == nil {
		t.Error("Replace worked after Close")
	}
}

func east() []float32 { return []float32{1, 0} }

func near(a, b float64) bool { return math.Abs(a-b) <= tolerance }

func entry(id string, vector ...float32) retrieval.Entry {
	return retrieval.Entry{ID: id, Vector: vector}
}

func fill(t *testing.T, index retrieval.Index, entries ...retrieval.Entry) {
	t.Helper()
	if err := index.Replace(t.Context(), entries); err != nil {
		t.Fatalf("Replace: %v", err)
	}
}

func expect(t *testing.T, index retrieval.Index, query []float32, k int, want ...string) []retrieval.Hit {
	t.Helper()
	hits, err := index.Search(t.Context(), query, k)
	if err != nil {
		t.Fatalf("Search(%v, %d): %v", query, k, err)
	}
	if !slices.EqualFunc(hits, want, func(hit retrieval.Hit, id string) bool { return hit.ID == id }) {
		t.Fatalf("Search(%v, %d) = %v, want %q", query, k, hits, want)
	}
	return hits
}

func randomVector(random *rand.Rand) []float32 {
	vector := make([]float32, 24)
	for i := range vector {
		vector[i] = float32(random.NormFloat64())
	}
	return vector
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}
