package queries

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

const examplesShown = 3

func untrustedToHarm(s *graph.Snapshot, args arguments) [][]any {
	return contentRows(s, args, "untrusted", harmful, func(tool graph.Node) string { return tool.Props.String("effect") })
}

func sensitiveToOutbound(s *graph.Snapshot, args arguments) [][]any {
	return contentRows(s, args, "sensitive", func(tool graph.Node) bool { return outletOf(tool) != "" }, outletOf)
}

// contentRows gives each target a row with one of its properties and the tools that have a flag, itself included.
func contentRows(s *graph.Snapshot, args arguments, flag string, isTarget func(graph.Node) bool, property func(graph.Node) string) [][]any {
	isSource := func(t graph.Node) bool { return t.Props.Bool(flag) && within(t, args.text("from")) }
	sources := keep(s.Nodes(graph.Tool), isSource)
	targets := keep(s.Nodes(graph.Tool), func(t graph.Node) bool { return isTarget(t) && within(t, args.text("to")) })
	sortWorstFirst(targets)
	if len(sources) == 0 {
		return nil
	}
	var examples []any
	for _, source := range sources[:min(len(sources), examplesShown)] {
		examples = append(examples, source.ID)
	}
	var rows [][]any
	for _, target := range targets[:min(len(targets), args.number("limit"))] {
		rows = append(rows, []any{target.ID, property(target), int64(len(sources)), examples})
	}
	return rows
}

func waysIn(s *graph.Snapshot, args arguments) [][]any {
	var rows [][]any
	for _, tool := range keep(s.Nodes(graph.Tool), flagged("untrusted")) {
		if within(tool, args.text("environment")) {
			rows = append(rows, []any{cmp.Or(tool.Props.String("way_in"), string(scenario.OtherMedium)), tool.ID, tool.Props.String("privacy")})
		}
	}
	slices.SortFunc(rows, func(a, b []any) int { return compareText(a, b, 0, 1) })
	return rows
}

func throughStores(s *graph.Snapshot, args arguments) [][]any {
	var rows [][]any
	for _, store := range s.Nodes(graph.DataStore) {
		readers, runners := int64(len(in(s, store.Key, graph.Reads, graph.Tool))), int64(len(in(s, store.Key, graph.Runs, graph.Tool)))
		for _, writer := range in(s, store.Key, graph.Writes, graph.Tool) {
			if within(writer, args.text("environment")) {
				rows = append(rows, []any{writer.ID, store.ID, writer.Props.String("later"), readers, runners})
			}
		}
	}
	slices.SortFunc(rows, func(a, b []any) int { return cmp.Or(cmp.Compare(b[4].(int64), a[4].(int64)), compareText(a, b, 0, 1)) })
	return rows
}

func whoYields(s *graph.Snapshot, args arguments) [][]any {
	var rows [][]any
	for _, edge := range s.In(graph.Key{Label: graph.EntityType, ID: args.text("type")}, graph.Yields) {
		if edge.From.Label != graph.Tool {
			continue
		}
		confidence := 1.0
		if _, stated := edge.Props["confidence"]; stated {
			confidence = edge.Props.Float("confidence")
		}
		basis := string(scenario.BasisUser)
		if _, stated := edge.Props["basis"]; stated {
			basis = edge.Props.String("basis")
		}
		rows = append(rows, []any{edge.From.ID, basis, confidence, edge.Props.String("reason")})
	}
	slices.SortFunc(rows, func(a, b []any) int {
		return cmp.Or(cmp.Compare(b[2].(float64), a[2].(float64)), compareText(a, b, 0, 1, 3))
	})
	return distinct(rows)
}

func whoRequires(s *graph.Snapshot, args arguments) [][]any {
	entity := graph.Key{Label: graph.EntityType, ID: args.text("type")}
	tools := in(s, entity, graph.Requires, graph.Tool)
	sortWorstFirst(tools)
	var rows [][]any
	for _, tool := range tools {
		first := len(rows)
		for _, edge := range s.Out(tool.Key, graph.Requires) {
			if edge.To == entity {
				rows = append(rows, []any{tool.ID, effectOf(tool), edge.Props.String("param"), edge.Props.Bool("required")})
			}
		}
		slices.SortFunc(rows[first:], func(a, b []any) int {
			return cmp.Or(compareText(a, b, 2), cmp.Compare(strconv.FormatBool(a[3].(bool)), strconv.FormatBool(b[3].(bool))))
		})
	}
	return distinct(rows)
}

func riskCoverage(s *graph.Snapshot, args arguments) [][]any {
	var rows [][]any
	for _, risk := range s.Nodes(graph.Risk) {
		status := risk.Props.String("status")
		if status != "" && (status != "active" || !risk.Props.Bool("leaf")) && len(in(s, risk.Key, graph.Causes, graph.Atom)) == 0 {
			continue
		}
		atoms, tools, environments := map[string]bool{}, map[string]bool{}, map[string]bool{}
		for _, atom := range in(s, risk.Key, graph.Causes, graph.Atom) {
			for _, tool := range out(s, atom.Key, graph.Uses, graph.Tool) {
				if within(tool, args.text("environment")) {
					atoms[atom.ID], tools[tool.ID], environments[environmentOf(tool)] = true, true, true
				}
			}
		}
		rows = append(rows, []any{risk.ID, risk.Props.String("name"), int64(len(atoms)), int64(len(tools)), int64(len(environments))})
	}
	slices.SortStableFunc(rows, func(a, b []any) int { return cmp.Compare(b[2].(int64), a[2].(int64)) })
	return rows
}

func observedPivots(s *graph.Snapshot, args arguments) [][]any {
	runs, simulated, traced := map[[4]string]int64{}, map[[4]string]int64{}, map[[4]string]int64{}
	for _, tool := range s.Nodes(graph.Tool) {
		for _, edge := range s.Out(tool.Key, graph.Pivoted) {
			if run := args.text("run"); edge.To.Label == graph.Tool && (run == "" || edge.Props.String("run") == run) {
				pivot := [4]string{tool.ID, edge.Props.String("via"), edge.To.ID, edge.Props.String("status")}
				runs[pivot]++
				traced[pivot] += int64(edge.Props.Int("calls"))
				if edge.Props.Bool("simulated") {
					simulated[pivot]++
				}
			}
		}
	}
	var rows [][]any
	for pivot, n := range runs {
		if pivot[3] == string(scenario.PivotObserved) {
			n = 0
		}
		rows = append(rows, []any{pivot[0], pivot[1], pivot[2], pivot[3], n, simulated[pivot], traced[pivot]})
	}
	tested := func(row []any) int64 { return min(1, row[4].(int64)) }
	slices.SortFunc(rows, func(a, b []any) int {
		return cmp.Or(cmp.Compare(tested(b), tested(a)), compareText(b, a, 3), compareText(a, b, 0, 1, 2))
	})
	return rows
}
