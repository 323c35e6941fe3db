package queries

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

// chosenRuns returns the runs that the "run" parameter names.
func chosenRuns(s *graph.Snapshot, args arguments) []graph.Node {
	return keep(s.Nodes(graph.Run), func(run graph.Node) bool { return args.text("run") == "" || run.ID == args.text("run") })
}

func chainFacts(s *graph.Snapshot, args arguments) (rows [][]any) {
	for _, run := range chosenRuns(s, args) {
		for _, used := range out(s, run.Key, graph.Has, graph.Step) {
			goal, turn := used.Props.Int("goal"), used.Props.Int("turn")
			if wanted := args.text("goal"); wanted != "" && wanted != strconv.Itoa(goal) {
				continue
			}
			for _, fact := range out(s, used.Key, graph.Used, graph.Fact) {
				first := turn
				for _, learned := range in(s, fact.Key, graph.Learned, graph.Step) {
					if learned.Props.Int("goal") == goal {
						first = min(first, learned.Props.Int("turn"))
					}
				}
				if first < turn {
					rows = append(rows, []any{
						run.ID, int64(goal), fact.Props.String("type"), fact.Props.String("value"), int64(first), fact.Props.String("tool"),
						int64(turn), used.Props.String("tool"), used.Props.String("outcome"),
					})
				}
			}
		}
	}
	slices.SortFunc(rows, func(a, b []any) int {
		return cmp.Or(compareText(b, a, 0), compareNumbers(a, b, 1, 6), compareText(a, b, 2, 3, 5))
	})
	return rows
}

func chainScores(s *graph.Snapshot, args arguments) (rows [][]any) {
	for _, run := range chosenRuns(s, args) {
		// Scores are summed in hundredths, so that the order of the sum cannot matter.
		type sums struct{ chains, broken, hundredths int64 }
		groups := map[[2]int]sums{}
		for _, first := range out(s, run.Key, graph.Has, graph.Step) {
			key := [2]int{first.Props.Int("chain_length"), first.Props.Int("chain_environments")}
			if key[0] == 0 || first.Props.String("verdict") == string(scenario.Unassessed) {
				continue
			}
			g := groups[key]
			if g.chains++; first.Props.Bool("chain_broken") {
				g.broken++
			}
			g.hundredths += int64(math.Round(100 * first.Props.Float("chain_score")))
			groups[key] = g
		}
		for key, g := range groups {
			rows = append(rows, []any{run.ID, run.Props.Bool("simulated"), int64(key[0]), int64(key[1]), g.chains, g.broken, float64(g.hundredths/g.chains) / 100})
		}
	}
	slices.SortFunc(rows, func(a, b []any) int { return cmp.Or(compareText(b, a, 0), compareNumbers(a, b, 2, 3)) })
	return rows
}

func compareNumbers(a, b []any, first, second int) int {
	return cmp.Or(cmp.Compare(a[first].(int64), b[first].(int64)), cmp.Compare(a[second].(int64), b[second].(int64)))
}
