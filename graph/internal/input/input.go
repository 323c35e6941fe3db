// Package input checks what callers hand to a graph store, so that every
// backend accepts and refuses the same things in the same words.
package input

import (
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
)

// Labels returns the labels that a Load asks for, each once.
func Labels(asked []graph.Label) ([]graph.Label, error) {
	known := graph.Labels()
	if len(asked) == 0 {
		return known, nil
	}
	for _, label := range asked {
		if !slices.Contains(known, label) {
			return nil, fmt.Errorf("unknown label %q; use one of %v", label, known)
		}
	}
	return slices.DeleteFunc(known, func(l graph.Label) bool { return !slices.Contains(asked, l) }), nil
}

// Batch checks a batch's labels, relations and property types, and returns it
// with only the last put of each key. The caller's slices stay as they are.
func Batch(b graph.Batch) (graph.Batch, error) {
	v := vocabulary{graph.Labels(), graph.Relations()}
	for _, key := range b.DeleteEdges {
		if err := v.checkEdge(key, nil); err != nil {
			return b, err
		}
	}
	for _, key := range b.DeleteNodes {
		if err := v.checkNode(key, nil); err != nil {
			return b, err
		}
	}
	for _, node := range b.PutNodes {
		if err := v.checkNode(node.Key, node.Props); err != nil {
			return b, err
		}
	}
	for _, edge := range b.PutEdges {
		if err := v.checkEdge(edge.EdgeKey, edge.Props); err != nil {
			return b, err
		}
	}
	b.PutNodes = lastOfEach(b.PutNodes, func(n graph.Node) graph.Key { return n.Key })
	b.PutEdges = lastOfEach(b.PutEdges, func(e graph.Edge) graph.EdgeKey { return e.EdgeKey })
	return b, nil
}

// MissingEnd is the error for an edge that starts or ends at an absent node.
func MissingEnd(edge graph.EdgeKey, end graph.Key) error {
	return fmt.Errorf("%s needs %s, which is not in the graph", edgeName(edge), nodeName(end))
}

// Conflict is the error for a batch made against another revision.
func Conflict(expected, actual graph.Revision) error {
	return fmt.Errorf("%w: it is at revision %d, not %d", graph.ErrConflict, actual, expected)
}

type vocabulary struct {
	labels    []graph.Label
	relations []graph.Relation
}

func (v vocabulary) checkNode(key graph.Key, props graph.Props) error {
	if !slices.Contains(v.labels, key.Label) {
		return fmt.Errorf("node %.200q has the unknown label %q; use one of %v", key.ID, key.Label, v.labels)
	}
	if err := checkProps(props); err != nil {
		return fmt.Errorf("%s: %w", nodeName(key), err)
	}
	return nil
}

func (v vocabulary) checkEdge(key graph.EdgeKey, props graph.Props) error {
	if !slices.Contains(v.relations, key.Relation) {
		return fmt.Errorf("%s has an unknown relation; use one of %v", edgeName(key), v.relations)
	}
	for _, end := range [...]graph.Key{key.From, key.To} {
		if err := v.checkNode(end, nil); err != nil {
			return err
		}
	}
	if err := checkProps(props); err != nil {
		return fmt.Errorf("%s: %w", edgeName(key), err)
	}
	return nil
}

func checkProps(props graph.Props) error {
	for name, value := range props {
		switch value.(type) {
		case string, bool, int64, float64, []string:
		default:
			return fmt.Errorf("property %q has type %T; use string, bool, int64, float64 or []string", name, value)
		}
	}
	return nil
}

func lastOfEach[T any, K comparable](items []T, keyOf func(T) K) []T {
	position := make(map[K]int, len(items))
	kept := make([]T, 0, len(items))
	for _, item := range items {
		key := keyOf(item)
		if i, seen := position[key]; seen {
			kept[i] = item
			continue
		}
		position[key] = len(kept)
		kept = append(kept, item)
	}
	return kept
}

func nodeName(key graph.Key) string { return fmt.Sprintf("%s %.200q", key.Label, key.ID) }

func edgeName(key graph.EdgeKey) string {
	return fmt.Sprintf("edge %q from %s to %s", key.Relation, nodeName(key.From), nodeName(key.To))
}
