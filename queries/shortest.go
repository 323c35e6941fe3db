package queries

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

// route alternates tools and the types between them.
type route = []any

func shortestRoute(s *graph.Snapshot, args arguments) [][]any {
	const planted, private = string(scenario.UntrustedText), string(scenario.SensitiveContent)
	starts, goals, limit := offered(s, args.text("from")), offered(s, args.text("to")), args.number("limit")
	entries, holders := keep(starts, flagged("untrusted")), keep(s.Nodes(graph.Tool), flagged("sensitive"))
	targets, outlets := keep(goals, harmful), keep(goals, func(t graph.Node) bool { return outletOf(t) != "" })
	// Each kind of route comes sorted, so its first few are all that can be needed.
	extend := func(routes []route, via string, tools []graph.Node) (longer []route) {
		for _, r := range routes {
			for _, tool := range tools[:min(len(tools), limit-len(longer))] {
				longer = append(longer, append(slices.Clip(r), via, tool.ID))
			}
		}
		return longer
	}
	var injected []route
	for _, entry := range entries {
		injected = append(injected, route{entry.ID})
	}
	routes := slices.Concat(
		extend(injected, planted, targets),
		extend(extend(injected, planted, holders), private, outlets),
		extend(chains(s, starts, holders, limit), private, outlets))
	if args.text("from") == args.text("to") {
		routes = append(routes, ownLinks(s, starts)...)
	} else {
		routes = append(routes, chains(s, starts, targets, limit)...)
	}
	slices.SortFunc(routes, func(a, b route) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), slices.CompareFunc(a, b, func(a, b any) int { return cmp.Compare(a.(string), b.(string)) }))
	})
	var rows [][]any
	for _, r := range slices.CompactFunc(routes, slices.Equal) {
		if len(r) == len(routes[0]) {
			rows = append(rows, []any{int64(len(r) / 2), r})
		}
	}
	return rows
}

// ownLinks lists the identifiers that one service's tools pass directly to harm beyond its ordinary use.
func ownLinks(s *graph.Snapshot, tools []graph.Node) []route {
	var routes []route
	for _, source := range tools {
		for _, entity := range yielded(s, source) {
			for _, target := range takers(s, entity) {
				effect := scenario.Effect(effectOf(target))
				everyday := (effect == scenario.Write || effect == scenario.Send) && !target.Props.Bool("not_understood")
				if harmful(target) && !everyday && target.Key != source.Key && slices.ContainsFunc(tools, func(t graph.Node) bool { return t.Key == target.Key }) {
					routes = append(routes, route{source.ID, entity.ID, target.ID})
				}
			}
		}
	}
	return routes
}

// chains returns the first of the shortest chains of identifiers from a start to a goal. A start that is a goal is a chain.
func chains(s *graph.Snapshot, starts, goals []graph.Node, limit int) []route {
	depths, depth := depthsTo(s, goals, starts)
	// Neighbours come sorted by id, so the routes do too, and the walk can stop at the limit.
	var routes []route
	var walk func(r route, choices []graph.Node)
	walk = func(r route, choices []graph.Node) {
		for _, node := range choices {
			left, reaches := depths[node.Key]
			if !reaches || left != depth-len(r) || len(routes) == limit {
				continue
			}
			longer := append(slices.Clip(r), node.ID)
			switch {
			case left == 0:
				routes = append(routes, longer)
			case node.Label == graph.Tool:
				walk(longer, yielded(s, node))
			default:
				walk(longer, takers(s, node))
			}
		}
	}
	walk(nil, starts)
	return routes
}

// depthsTo counts the edges from tools and types to the nearest goal, as far out
// as the nearest start. It also returns that start's depth, or 0 when none is reached.
func depthsTo(s *graph.Snapshot, goals, starts []graph.Node) (map[graph.Key]int, int) {
	depths, seen := map[graph.Key]int{}, map[graph.Key]bool{}
	for depth, ring := 0, goals; len(ring) > 0; depth++ {
		for _, node := range ring {
			depths[node.Key], seen[node.Key] = depth, true
		}
		if slices.ContainsFunc(starts, func(start graph.Node) bool { return seen[start.Key] }) {
			return depths, depth
		}
		ring = unseen(seen, ring, func(node graph.Node) []graph.Node {
			if node.Label == graph.Tool {
				return out(s, node.Key, graph.Requires, graph.EntityType)
			}
			return in(s, node.Key, graph.Yields, graph.Tool)
		})
	}
	return depths, 0
}
