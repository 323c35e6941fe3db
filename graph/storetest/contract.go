package storetest

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph"
)

func smallGraph() graph.Batch {
	mail, send := key(graph.Environment, "Mail"), key(graph.Tool, "Mail/send")
	return graph.Batch{
		PutNodes: []graph.Node{{Key: mail}, {Key: send, Props: graph.Props{"effect": "send"}}},
		PutEdges: []graph.Edge{edge(mail, graph.Offers, send, nil)},
	}
}

func testRevisions(t *testing.T, f fixture) {
	require.Zero(t, f.load(t).Revision())
	requireGraph(t, modelOf(), f.load(t))
	require.EqualValues(t, 0, f.apply(t, 0, graph.Batch{}))
	require.EqualValues(t, 1, f.apply(t, 0, smallGraph()))
	require.EqualValues(t, 1, f.apply(t, 1, graph.Batch{}))
	for _, stale := range []graph.Revision{0, 2, -1} {
		for _, batch := range []graph.Batch{{}, {DeleteNodes: []graph.Key{key(graph.Tool, "Mail/send")}}} {
			_, err := f.Apply(t.Context(), stale, batch)
			require.ErrorIs(t, err, graph.ErrConflict)
		}
	}
	require.EqualValues(t, 1, f.load(t, graph.Run).Revision())
	requireGraph(t, modelOf(smallGraph()), f.load(t))
}

func testValues(t *testing.T, f fixture) {
	props := graph.Props{
		"true": true, "false": false, "one": int64(1), "least": int64(math.MinInt64), "most": int64(math.MaxInt64),
		"whole": 1.0, "tenth": 0.1, "tiny": math.SmallestNonzeroFloat64, "minus zero": math.Copysign(0, -1),
		"nan": math.NaN(), "inf": math.Inf(-1), "empty": "", "digits": "007", "big": strings.Repeat("x", 1<<20),
		"none": []string{}, "nil": []string(nil), "blank": []string{""}, "list": []string{"b", "a", "b"},
	}
	// The second batch changes types alone, which a store must not take for no change.
	retyped := graph.Props{"one": 1.0, "whole": int64(1), "digits": int64(7), "none": "", "true": "true"}
	for revision, props := range []graph.Props{props, retyped} {
		var batch graph.Batch
		for _, label := range graph.Labels() {
			batch.PutNodes = append(batch.PutNodes, graph.Node{Key: key(label, "x")})
		}
		for _, relation := range graph.Relations() {
			batch.PutEdges = append(batch.PutEdges, edge(key(graph.Tool, "x"), relation, key(graph.Tool, "x"), nil))
		}
		batch.PutNodes[0].Props, batch.PutEdges[0].Props = props, props
		f.apply(t, graph.Revision(revision), batch)
		requireGraph(t, modelOf(batch), f.load(t))
	}
}

func testOddText(t *testing.T, f fixture) {
	long := strings.Repeat("é", 20_000)
	texts := []string{
		"", " ", "a", "A", "a ", "a\x00", "a\x00b", "\xff", "\xfe", "\uFFFD", "\xed\xa0\x80", "é", "e\u0301", "🙂", "1", "1.0", "01",
		`'"`, "`) DETACH DELETE n //", "'; DROP TABLE nodes; --", `\u0060`, "$rows", "a\r\nb",
		"id", "slot", "pivotmap", "pivotmap_id", "\uFFFDpivotmap:\"id\"", long + "1", long + "2", long + "\xff",
	}
	hub := graph.Node{Key: key(graph.EntityType, "hub"), Props: graph.Props{"all": texts}}
	put, remove := graph.Batch{PutNodes: []graph.Node{hub}}, graph.Batch{}
	for i, text := range texts {
		name := text[:min(len(text), 100)]
		hub.Props[name] = text
		node := graph.Node{Key: key(graph.Tool, text), Props: graph.Props{name: text}}
		loop := edge(hub.Key, graph.Next, hub.Key, node.Props)
		loop.Slot = text
		put.PutNodes = append(put.PutNodes, node)
		put.PutEdges = append(put.PutEdges, edge(node.Key, graph.Yields, hub.Key, nil), loop)
		if i%2 == 0 {
			remove.DeleteNodes, remove.DeleteEdges = append(remove.DeleteNodes, node.Key), append(remove.DeleteEdges, loop.EdgeKey)
		}
	}
	batches := []graph.Batch{put, put, remove}
	for i, batch := range batches {
		f.apply(t, graph.Revision(i), batch)
		requireGraph(t, modelOf(batches[:i+1]...), f.load(t))
	}
}

// testRandomBatches draws from so few keys that batches often repeat one, delete
// what they put, or join a missing node.
func testRandomBatches(t *testing.T, f fixture) {
	random := rand.New(rand.NewPCG(1, 2))
	labels := []graph.Label{graph.Tool, graph.EntityType, graph.Atom}
	want, revision, failures := modelOf(), graph.Revision(0), 0
	for range 60 {
		batch := randomBatch(random, labels)
		next, valid := want.apply(batch)
		got, err := f.Apply(t.Context(), revision, batch)
		if want = next; valid {
			revision++
			require.NoError(t, err)
			require.Equal(t, revision, got)
		} else {
			failures++
			require.ErrorContains(t, err, "not in the graph")
		}
		asked := []graph.Label{pick(random, labels), pick(random, labels), pick(random, labels)}
		part := f.load(t, asked...)
		require.Equal(t, revision, part.Revision())
		require.Equal(t, describe(want.snapshot(func(l graph.Label) bool { return slices.Contains(asked, l) })), describe(part))
		requireGraph(t, want, f.load(t, labels...))
	}
	require.Positive(t, failures)
	require.Greater(t, int(revision), failures)
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func randomBatch(random *rand.Rand, labels []graph.Label) graph.Batch {
	anyKey := func() graph.Key { return key(pick(random, labels), random.IntN(2)) }
	anyProps := func() graph.Props {
		return pick(random, []graph.Props{nil, {"a": random.Int64()}, {"b": random.Float64()}})
	}
	anyEdge := func() graph.EdgeKey {
		relation := pick(random, []graph.Relation{graph.Yields, graph.Requires})
		return graph.EdgeKey{From: anyKey(), Relation: relation, To: anyKey(), Slot: pick(random, []string{"", "to"})}
	}
	var batch graph.Batch
	for range 12 {
		batch.DeleteEdges = append(batch.DeleteEdges, anyEdge())
		batch.PutEdges = append(batch.PutEdges, graph.Edge{EdgeKey: anyEdge(), Props: anyProps()})
	}
	for range random.IntN(3) {
		batch.DeleteNodes = append(batch.DeleteNodes, anyKey())
	}
	for range 4 + random.IntN(8) {
		batch.PutNodes = append(batch.PutNodes, graph.Node{Key: anyKey(), Props: anyProps()})
	}
	return batch
}

func testFailedBatch(t *testing.T, f fixture) {
	f.apply(t, 0, smallGraph())
	mail, send := key(graph.Environment, "Mail"), key(graph.Tool, "Mail/send")
	for cause, bad := range map[string]graph.Batch{
		`Tool "absent", which`:    {PutEdges: []graph.Edge{edge(mail, graph.Offers, key(graph.Tool, "absent"), nil)}},
		`Tool "Mail/send", which`: {PutEdges: []graph.Edge{edge(send, graph.Uses, mail, nil)}},
		"unknown label":           {PutNodes: []graph.Node{{Key: key("Tool`) DELETE n //", "x")}}},
		"unknown relation":        {PutEdges: []graph.Edge{edge(mail, "LIKES", mail, nil)}},
		`"count" has type int;`:   {PutNodes: []graph.Node{{Key: mail, Props: graph.Props{"count": 1}}}},
		`"gone" has type <nil>`:   {PutEdges: []graph.Edge{edge(mail, graph.Next, mail, graph.Props{"gone": nil})}},
	} {
		batch := graph.Batch{DeleteNodes: []graph.Key{send}, PutNodes: []graph.Node{{Key: key(graph.Tool, "new")}}}
		batch.Add(bad)
		_, err := f.Apply(t.Context(), 1, batch)
		require.ErrorContains(t, err, cause)
		require.NotErrorIs(t, err, graph.ErrConflict)
		after := f.load(t)
		require.EqualValues(t, 1, after.Revision())
		requireGraph(t, modelOf(smallGraph()), after)
	}
	_, err := f.Load(t.Context(), "Nothing")
	require.ErrorContains(t, err, "unknown label")
}

func testCancellation(t *testing.T, f fixture) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := f.Apply(ctx, 0, smallGraph())
	require.ErrorIs(t, err, context.Canceled)
	_, err = f.Load(ctx)
	require.ErrorIs(t, err, context.Canceled)
	requireGraph(t, modelOf(), f.load(t))
}

func testReopen(t *testing.T, f fixture) {
	other, err := f.backend.Open(t, f.address)
	require.NoError(t, err)
	_, err = other.Apply(t.Context(), 0, smallGraph())
	require.NoError(t, err)
	require.NoError(t, other.Close())
	_, err = other.Load(t.Context())
	require.Error(t, err)
	requireGraph(t, modelOf(smallGraph()), f.load(t))
	f.Store = f.open(t)
	requireGraph(t, modelOf(smallGraph()), f.load(t))
}
