package neo4j

import (
	"context"
	"reflect"

	"github.com/pivotmap/pivotmap/graph"
)

// Only a user can store a date, a point or a list of numbers, and those load as text.
// These statements find them, so that putting that text back does not change their type.
const (
	nativeProps = `[k IN keys(x) WHERE NOT x[k] IS :: STRING | BOOLEAN | INTEGER | FLOAT | LIST<STRING> | [k, x[k]]] AS found
		WHERE size(found) > 0 RETURN row[-1], found`
	nativeOnNodes = "UNWIND $rows AS row MATCH (x) WHERE id(x) = row[0] WITH row, " + nativeProps
	nativeOnEdges = matchEdges + " WITH row, r AS x WITH row, " + nativeProps
)

// findNative notes the values to keep, before anything is deleted.
func (w *writer) findNative(ctx context.Context) error {
	var nodes, edges []any
	for i, node := range w.batch.PutNodes {
		if number, exists := w.numbers[node.Key]; exists {
			nodes = append(nodes, []any{number, i})
		}
	}
	for i, edge := range w.batch.PutEdges {
		for _, row := range w.appendEdge(nil, edge.EdgeKey) {
			edges = append(edges, append(row.([]any), i))
		}
	}
	w.nodeNatives, w.edgeNatives = natives{}, natives{}
	if err := w.unwind(ctx, nativeOnNodes, nodes, w.nodeNatives.add); err != nil {
		return err
	}
	return w.unwind(ctx, nativeOnEdges, edges, w.edgeNatives.add)
}

// natives holds pairs of a name and a value, by the position of their put in the batch.
type natives map[int][]any

func (n natives) add(row []any) { n[int(row[0].(int64))] = row[1].([]any) }

// restore gives each property that the put leaves unchanged its stored type again.
func (n natives) restore(position int, props graph.Props, encoded map[string]any) map[string]any {
	for _, item := range n[position] {
		name, value := item.([]any)[0].(string), item.([]any)[1]
		if reflect.DeepEqual(props[name], decodeValue(value)) {
			encoded[name] = value
		}
	}
	return encoded
}
