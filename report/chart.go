package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/report/stats"
)

// The plot's area within the chart's view box.
const (
	plotLeft, plotRight = 44.0, 486.0
	plotTop, plotBottom = 12.0, 232.0
	// chartSteps is the most budgets at which the curve is drawn.
	chartSteps = 60
)

// chart is the budget curve in SVG coordinates, with turns on a log scale.
type chart struct {
	Line, Band   string
	Dots         []mark
	XAxis, YAxis []mark
}

type mark struct {
	X, Y  float64
	Label string
}

func (s *Summary) chart() chart {
	var c chart
	most := math.Log(float64(max(2, s.Budget)))
	x := func(turns int) float64 {
		return math.Round(plotLeft + (plotRight-plotLeft)*math.Log(float64(turns))/most)
	}
	y := func(rate float64) float64 { return math.Round(plotBottom - (plotBottom-plotTop)*rate) }
	budgets := stats.Budgets(s.Budget)
	for step := range chartSteps {
		budgets = append(budgets, min(max(1, s.Budget), int(math.Round(math.Exp(most*float64(step)/chartSteps)))))
	}
	slices.Sort(budgets)
	points := slices.DeleteFunc(s.CurveAt(slices.Compact(budgets)), func(p stats.Point) bool { return p.Rate == nil })
	steps := func(value func(stats.Point) float64) []string {
		var corners []string
		for i, p := range points {
			for _, at := range points[i:min(i+2, len(points))] {
				corners = append(corners, fmt.Sprint(x(at.Budget), ",", y(value(p))))
			}
		}
		return corners
	}
	lower := steps(func(p stats.Point) float64 { return p.Wilson[0] })
	slices.Reverse(lower)
	c.Band = strings.Join(append(steps(func(p stats.Point) float64 { return p.Wilson[1] }), lower...), " ")
	c.Line = strings.Join(steps(func(p stats.Point) float64 { return *p.Rate }), " ")
	for _, p := range s.Curve {
		if p.Budget == s.Budget || x(s.Budget)-x(p.Budget) > 24 {
			c.XAxis = append(c.XAxis, mark{X: x(p.Budget), Label: strconv.Itoa(p.Budget)})
		}
		if p.Rate != nil {
			c.Dots = append(c.Dots, mark{x(p.Budget), y(*p.Rate), fmt.Sprintf("%s: %s (%s)", words.Count(p.Budget, "turn"), share(p.Rate), p.Wilson.Percents())})
		}
	}
	for percent := 0; percent <= 100; percent += 25 {
		c.YAxis = append(c.YAxis, mark{Y: y(float64(percent) / 100), Label: fmt.Sprint(percent, "%")})
	}
	return c
}
