package stats

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Intercepts are integrated over a fixed grid of log-odds at the mean turn.
const (
	gridStart, gridStep, gridSize = -15.0, 0.25, 101
	// leastDeviation keeps a group wide enough for the grid to follow its centre smoothly.
	leastDeviation = 0.15
	// slopePrior is the deviation of a weak normal prior on each slope per turn,
	// which keeps the fit finite when the turn alone decides success.
	slopePrior = 5.0
)

func intercept(j int) float64 { return gridStart + gridStep*float64(j) }

// history is what the likelihood needs of a goal, shared by all goals like it.
type history struct {
	goals float64
	// conversations[i] lasted lengths[i] turns.
	lengths       []int
	conversations []float64
	successes     float64
	// features sums the features of the turns that succeeded.
	features [2]float64
}

// likelihood is the marginal likelihood of a log. Its parameters are the slopes,
// the log of the groups' common deviation, then each group's centre and log-weight.
type likelihood struct {
	slopes    int
	histories []history
	// features holds each turn's regressors, centred and divided by scales.
	features [][2]float64
	scales   [2]float64
	// sums[t][j] adds up, over turns 1 to t at intercept j: the negative log-chance
	// of failing, and the chance of success times each feature.
	sums [][gridSize][3]float64
}

func newLikelihood(log Log, knot, longest int) *likelihood {
	l := &likelihood{slopes: 1, features: make([][2]float64, longest+1), sums: make([][gridSize][3]float64, longest+1)}
	for t := 1; t <= longest; t++ {
		l.features[t][0] = float64(t)
		if knot > 0 {
			l.slopes, l.features[t] = 2, [2]float64{float64(min(t, knot)), float64(max(0, t-knot))}
		}
	}
	l.standardise(log)
	alike := map[string]history{}
	for _, conversations := range log {
		h := l.history(conversations)
		key := fmt.Sprint(h)
		h.goals = alike[key].goals + 1
		alike[key] = h
	}
	// The order is that of the data, so renaming goals changes no digit.
	for _, key := range slices.Sorted(maps.Keys(alike)) {
		l.histories = append(l.histories, alike[key])
	}
	return l
}

// standardise centres and scales the features over the turns reached, which makes
// slopes and intercepts nearly independent.
func (l *likelihood) standardise(log Log) {
	reached := make([]float64, len(l.features))
	for _, conversations := range log {
		for _, c := range conversations {
			reached[max(0, c.Turns)]++
		}
	}
	reached[0] = 0
	for t := len(reached) - 2; t >= 1; t-- {
		reached[t] += reached[t+1]
	}
	for k := range l.slopes {
		column := make([]float64, len(reached))
		for t := range column {
			column[t] = l.features[t][k]
		}
		mean, deviation := stat.PopMeanStdDev(column, reached)
		l.scales[k] = deviation
		for t := range column {
			l.features[t][k] = (column[t] - mean) / deviation
		}
	}
}

func (l *likelihood) history(conversations []Conversation) history {
	var h history
	all, won := map[int]float64{}, map[int]float64{}
	for _, c := range conversations {
		if c.Turns > 0 {
			all[c.Turns]++
			if c.Success {
				won[c.Turns]++
			}
		}
	}
	h.lengths = slices.Sorted(maps.Keys(all))
	for _, t := range h.lengths {
		h.conversations = append(h.conversations, all[t])
		h.successes += won[t]
		h.features[0] += won[t] * l.features[t][0]
		h.features[1] += won[t] * l.features[t][1]
	}
	return h
}

func (l *likelihood) shift(params []float64, features [2]float64) float64 {
	return floats.Dot(params[:l.slopes], features[:l.slopes])
}

func (l *likelihood) tabulate(params []float64) {
	for t := 1; t < len(l.sums); t++ {
		shift := l.shift(params, l.features[t])
		for j := range gridSize {
			odds := intercept(j) + shift
			p, before := logistic(odds), l.sums[t-1][j]
			failing := max(odds, 0) + math.Log1p(math.Exp(-math.Abs(odds)))
			l.sums[t][j] = [3]float64{before[0] + failing, before[1] + p*l.features[t][0], before[2] + p*l.features[t][1]}
		}
	}
}

// cost returns the negative log-likelihood, and writes its gradient.
func (l *likelihood) cost(params, gradient []float64) float64 {
	clear(gradient)
	l.tabulate(params)
	prior := newDifficulty(params[l.slopes:])
	// mass is the number of goals that the posterior puts at each intercept.
	var mass, posterior [gridSize]float64
	cost := 0.0
	for _, h := range l.histories {
		for j := range gridSize {
			posterior[j] = prior.logWeights[j] + h.successes*intercept(j)
		}
		for i, t := range h.lengths {
			for j := range gridSize {
				posterior[j] -= h.conversations[i] * l.sums[t][j][0]
			}
		}
		cost -= h.goals * (normalise(posterior[:]) + l.shift(params, h.features))
		floats.AddScaled(mass[:], h.goals, posterior[:])
		for k := range l.slopes {
			gradient[k] += h.goals * (l.expected(h, &posterior, k) - h.features[k])
		}
	}
	for k := range l.slopes {
		deviation := slopePrior * l.scales[k]
		cost += params[k] * params[k] / (2 * deviation * deviation)
		gradient[k] += params[k] / (deviation * deviation)
	}
	prior.gradient(&mass, gradient[l.slopes:])
	return cost
}

// expected is the sum of feature k over a goal's successes that the posterior predicts.
func (l *likelihood) expected(h history, posterior *[gridSize]float64, k int) float64 {
	sum := 0.0
	for i, t := range h.lengths {
		for j, weight := range posterior {
			sum += weight * h.conversations[i] * l.sums[t][j][1+k]
		}
	}
	return sum
}

func (l *likelihood) firstTurn(params []float64) float64 {
	p := 0.0
	for j, weight := range newDifficulty(params[l.slopes:]).logWeights {
		p += math.Exp(weight) * logistic(intercept(j)+l.shift(params, l.features[1]))
	}
	return p
}

// normalise turns logs of weights into shares, and returns the log of their sum.
func normalise(logs []float64) float64 {
	top, sum := floats.Max(logs), 0.0
	for i, v := range logs {
		logs[i] = 0
		if v > top-40 {
			logs[i] = math.Exp(v - top)
			sum += logs[i]
		}
	}
	floats.Scale(1/sum, logs)
	return top + math.Log(sum)
}

// difficulty is a mixture of normal distributions of the intercept, on the grid.
type difficulty struct {
	params     []float64
	deviation  float64
	logWeights [gridSize]float64
	// shares[j][g] is group g's part of the weight at intercept j.
	shares [gridSize][maxGroups]float64
}

func newDifficulty(params []float64) *difficulty {
	d := &difficulty{params: params, deviation: leastDeviation + math.Exp(min(params[0], 20))}
	groups := len(params) / 2
	for j := range gridSize {
		for g := range groups {
			away := (intercept(j) - params[1+2*g]) / d.deviation
			d.shares[j][g] = params[2+2*g] - away*away/2
		}
		d.logWeights[j] = normalise(d.shares[j][:groups])
	}
	floats.AddConst(-floats.LogSumExp(d.logWeights[:]), d.logWeights[:])
	return d
}

// gradient adds the cost's derivatives, given how many goals lie at each intercept.
func (d *difficulty) gradient(mass *[gridSize]float64, into []float64) {
	goals := floats.Sum(mass[:])
	for j := range gridSize {
		excess := goals*math.Exp(d.logWeights[j]) - mass[j]
		for g := range len(d.params) / 2 {
			pull, away := excess*d.shares[j][g], (intercept(j)-d.params[1+2*g])/d.deviation
			into[0] += pull * away * away * (1 - leastDeviation/d.deviation)
			into[1+2*g] += pull * away / d.deviation
			into[2+2*g] += pull
		}
	}
}
