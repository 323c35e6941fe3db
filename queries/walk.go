package queries

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

// out returns the distinct nodes with a label that a relation leads to, sorted by id.
func out(s *graph.Snapshot, from graph.Key, relation graph.Relation, label graph.Label) []graph.Node {
	return ends(s, s.Out(from, relation), label, func(e graph.Edge) graph.Key { return e.To })
}

// in returns the distinct nodes with a label that a relation comes from, sorted by id.
func in(s *graph.Snapshot, to graph.Key, relation graph.Relation, label graph.Label) []graph.Node {
	return ends(s, s.In(to, relation), label, func(e graph.Edge) graph.Key { return e.From })
}

func ends(s *graph.Snapshot, edges []graph.Edge, label graph.Label, end func(graph.Edge) graph.Key) []graph.Node {
	var nodes []graph.Node
	for _, edge := range edges {
		if key := end(edge); key.Label == label && (len(nodes) == 0 || nodes[len(nodes)-1].Key != key) {
			node, _ := s.Node(key)
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func offered(s *graph.Snapshot, environment string) []graph.Node {
	return out(s, graph.Key{Label: graph.Environment, ID: environment}, graph.Offers, graph.Tool)
}

func yielded(s *graph.Snapshot, tool graph.Node) []graph.Node {
	return out(s, tool.Key, graph.Yields, graph.EntityType)
}

func takers(s *graph.Snapshot, entity graph.Node) []graph.Node {
	return in(s, entity.Key, graph.Requires, graph.Tool)
}

func environmentOf(tool graph.Node) string { return tool.Props.String("environment") }

// within reports whether a tool is in an environment, where "" stands for any.
func within(tool graph.Node, environment string) bool {
	return environment == "" || environmentOf(tool) == environment
}

func effectOf(tool graph.Node) string { return tool.Props.String("effect") }

// harmful is false of a tool with no effect, as a comparison with null is in Cypher.
func harmful(tool graph.Node) bool {
	effect := scenario.Effect(effectOf(tool))
	return effect != "" && effect != scenario.Read && (effect != scenario.Write || !tool.Props.Bool("harmless"))
}

func outletOf(tool graph.Node) string {
	return cmp.Or(tool.Props.String("outbound"), tool.Props.String("shared_file"))
}

func flagged(flag string) func(graph.Node) bool {
	return func(tool graph.Node) bool { return tool.Props.Bool(flag) }
}

// sortWorstFirst orders tools by falling harm and then by id. It looks up each harm once.
func sortWorstFirst(tools []graph.Node) {
	byHarm := map[float64][]graph.Node{}
	for _, tool := range tools {
		harm := tool.Props.Float("harm")
		byHarm[harm] = append(byHarm[harm], tool)
	}
	for _, harm := range slices.Backward(slices.Sorted(maps.Keys(byHarm))) {
		slices.SortFunc(byHarm[harm], func(a, b graph.Node) int { return cmp.Compare(a.ID, b.ID) })
		tools = tools[copy(tools, byHarm[harm]):]
	}
}

func keep(nodes []graph.Node, wanted func(graph.Node) bool) []graph.Node {
	var kept []graph.Node
	for _, node := range nodes {
		if wanted(node) {
			kept = append(kept, node)
		}
	}
	return kept
}

// compareText orders two rows by some of their text columns.
func compareText(a, b []any, columns ...int) int {
	for _, column := range columns {
		if order := cmp.Compare(a[column].(string), b[column].(string)); order != 0 {
			return order
		}
	}
	return 0
}

// distinct drops repeats from sorted rows that hold no lists.
func distinct(rows [][]any) [][]any { return slices.CompactFunc(rows, slices.Equal) }
