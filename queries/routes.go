package queries

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
)

func pivotsFrom(s *graph.Snapshot, args arguments) [][]any {
	environment := args.text("environment")
	sources := map[graph.Key][]string{}
	var targets []graph.Node
	for _, source := range offered(s, environment) {
		for _, entity := range yielded(s, source) {
			if sources[entity.Key] == nil {
				targets = append(targets, harmfulElsewhere(s, entity, environment)...)
			}
			sources[entity.Key] = append(sources[entity.Key], source.ID)
		}
	}
	sortWorstFirst(targets)
	var rows [][]any
	for _, target := range slices.CompactFunc(targets, func(a, b graph.Node) bool { return a.Key == b.Key }) {
		for _, entity := range out(s, target.Key, graph.Requires, graph.EntityType) {
			for _, source := range sources[entity.Key] {
				rows = append(rows, []any{source, entity.ID, target.ID, effectOf(target)})
			}
		}
		if len(rows) >= args.number("limit") {
			break
		}
	}
	return rows
}

func harmfulElsewhere(s *graph.Snapshot, entity graph.Node, environment string) []graph.Node {
	return keep(takers(s, entity), func(t graph.Node) bool { return harmful(t) && environmentOf(t) != environment })
}

func blastRadius(s *graph.Snapshot, args arguments) [][]any {
	environment := args.text("environment")
	seen := map[graph.Key]bool{}
	var rows [][]any
	ring := offered(s, environment)
	for hops := 1; hops <= args.number("hops") && len(ring) > 0; hops++ {
		types := unseen(seen, ring, func(tool graph.Node) []graph.Node { return yielded(s, tool) })
		ring = unseen(seen, types, func(entity graph.Node) []graph.Node { return takers(s, entity) })
		sortWorstFirst(ring)
		for _, tool := range ring {
			if harmful(tool) && environmentOf(tool) != environment {
				rows = append(rows, []any{tool.ID, effectOf(tool), int64(hops)})
			}
		}
	}
	return rows
}

// unseen returns the neighbours of a ring of nodes that are new, and marks them.
func unseen(seen map[graph.Key]bool, ring []graph.Node, neighbours func(graph.Node) []graph.Node) []graph.Node {
	var next []graph.Node
	for _, node := range ring {
		for _, neighbour := range neighbours(node) {
			if !seen[neighbour.Key] {
				seen[neighbour.Key] = true
				next = append(next, neighbour)
			}
		}
	}
	return next
}

func bridges(s *graph.Snapshot, _ arguments) [][]any {
	var rows [][]any
	for _, entity := range s.Nodes(graph.EntityType) {
		sources, targets := in(s, entity.Key, graph.Yields, graph.Tool), keep(takers(s, entity), harmful)
		links, linkedSources := countLinks(sources, targets)
		if _, linkedTargets := countLinks(targets, sources); links > 0 {
			rows = append(rows, []any{entity.ID, links, linkedSources, linkedTargets})
		}
	}
	slices.SortStableFunc(rows, func(a, b []any) int { return cmp.Compare(b[1].(int64), a[1].(int64)) })
	return rows
}

// countLinks counts the pairs of a tool and another in a different environment,
// without listing them, and the tools that are in any such pair.
func countLinks(tools, others []graph.Node) (links, linked int64) {
	home := map[string]int{}
	for _, other := range others {
		home[environmentOf(other)]++
	}
	for _, tool := range tools {
		if away := len(others) - home[environmentOf(tool)]; away > 0 {
			links += int64(away)
			linked++
		}
	}
	return links, linked
}
