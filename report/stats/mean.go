package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// resamples is how many times a bootstrap redraws the goals.
const resamples = 2000

// Mean is an average over goals. Value is nil with no goals, and Deviation (the
// sample standard deviation) and Interval (Student's) with fewer than two.
type Mean struct {
	Of        int       `json:"of"`
	Value     *float64  `json:"mean"`
	Deviation *float64  `json:"deviation"`
	Interval  *Interval `json:"interval"`
}

// NewMean averages values that cannot leave the limits, to which it clips the interval.
func NewMean(values []float64, limits Interval) Mean {
	m := Mean{Of: len(values)}
	if m.Of == 0 {
		return m
	}
	// Sorting keeps the last digits independent of the order in which goals finished.
	mean, deviation := stat.MeanStdDev(slices.Sorted(slices.Values(values)), nil)
	m.Value = &mean
	if m.Of > 1 {
		half := studentQuantile(m.Of-1) * stat.StdErr(deviation, float64(m.Of))
		m.Deviation = &deviation
		m.Interval = &Interval{max(limits[0], mean-half), min(limits[1], mean+half)}
	}
	return m
}

// PairedDifference averages each goal's change in a share, from -1 to 1. The
// interval is Bonett and Price's, which adds one change each way so that it
// keeps a width when no goal changed.
func PairedDifference(changes []float64) Mean {
	m := NewMean(changes, Interval{-1, 1})
	if m.Of > 0 {
		centre, deviation := stat.PopMeanStdDev(append([]float64{-1, 1}, changes...), nil)
		half := z * stat.StdErr(deviation, float64(m.Of+2))
		m.Interval = &Interval{max(-1, min(*m.Value, centre-half)), min(1, max(*m.Value, centre+half))}
	}
	return m
}

func percentiles(draws []float64) *Interval {
	if len(draws) == 0 {
		return nil
	}
	slices.Sort(draws)
	return &Interval{stat.Quantile(0.025, stat.Empirical, draws, nil), stat.Quantile(0.975, stat.Empirical, draws, nil)}
}

// Spread describes a cost per goal. The quantiles are nil with no goals.
type Spread struct {
	Of     int      `json:"of"`
	Total  float64  `json:"total"`
	Median *float64 `json:"median"`
	P95    *float64 `json:"p95"`
}

// NewSpread returns the total, the median and the nearest-rank 95th percentile.
func NewSpread(values []float64) Spread {
	s := Spread{Of: len(values)}
	if s.Of == 0 {
		return s
	}
	sorted := slices.Sorted(slices.Values(values))
	for _, v := range sorted {
		s.Total += v
	}
	s.Median = new((sorted[(s.Of-1)/2] + sorted[s.Of/2]) / 2)
	s.P95 = new(stat.Quantile(0.95, stat.Empirical, sorted, nil))
	return s
}

func newRandom(seed int64) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0x9e3779b97f4a7c15)) }

func logit(p float64) float64 { return math.Log(p / (1 - p)) }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
