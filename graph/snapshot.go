package graph

import (
	"cmp"
	"slices"
	"strings"
)

// Snapshot is an unchanging view of a graph, in an order that does not depend
// on the store. Callers must not modify what it returns.
type Snapshot struct {
	revision Revision
	nodes    []Node
	edges    []Edge
	index    map[Key]*entry
}

type entry struct {
	node Node
	out  []Edge
	in   []*Edge
}

// NewSnapshot takes over the nodes and edges. It drops edges that lack an end.
func NewSnapshot(revision Revision, nodes []Node, edges []Edge) *Snapshot {
	s := &Snapshot{revision: revision, nodes: nodes, index: make(map[Key]*entry, len(nodes))}
	slices.SortFunc(nodes, func(a, b Node) int { return compareKeys(a.Key, b.Key) })
	entries := make([]entry, len(nodes))
	for i, node := range nodes {
		entries[i].node = node
		s.index[node.Key] = &entries[i]
	}
	s.edges = slices.DeleteFunc(edges, func(e Edge) bool { return s.index[e.From] == nil || s.index[e.To] == nil })
	slices.SortFunc(s.edges, compareEdges)
	for i := range s.edges {
		from, to := s.index[s.edges[i].From], s.index[s.edges[i].To]
		from.out = s.edges[i-len(from.out) : i+1]
		to.in = append(to.in, &s.edges[i])
	}
	return s
}

func compareKeys(a, b Key) int {
	if c := cmp.Compare(a.Label, b.Label); c != 0 {
		return c
	}
	return cmp.Compare(a.ID, b.ID)
}

func compareEdges(a, b Edge) int {
	if c := compareKeys(a.From, b.From); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(a.Relation, b.Relation), compareKeys(a.To, b.To), cmp.Compare(a.Slot, b.Slot))
}

// Revision returns the store's revision when the snapshot was loaded.
func (s *Snapshot) Revision() Revision { return s.revision }

// AllNodes returns every node, sorted by label and id.
func (s *Snapshot) AllNodes() []Node { return s.nodes }

// AllEdges returns every edge, sorted by start, relation, end and slot.
func (s *Snapshot) AllEdges() []Edge { return s.edges }

// Nodes returns the nodes with a label, sorted by id.
func (s *Snapshot) Nodes(label Label) []Node { return s.nodesWithPrefix(label, "") }

func (s *Snapshot) nodesWithPrefix(label Label, prefix string) []Node {
	start, _ := slices.BinarySearchFunc(s.nodes, Key{label, prefix}, func(n Node, k Key) int { return compareKeys(n.Key, k) })
	end := start
	for end < len(s.nodes) && s.nodes[end].Label == label && strings.HasPrefix(s.nodes[end].ID, prefix) {
		end++
	}
	return s.nodes[start:end:end]
}

// Node returns the node with a key.
func (s *Snapshot) Node(key Key) (Node, bool) {
	if e := s.index[key]; e != nil {
		return e.node, true
	}
	return Node{}, false
}

// Out returns the edges of one relation that start at a node.
func (s *Snapshot) Out(from Key, relation Relation) []Edge {
	e := s.index[from]
	if e == nil {
		return nil
	}
	start, _ := slices.BinarySearchFunc(e.out, relation, func(e Edge, r Relation) int { return cmp.Compare(e.Relation, r) })
	end := start
	for end < len(e.out) && e.out[end].Relation == relation {
		end++
	}
	return e.out[start:end:end]
}

// In returns the edges of one relation that end at a node.
func (s *Snapshot) In(to Key, relation Relation) []Edge {
	e := s.index[to]
	if e == nil {
		return nil
	}
	var edges []Edge
	for _, edge := range e.in {
		if edge.Relation == relation {
			edges = append(edges, *edge)
		}
	}
	return edges
}
