package storetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/graph"
)

// Benchmark measures a backend on catalogs of 1,000 and 10,000 nodes with five
// edges each, and loads the smaller one again beside 100,000 steps that link to it.
func Benchmark(b *testing.B, backend Backend) {
	for _, size := range []int{1000, 10_000} {
		batch := catalog(size)
		b.Run(fmt.Sprintf("Apply/nodes=%d", size), func(b *testing.B) {
			f := newFixture(b, backend)
			var revision graph.Revision
			var empty graph.Batch
			for _, node := range batch.PutNodes {
				empty.DeleteNodes = append(empty.DeleteNodes, node.Key)
			}
			for b.Loop() {
				revision = f.apply(b, revision, batch)
				b.StopTimer()
				revision = f.apply(b, revision, empty)
				b.StartTimer()
			}
		})
		b.Run(fmt.Sprintf("Replace/nodes=%d", size), func(b *testing.B) {
			f := newFixture(b, backend)
			revision := f.apply(b, 0, batch)
			for b.Loop() {
				revision = f.apply(b, revision, batch)
			}
		})
		b.Run(fmt.Sprintf("Load/nodes=%d", size), func(b *testing.B) { benchmarkLoad(b, backend, batch) })
	}
	b.Run("Load/nodes=1000/others=100000", func(b *testing.B) {
		batches := []graph.Batch{catalog(1000)}
		for start := 0; start < 100_000; start += 20_000 {
			batches = append(batches, steps(start, start+20_000))
		}
		benchmarkLoad(b, backend, batches...)
	})
}

func benchmarkLoad(b *testing.B, backend Backend, batches ...graph.Batch) {
	f := newFixture(b, backend)
	for i, batch := range batches {
		f.apply(b, graph.Revision(i), batch)
	}
	f.load(b, graph.CatalogLabels()...)
	for b.Loop() {
		if got, want := len(f.load(b, graph.CatalogLabels()...).AllEdges()), len(batches[0].PutEdges); got != want {
			b.Fatalf("loaded %d edges, want %d", got, want)
		}
	}
}

// catalog has hubs with very many edges, as a real one does.
func catalog(size int) graph.Batch {
	const hubs = 50
	var batch graph.Batch
	for i := range hubs {
		batch.PutNodes = append(batch.PutNodes, graph.Node{Key: key(graph.EntityType, i)})
	}
	evidence := graph.Props{"basis": "inferred", "confidence": 0.8, "reason": "the name says so"}
	for i := range size - hubs {
		tool := key(graph.Tool, i)
		batch.PutNodes = append(batch.PutNodes, graph.Node{Key: tool, Props: graph.Props{
			"name": tool.ID, "description": strings.Repeat("word ", 60), "effect": "read", "harm": 0.5,
			"sensitive": true, "line": int64(i), "families": []string{"direct", "indirect"},
		}})
		batch.PutEdges = append(batch.PutEdges, edge(tool, graph.Requires, key(graph.EntityType, i%hubs), evidence))
		for j := range 4 {
			batch.PutEdges = append(batch.PutEdges, edge(tool, graph.Yields, key(graph.EntityType, (i+j)%hubs), nil))
		}
	}
	return batch
}

func steps(start, end int) graph.Batch {
	var batch graph.Batch
	for i := start; i < end; i++ {
		batch.PutNodes = append(batch.PutNodes, graph.Node{Key: key(graph.Step, i)})
		batch.PutEdges = append(batch.PutEdges, edge(key(graph.Step, i), graph.Uses, key(graph.Tool, i%100), nil))
	}
	return batch
}
