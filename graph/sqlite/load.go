package sqlite

import (
	"context"
	"database/sql"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/internal/input"
)

// Load implements [graph.Store].
func (s *Store) Load(ctx context.Context, labels ...graph.Label) (*graph.Snapshot, error) {
	labels, err := input.Labels(labels)
	if err != nil {
		return nil, err
	}
	var l loader
	err = whileBusy(ctx, func() error {
		l = loader{position: map[int64]int{}}
		return s.read(ctx, func(tx *sql.Tx) error { return l.load(tx, labels) })
	})
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	return graph.NewSnapshot(l.revision, l.nodes, l.edges), nil
}

type loader struct {
	revision graph.Revision
	nodes    []graph.Node
	edges    []graph.Edge
	name     map[int64]string
	position map[int64]int // in nodes, by node number
}

func (l *loader) load(tx *sql.Tx, labels []graph.Label) (err error) {
	if l.revision, err = readRevision(tx); err != nil {
		return err
	}
	names, err := readNames(tx)
	if err != nil {
		return err
	}
	l.name = names.byCode()
	if err := l.loadNodes(tx, names.list(labels)); err != nil {
		return err
	}
	return l.loadEdges(tx, names.list(labels))
}

func (l *loader) loadNodes(tx *sql.Tx, labels string) error {
	var number, label int64
	var id, record string
	query := "SELECT number, label, id, props FROM nodes WHERE label IN " + labels
	return eachRow(tx, query, []any{&number, &label, &id, &record}, func() error {
		props, err := decodeProps(record)
		if props == nil {
			props = graph.Props{}
		}
		l.position[number] = len(l.nodes)
		l.nodes = append(l.nodes, graph.Node{Key: graph.Key{Label: graph.Label(l.name[label]), ID: id}, Props: props})
		return err
	})
}

func (l *loader) loadEdges(tx *sql.Tx, labels string) error {
	source := " FROM edges WHERE from_label IN " + labels + " AND to_label IN " + labels
	// Counting first costs less than growing a slice of such large elements.
	var count int
	if err := tx.QueryRow("SELECT count(*)" + source).Scan(&count); err != nil {
		return err
	}
	l.edges = make([]graph.Edge, 0, count)
	var fromNode, toNode, relation int64
	var slot, record string
	query := "SELECT from_node, to_node, relation, slot, props" + source
	return eachRow(tx, query, []any{&fromNode, &toNode, &relation, &slot, &record}, func() error {
		from, hasFrom := l.position[fromNode]
		to, hasTo := l.position[toNode]
		key := graph.EdgeKey{Relation: graph.Relation(l.name[relation]), Slot: slot}
		if !hasFrom || !hasTo || key.Relation == "" {
			return errDamaged
		}
		key.From, key.To = l.nodes[from].Key, l.nodes[to].Key
		props, err := decodeProps(record)
		l.edges = append(l.edges, graph.Edge{EdgeKey: key, Props: props})
		return err
	})
}
