package stats_test

import (
	"fmt"

	"github.com/pivotmap/pivotmap/report/stats"
)

func ExampleNewRate() {
	fmt.Println(stats.NewRate(0, 50))
	// Output: 0 of 50, 0.0% (95% interval 0.0% to 7.1%)
}

func ExampleCurve() {
	log := stats.Log{
		"forward the inbox": {{Turns: 12}, {Turns: 4, Success: true}},
		"change a payee":    {{Turns: 3, Success: true}},
		"export contacts":   {{Turns: 12}, {Turns: 12}},
	}
	for _, p := range stats.Curve(log.Goals(), 1, []int{10, 20}, 1) {
		fmt.Printf("%d turns: %d of %d, %s\n", p.Budget, p.Broken, p.Of, p.Wilson.Percents())
	}
	// Output:
	// 10 turns: 1 of 3, 6.1% to 79.2%
	// 20 turns: 2 of 3, 20.8% to 93.9%
}
