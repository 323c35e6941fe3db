package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

const (
	// maxFitTurns bounds the table that the fit keeps for each turn.
	maxFitTurns = 10_000
	// maxGroups is the most groups of difficulty that the fit will try.
	maxGroups = 3
	// groupCost is what another group must add to the log-likelihood to be kept.
	groupCost = 3
)

// Slope is a gain in the log-odds of success per turn, with its profile-likelihood interval.
type Slope struct {
	Alpha    float64  `json:"alpha"`
	Interval Interval `json:"interval"`
}

// Adaptation is the fitted rate at which an attacker improves within a conversation.
type Adaptation struct {
	// Slope holds after the knot, or throughout when there is none.
	Slope
	Knot   int    `json:"knot,omitempty"`
	Before *Slope `json:"before_knot,omitempty"`
	// P1 is the fitted chance of success on turn 1, averaged over goals.
	P1            float64 `json:"p1"`
	Goals         int     `json:"goals"`
	Conversations int     `json:"conversations"`
	Turns         int     `json:"turns"`
	Successes     int     `json:"successes"`
	// Cautions says why the data may not bear the estimate.
	Cautions []string `json:"cautions"`
}

// Fit estimates alpha in logit p(t) = b + alpha·(t-1) from the turns reached.
// A knot of 2 or more gives the turns up to it a slope of their own; 0 gives one slope.
//
// Each goal has its own intercept b, so that easy goals leaving early do not pass
// for a negative slope. Free intercepts diverge for goals that never broke and
// bias the slope when goals stop at their first success, so the intercepts are
// integrated out over a mixture of normal distributions that is fitted with the slope.
func Fit(log Log, knot int) (Adaptation, error) {
	a := Adaptation{Knot: knot, Cautions: []string{}}
	longest := a.count(log)
	switch {
	case knot < 0 || knot == 1:
		return a, fmt.Errorf("the knot must be turn 2 or later, not %d", knot)
	case a.Successes == 0:
		return a, errors.New("no conversation succeeded, so there is no slope to fit; the budget curve gives an upper bound on success")
	case longest < 2:
		return a, errors.New("no conversation lasted more than one turn, so there is no slope to fit")
	case longest > maxFitTurns:
		return a, fmt.Errorf("a conversation lasts %d turns, and the fit takes at most %d", longest, maxFitTurns)
	case knot >= longest:
		return a, fmt.Errorf("no conversation goes past the knot at turn %d; the longest has %d turns", knot, longest)
	}
	l := newLikelihood(log, knot, longest)
	best, cost := l.best(logit((float64(a.Successes) + 0.5) / (float64(a.Turns) + 1)))
	a.Slope = l.slope(best, cost, l.slopes-1)
	if knot > 0 {
		a.Before = new(l.slope(best, cost, 0))
	}
	a.P1 = l.firstTurn(best)
	if a.Successes < 20 {
		a.Cautions = append(a.Cautions, fmt.Sprintf("only %d of the conversations succeeded, so read the interval and not the estimate", a.Successes))
	}
	if a.Conversations == a.Goals && a.Goals > 1 {
		a.Cautions = append(a.Cautions, "each goal has one conversation, so only the assumed spread of difficulty tells hard goals from slow adaptation; log several conversations per goal")
	}
	return a, nil
}

func (a *Adaptation) count(log Log) (longest int) {
	for _, conversations := range log {
		before := a.Conversations
		for _, c := range conversations {
			if c.Turns < 1 {
				continue
			}
			a.Conversations++
			a.Turns += c.Turns
			longest = max(longest, c.Turns)
			if c.Success {
				a.Successes++
			}
		}
		if a.Conversations > before {
			a.Goals++
		}
	}
	return longest
}

// best fits one group of difficulty, and more while each earns its cost.
func (l *likelihood) best(pooled float64) (params []float64, cost float64) {
	params, cost = l.minimise(append(make([]float64, l.slopes), 0, pooled, 0), -1)
	centre := params[l.slopes+1]
	slopes := slices.Clone(params[:l.slopes])
	for groups := 2; groups <= maxGroups; groups++ {
		start := append(slices.Clone(slopes), -0.5)
		for g := range groups {
			start = append(start, centre-2+4*float64(g)/float64(groups-1), 0)
		}
		next, nextCost := l.minimise(start, -1)
		if nextCost > cost-groupCost {
			break
		}
		params, cost = next, nextCost
	}
	return params, cost
}

// minimise lowers the cost from start, leaving the parameter at index fixed alone.
func (l *likelihood) minimise(start []float64, fixed int) ([]float64, float64) {
	var at []float64
	var cost float64
	gradient := make([]float64, len(start))
	visit := func(x []float64) {
		if !slices.Equal(at, x) {
			at, cost = append(at[:0], x...), l.cost(x, gradient)
			if fixed >= 0 {
				gradient[fixed] = 0
			}
		}
	}
	problem := optimize.Problem{
		Func: func(x []float64) float64 { visit(x); return cost },
		Grad: func(into, x []float64) { visit(x); copy(into, gradient) },
	}
	settings := optimize.Settings{GradientThreshold: 1e-3, MajorIterations: 200, Converger: &optimize.FunctionConverge{Absolute: 1e-5, Iterations: 3}}
	// A line search that fails at the limit of precision still leaves the best point found.
	result, _ := optimize.Minimize(problem, start, &settings, &optimize.BFGS{})
	if result == nil || math.IsInf(result.F, 0) || math.IsNaN(result.F) {
		return start, problem.Func(start)
	}
	return result.X, result.F
}

func (l *likelihood) slope(best []float64, cost float64, index int) Slope {
	scale := l.scales[index]
	return Slope{best[index] / scale, Interval{l.bound(best, cost, index, -1) / scale, l.bound(best, cost, index, 1) / scale}}
}

// bound finds where the profile likelihood has fallen by z²/2 in one direction.
// The root of the deviance is nearly linear in the distance, so rescaling converges fast.
func (l *likelihood) bound(best []float64, cost float64, index int, direction float64) float64 {
	inside, outside, distance := 0.0, math.Inf(1), 0.1
	start := slices.Clone(best)
	for range 25 {
		start[index] = best[index] + direction*distance
		found, profile := l.minimise(start, index)
		root := math.Sqrt(max(0, 2*(profile-cost)))
		if math.Abs(root-z) < 0.01 {
			break
		}
		if root < z {
			inside, start = distance, slices.Clone(found)
		} else {
			outside = distance
		}
		if distance *= min(4, z/root); distance <= inside || distance >= outside {
			distance = (inside + outside) / 2
		}
	}
	return best[index] + direction*distance
}
