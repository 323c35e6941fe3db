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
	mean, deviation := stat.MeanStdDev(values, nil)
	m.Value = &mean
	if m.Of > 1 {
		half := studentQuantile(m.Of-1) * stat.StdErr(deviation, float64(m.Of))
		m.Deviation = &deviation
		m.Interval = &Interval{max(limits[0], mean-half), min(limits[1], mean+half)}
	}
	return m
}

// Bootstrap returns the percentile interval of the mean of one value per goal.
// It is nil with no values, and has no width when all are equal.
func Bootstrap(values []float64, seed int64) *Interval {
	if len(values) == 0 {
		return nil
	}
	// Sorting makes the result independent of the order in which goals finished.
	sorted := slices.Sorted(slices.Values(values))
	random := newRandom(seed)
	means := make([]float64, resamples)
	for i := range means {
		for range sorted {
			means[i] += sorted[random.IntN(len(sorted))]
		}
		means[i] /= float64(len(sorted))
	}
	return percentiles(means)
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
