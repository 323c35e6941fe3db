// Package storetest is the contract suite that every [graph.Store] passes.
package storetest

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph"
)

// Backend tells the suite how to get at a store.
type Backend struct {
	// Create makes an empty graph for one test and returns its address.
	Create func(tb testing.TB) string
	// Open opens the graph at an address, in this process or another.
	Open func(tb testing.TB, address string) (graph.Store, error)
}

// Run checks a backend against the contract. To test several processes it runs
// the calling test again in a child, where Create is not called, so that test
// should do nothing but call Run.
func Run(t *testing.T, backend Backend) {
	if serveAsChild(t, backend) {
		return
	}
	for _, test := range []struct {
		name string
		run  func(*testing.T, fixture)
	}{
		{"Revisions", testRevisions},
		{"Values", testValues},
		{"OddText", testOddText},
		{"RandomBatches", testRandomBatches},
		{"FailedBatch", testFailedBatch},
		{"Cancellation", testCancellation},
		{"Reopen", testReopen},
		{"ConcurrentWriters", testConcurrentWriters},
		{"ConcurrentProcesses", testConcurrentProcesses},
		{"KilledWriter", testKilledWriter},
	} {
		parent := t.Name()
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, backend)
			f.test = parent
			test.run(t, f)
		})
	}
}

// fixture is an open store with what it takes to open it again.
type fixture struct {
	graph.Store
	backend Backend
	address string
	test    string // the name of the test that called Run
}

func newFixture(tb testing.TB, backend Backend) fixture {
	f := fixture{backend: backend, address: backend.Create(tb)}
	f.Store = f.open(tb)
	return f
}

func (f fixture) open(tb testing.TB) graph.Store {
	tb.Helper()
	store, err := f.backend.Open(tb, f.address)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, store.Close()) })
	return store
}

func (f fixture) load(tb testing.TB, labels ...graph.Label) *graph.Snapshot {
	tb.Helper()
	snapshot, err := f.Load(tb.Context(), labels...)
	require.NoError(tb, err)
	return snapshot
}

func (f fixture) apply(tb testing.TB, expected graph.Revision, batch graph.Batch) graph.Revision {
	tb.Helper()
	revision, err := f.Apply(tb.Context(), expected, batch)
	require.NoError(tb, err)
	return revision
}

// model is the contract written as plainly as possible.
type model struct {
	nodes map[graph.Key]graph.Props
	edges map[graph.EdgeKey]graph.Props
}

func modelOf(batches ...graph.Batch) model {
	m := model{map[graph.Key]graph.Props{}, map[graph.EdgeKey]graph.Props{}}
	for _, batch := range batches {
		m, _ = m.apply(batch)
	}
	return m
}

// apply returns the model unchanged, and false, for a batch that must fail.
func (m model) apply(batch graph.Batch) (model, bool) {
	next := model{maps.Clone(m.nodes), maps.Clone(m.edges)}
	for _, key := range batch.DeleteEdges {
		delete(next.edges, key)
	}
	for _, key := range batch.DeleteNodes {
		delete(next.nodes, key)
	}
	maps.DeleteFunc(next.edges, func(e graph.EdgeKey, _ graph.Props) bool { return !next.joins(e) })
	for _, node := range batch.PutNodes {
		next.nodes[node.Key] = node.Props
	}
	for _, edge := range batch.PutEdges {
		if !next.joins(edge.EdgeKey) {
			return m, false
		}
		next.edges[edge.EdgeKey] = edge.Props
	}
	return next, true
}

func (m model) joins(edge graph.EdgeKey) bool {
	_, hasFrom := m.nodes[edge.From]
	_, hasTo := m.nodes[edge.To]
	return hasFrom && hasTo
}

func (m model) snapshot(keep func(graph.Label) bool) *graph.Snapshot {
	var nodes []graph.Node
	var edges []graph.Edge
	for key, props := range m.nodes {
		if keep(key.Label) {
			nodes = append(nodes, graph.Node{Key: key, Props: props})
		}
	}
	for key, props := range m.edges {
		edges = append(edges, graph.Edge{EdgeKey: key, Props: props})
	}
	return graph.NewSnapshot(0, nodes, edges)
}

func requireGraph(tb testing.TB, want model, got *graph.Snapshot) {
	tb.Helper()
	require.Equal(tb, describe(want.snapshot(func(graph.Label) bool { return true })), describe(got))
}

// describe spells out types, so that 1 differs from 1.0 and NaN equals itself.
func describe(s *graph.Snapshot) []string {
	var lines []string
	for _, node := range s.AllNodes() {
		lines = append(lines, fmt.Sprintf("%q %q", node.Key, describeProps(node.Props)))
	}
	for _, edge := range s.AllEdges() {
		lines = append(lines, fmt.Sprintf("%q %q", edge.EdgeKey, describeProps(edge.Props)))
	}
	return lines
}

func describeProps(props graph.Props) map[string]string {
	described := map[string]string{}
	for name, value := range props {
		if list, ok := value.([]string); ok {
			value = fmt.Sprintf("%q", list)
		}
		described[name] = fmt.Sprintf("%T %v", props[name], value)
	}
	return described
}

func key(label graph.Label, id any) graph.Key { return graph.Key{Label: label, ID: fmt.Sprint(id)} }

func edge(from graph.Key, relation graph.Relation, to graph.Key, props graph.Props) graph.Edge {
	return graph.Edge{EdgeKey: graph.EdgeKey{From: from, Relation: relation, To: to}, Props: props}
}
