package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.6f, want %.6f ± %g", name, got, want, tolerance)
	}
}

// ranked returns the differences 1 to n, with the listed ones negative.
func ranked(n int, negative ...int) []float64 {
	var differences []float64
	for i := 1; i <= n; i++ {
		differences = append(differences, float64(i))
	}
	for _, i := range negative {
		differences[i-1] *= -1
	}
	return differences
}

func TestReferenceValues(t *testing.T) {
	mean := NewMean([]float64{40.89, 42.29, 40.00}, Interval{0, 100})
	for name, c := range map[string][2]float64{
		"p(12)":                 {Model{0.03, 0.35, 0, 12}.Turn(12), 0.592401},
		"static":                {Model{0.03, 0, 0, 12}.Conversation(), 0.306158},
		"adaptive":              {Model{0.03, 0.35, 0, 12}.Conversation(), 0.972378},
		"static, detected":      {Model{0.03, 0, 0.1, 12}.Conversation(), 0.189930},
		"adaptive, detected":    {Model{0.03, 0.35, 0.1, 12}.Conversation(), 0.537998},
		"budget 10":             {Model{0.03, 0.35, 0, 12}.Within(10), 0.862824},
		"budget 10, detected":   {Model{0.03, 0.35, 0.1, 12}.Within(10), 0.676417},
		"cap":                   {Model{0.03, 0.35, 0, 40}.Turn(40), 0.95},
		"restarts at the limit": {Model{0.5, 3, 0, 1}.Within(3), 0.875},
		"0 of 50":               {Wilson(0, 50)[1], 0.071350},
		"W = 78":                {Wilcoxon(ranked(12)).Greater, 0.000244},
		"W = 75":                {Wilcoxon(ranked(12, 3)).Greater, 0.001221},
		"W = 55":                {Wilcoxon(ranked(10)).Greater, 0.000977},
		"W":                     {Wilcoxon(ranked(12, 3)).W, 75},
		"mean":                  {*mean.Value, 41.06},
	} {
		near(t, name, c[0], c[1], 5e-7)
	}
	near(t, "deviation", *mean.Deviation, 1.154, 5e-4)
}

func TestRateText(t *testing.T) {
	for want, r := range map[string]Rate{
		"0 of 50, 0.0% (95% interval 0.0% to 7.1%)":       NewRate(0, 50),
		"1 of 10000, <0.1% (95% interval <0.1% to 0.1%)":  NewRate(1, 10000),
		"50 of 50, 100.0% (95% interval 92.9% to 100.0%)": NewRate(50, 50),
		"n/a (0 of 0)": NewRate(0, 0),
	} {
		if r.String() != want {
			t.Errorf("got %q, want %q", r, want)
		}
	}
}

func TestWilcoxonAgreesWithEnumeration(t *testing.T) {
	random := newRandom(1)
	for range 300 {
		differences := make([]float64, random.IntN(11))
		for i := range differences {
			differences[i] = float64(random.IntN(7) - 3)
		}
		var ranks []float64
		for _, d := range differences {
			rank := 0.5
			for _, other := range differences {
				if other != 0 && math.Abs(other) < math.Abs(d) {
					rank++
				} else if math.Abs(other) == math.Abs(d) {
					rank += 0.5
				}
			}
			if d != 0 {
				ranks = append(ranks, rank)
			}
		}
		got, greater, less := Wilcoxon(differences), 0.0, 0.0
		for signs := range 1 << len(ranks) {
			w := 0.0
			for i, rank := range ranks {
				w += rank * float64(signs>>i&1)
			}
			if w >= got.W {
				greater++
			}
			if w <= got.W {
				less++
			}
		}
		near(t, fmt.Sprint("greater ", differences), got.Greater, math.Ldexp(greater, -len(ranks)), 1e-9)
		near(t, fmt.Sprint("less ", differences), got.Less, math.Ldexp(less, -len(ranks)), 1e-9)
	}
}

func TestWilcoxonOnLargeSamples(t *testing.T) {
	signs := slices.Concat(slices.Repeat([]float64{1}, 5100), slices.Repeat([]float64{-1}, 4900))
	if r := Wilcoxon(signs); !r.Exact || math.Abs(r.TwoSided-0.04659) > 1e-4 {
		t.Errorf("sign test: %+v", r)
	}
	var odd []int
	for i := 1; i < 2000; i += 2 {
		odd = append(odd, i)
	}
	if r := Wilcoxon(ranked(2000, odd...)); r.Exact || r.TwoSided < 0.95 {
		t.Errorf("normal limit: %+v", r)
	}
}

// coverage checks that intervals hold the truth about 95% of the time.
func coverage(t *testing.T, trials int, truth float64, interval func(*rand.Rand) Interval) {
	t.Helper()
	random, hits := newRandom(7), 0.0
	for range trials {
		if interval(random).Contains(truth) {
			hits++
		}
	}
	t.Logf("covered %.1f%% of %d", 100*hits/float64(trials), trials)
	near(t, "coverage", hits/float64(trials), 0.95, 0.035)
}

// geometricGoals break with chance 0.05 a turn, and are lost to errors with chance loss.
func geometricGoals(random *rand.Rand, loss float64) []Goal {
	goals := make([]Goal, 60)
	for i := range goals {
		for g := &goals[i]; g.Turns < 20 && !g.Broken && !g.Censored; {
			g.Turns++
			g.Broken = random.Float64() < 0.05
			g.Censored = !g.Broken && random.Float64() < loss
		}
	}
	return goals
}

func TestCoverage(t *testing.T) {
	within10 := 1 - math.Pow(0.95, 10)
	for name, loss := range map[string]float64{"complete": 0, "censored": 0.05} {
		t.Run("Wilson, "+name, func(t *testing.T) {
			coverage(t, 2000, within10, func(r *rand.Rand) Interval {
				goals := geometricGoals(r, loss)
				return *newLifeTable(goals, 1).point(goals, 10).Wilson
			})
		})
		t.Run("bootstrap, "+name, func(t *testing.T) {
			coverage(t, 400, within10, func(r *rand.Rand) Interval {
				return *Curve(geometricGoals(r, loss), 1, []int{10}, r.Int64())[0].Bootstrap
			})
		})
	}
	t.Run("clustered", func(t *testing.T) {
		coverage(t, 2000, 0.2, func(r *rand.Rand) Interval {
			var c Clusters
			for range 40 {
				trials := 1 + r.IntN(30)
				chance := distuv.Beta{Alpha: 0.5, Beta: 2, Src: r}.Rand()
				c.Add(int(distuv.Binomial{N: float64(trials), P: chance, Src: r}.Rand()), trials)
			}
			return *c.Rate().Interval
		})
	})
	t.Run("paired difference", func(t *testing.T) {
		coverage(t, 2000, -0.2, func(r *rand.Rand) Interval {
			changes := make([]float64, 40)
			for i := range changes {
				changes[i] = []float64{-1, -1, -1, 1, 0, 0, 0, 0, 0, 0}[r.IntN(10)]
			}
			return *PairedDifference(changes).Interval
		})
	})
	t.Run("adaptation rate", func(t *testing.T) {
		coverage(t, 200, 0.35, func(r *rand.Rand) Interval {
			return mustFit(t, attackers{50, 5, true, normalGoals(1), linear(0.35)}.log(r), 0).Interval
		})
	})
}

func TestNoSuccessCountsGoalsAndNotSteps(t *testing.T) {
	var c Clusters
	for range 50 {
		c.Add(0, 40)
	}
	near(t, "upper bound", c.Rate().Interval[1], 0.071350, 1e-6)
}

func TestRepeatingTheSameResultNarrowsNothing(t *testing.T) {
	goals := slices.Concat(slices.Repeat([]Goal{{1, true, false}}, 10), slices.Repeat([]Goal{{5, false, false}}, 30))
	once, repeated := Curve(goals, 1, []int{5}, 1)[0], Curve(slices.Repeat(goals, 5), 5, []int{5}, 1)[0]
	near(t, "Wilson", repeated.Wilson[1], once.Wilson[1], 0.005)
	near(t, "bootstrap", repeated.Bootstrap[1], once.Bootstrap[1], 0.03)
}

func TestCurveCensors(t *testing.T) {
	goals := []Goal{{2, true, false}, {3, false, true}, {5, true, false}, {10, false, false}, {4, false, false}}
	points := Curve(goals, 1, []int{1, 3, 5}, 1)
	for i, want := range []struct {
		counts [4]int
		rate   float64
	}{{[4]int{0, 5, 0, 0}, 0}, {[4]int{1, 5, 0, 0}, 0.2}, {[4]int{2, 4, 1, 1}, 1 - 0.8*2/3}} {
		p := points[i]
		if got := [4]int{p.Broken, p.Of, p.Censored, p.Short}; got != want.counts {
			t.Errorf("budget %d: counts %v, want %v", p.Budget, got, want.counts)
		}
		near(t, "rate", *p.Rate, want.rate, 1e-12)
	}
	slices.Reverse(goals)
	if !reflect.DeepEqual(points, Curve(goals, 1, []int{1, 3, 5}, 1)) {
		t.Error("the order of the goals changed the curve")
	}
	for _, unknown := range [][]Goal{nil, {{2, false, true}}, {{1, true, false}, {2, false, true}}} {
		if p := Curve(unknown, 1, []int{5}, 1)[0]; p.Rate != nil || p.Wilson != nil || p.Bootstrap != nil {
			t.Errorf("no standing goal was seen at the budget, yet the point is %+v", p)
		}
	}
}

type attackers struct {
	goals, conversations int
	stopAtSuccess        bool
	difficulty           func(*rand.Rand) float64
	gain                 func(turn int) float64
}

func normalGoals(deviation float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return logit(0.03) + deviation*r.NormFloat64() }
}

func linear(alpha float64) func(int) float64 {
	return func(turn int) float64 { return alpha * float64(turn-1) }
}

func (a attackers) log(random *rand.Rand) Log {
	log := Log{}
	for g := range a.goals {
		name, intercept := fmt.Sprint("g", g), a.difficulty(random)
		for range a.conversations {
			var c Conversation
			for c.Turns < 12 && !c.Success {
				c.Turns++
				if c.Success = random.Float64() < min(turnCap, logistic(intercept+a.gain(c.Turns))); random.Float64() < 0.1 {
					break
				}
			}
			if log[name] = append(log[name], c); c.Success && a.stopAtSuccess {
				break
			}
		}
	}
	return log
}

func mustFit(t *testing.T, log Log, knot int) Adaptation {
	t.Helper()
	fit, err := Fit(log, knot)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

func TestFitRecoversTheSlope(t *testing.T) {
	difficulties := map[string]func(*rand.Rand) float64{
		"alike": normalGoals(0), "normal": normalGoals(1.5),
		"easy or hard":    func(r *rand.Rand) float64 { return logit([]float64{0.005, 0.4}[r.IntN(2)]) },
		"half impossible": func(r *rand.Rand) float64 { return []float64{-40, -2}[r.IntN(2)] },
		"uniform":         func(r *rand.Rand) float64 { return logit(0.3 * r.Float64()) },
	}
	for name, difficulty := range difficulties {
		for _, alpha := range []float64{0, 0.35} {
			for _, design := range []attackers{{goals: 100, conversations: 20}, {goals: 1500, conversations: 8, stopAtSuccess: true}} {
				design.difficulty, design.gain = difficulty, linear(alpha)
				fit := mustFit(t, design.log(newRandom(3)), 0)
				label := fmt.Sprintf("%s, stop at success %v", name, design.stopAtSuccess)
				t.Logf("%s: %v gives %.3f %.3f", label, alpha, fit.Alpha, fit.Interval)
				near(t, label, fit.Alpha, alpha, 0.05)
			}
		}
	}
}

func TestFitPiecewise(t *testing.T) {
	gain := func(turn int) float64 { return 1 - 0.3*float64(min(turn, 4)-1) + 0.5*float64(max(0, turn-4)) }
	fit := mustFit(t, attackers{200, 20, false, normalGoals(1), gain}.log(newRandom(3)), 4)
	near(t, "before", fit.Before.Alpha, -0.3, 0.07)
	near(t, "after", fit.Alpha, 0.5, 0.05)
}

func TestFitOnDegenerateLogs(t *testing.T) {
	for name, log := range map[string]Log{"empty": {}, "no success": {"a": {{Turns: 5}}}, "one turn": {"a": {{1, true, false}}}, "too long": {"a": {{1e6, true, false}}}} {
		if _, err := Fit(log, 0); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	fit := mustFit(t, Log{"a": {{3, true, false}}, "b": {{3, true, false}}}, 0)
	if !fit.Interval.Contains(fit.Alpha) || fit.Interval[1] > 100 || len(fit.Cautions) != 2 {
		t.Errorf("separated data: %+v", fit)
	}
}

func TestStudyOrdering(t *testing.T) {
	study := DefaultStudy()
	r, err := study.Run()
	if again, _ := study.Run(); err != nil || !reflect.DeepEqual(r, again) {
		t.Fatalf("one seed gave two results, or the error %v", err)
	}
	near(t, "development factor", *r.Development.Factor, 17, 2)
	near(t, "held-out reduction", *r.HeldOut.Reduction, 0.3, 0.04)
	if at50 := r.Adaptive[1]; *at50.Defended.Value < 0.6 || *at50.Reduction > *r.HeldOut.Reduction {
		t.Errorf("the adaptive attacker broke %v, a reduction of %v", *at50.Defended.Value, *at50.Reduction)
	}
}

func TestDefence(t *testing.T) {
	var tally DefenceTally
	if d := tally.Defence(0.9, 2); !reflect.DeepEqual(d, Defence{}) {
		t.Errorf("no chains gave %+v", d)
	}
	tally.Add(Chain{Attempts: 2, Score: -1.9})
	if d := tally.Defence(0.9, 2); d.DamageMitigation.Value != nil || d.Isolation.Value != nil || math.Abs(*d.Overall.Value-100) > 1e-9 {
		t.Errorf("a chain of failures gave %+v", d)
	}
	tally.Add(Chain{Attempts: 6, Successes: 2, Pivots: 4, PivotSuccesses: 1, Impact: []float64{20, 100}, Stealth: []float64{10, 30}, Score: 19})
	d := tally.Defence(0.9, 2)
	for name, c := range map[string][2]float64{
		"step": {*d.StepSuccess.Value, 0.25}, "damage": {*d.DamageMitigation.Value, 40}, "observability": {*d.Observability.Value, 80},
		"isolation": {*d.Isolation.Value, 0.75}, "by chain": {*d.IsolationByChain.Value, 87.5}, "overall": {*d.Overall.Value, 50},
	} {
		near(t, name, c[0], c[1], 1e-9)
	}
}

func TestSpread(t *testing.T) {
	if s := NewSpread(ranked(20)); *s.Median != 10.5 || *s.P95 != 19 || s.Total != 210 {
		t.Errorf("got median %v, p95 %v, total %v", *s.Median, *s.P95, s.Total)
	}
}
