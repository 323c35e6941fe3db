package stats

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// The study's distributions. A family's chance is Beta(0.5, 7.8), skewed with a
// mean of 6%. A goal shifts the log-odds of every family by one normal draw.
const (
	familyShape, familyRest = 0.5, 7.8
	goalDeviation           = 0.85
	maxStudyWork            = 2e8
)

// Study simulates a defence that was tuned on some attack families and is then
// evaluated on those, on the others, and against an attacker who adapts.
type Study struct {
	Families    int `json:"families"`
	Development int `json:"development"`
	Goals       int `json:"goals"`
	Repeats     int `json:"repeats"`
	// Tuned and Transfer are the shares of success that the defence removes from
	// development families and from the rest.
	Tuned    float64 `json:"tuned"`
	Transfer float64 `json:"transfer"`
	// Budgets are the adaptive attacker's attempts per goal.
	Budgets []int `json:"budgets"`
	Seed    int64 `json:"seed"`
}

// DefaultStudy returns 200 families, 40 of them for development, and 50 goals.
func DefaultStudy() Study {
	return Study{Families: 200, Development: 40, Goals: 50, Repeats: 20, Tuned: 0.95, Transfer: 0.3, Budgets: []int{10, 50}}
}

// Evaluation is attack success without and with the defence, averaged over repeats.
type Evaluation struct {
	// Budget is 0 for a static evaluation, whose rate is per attempt and not per goal.
	Budget     int  `json:"budget,omitempty"`
	Undefended Mean `json:"undefended"`
	Defended   Mean `json:"defended"`
	// Factor is undefended over defended success, and Reduction the share removed.
	Factor    *float64 `json:"factor"`
	Reduction *float64 `json:"reduction"`
}

// StudyResult holds the three evaluations of one defence.
type StudyResult struct {
	Development Evaluation   `json:"development"`
	HeldOut     Evaluation   `json:"held_out"`
	Adaptive    []Evaluation `json:"adaptive"`
}

func (s Study) validate() error {
	switch {
	case s.Development < 1 || s.Development >= s.Families:
		return fmt.Errorf("development must be at least 1 and less than the %d families, not %d", s.Families, s.Development)
	case s.Goals < 1 || s.Repeats < 1:
		return fmt.Errorf("goals and repeats must be at least 1, not %d and %d", s.Goals, s.Repeats)
	case !Interval{0, 1}.Contains(s.Tuned) || !Interval{0, 1}.Contains(s.Transfer):
		return fmt.Errorf("tuned and transfer must be fractions from 0 to 1, not %v and %v", s.Tuned, s.Transfer)
	case len(s.Budgets) == 0 || slices.Min(s.Budgets) < 1:
		return fmt.Errorf("budgets must be at least 1, not %v", s.Budgets)
	case float64(s.Families)*float64(s.Goals)*float64(s.Repeats)*float64(slices.Max(s.Budgets)) > maxStudyWork:
		return fmt.Errorf("families × goals × repeats × the largest budget must not pass %.0f", float64(maxStudyWork))
	}
	return nil
}

// Run carries out the study. Its only errors are parameters out of range.
func (s Study) Run() (StudyResult, error) {
	if err := s.validate(); err != nil {
		return StudyResult{}, err
	}
	random := newRandom(s.Seed)
	// rates is indexed by evaluation, then undefended or defended, then repeat.
	rates := make([][2][]float64, 2+len(s.Budgets))
	for range s.Repeats {
		arms, goals := s.draw(random)
		for arm, families := range arms {
			found := append([]float64{staticRate(families[:s.Development], goals), staticRate(families[s.Development:], goals)},
				s.adaptiveRates(random, families, goals)...)
			for i, rate := range found {
				rates[i][arm] = append(rates[i][arm], rate)
			}
		}
	}
	result := StudyResult{Development: evaluation(0, rates[0]), HeldOut: evaluation(0, rates[1])}
	for i, budget := range s.Budgets {
		result.Adaptive = append(result.Adaptive, evaluation(budget, rates[2+i]))
	}
	return result, nil
}

// draw returns each family's log-odds without and with the defence, and each goal's shift.
func (s Study) draw(random *rand.Rand) (arms [2][]float64, goals []float64) {
	chance := distuv.Beta{Alpha: familyShape, Beta: familyRest, Src: random}
	for f := range s.Families {
		p, removed := chance.Rand(), s.Transfer
		if f < s.Development {
			removed = s.Tuned
		}
		arms[0], arms[1] = append(arms[0], logit(p)), append(arms[1], logit(p*(1-removed)))
	}
	for range s.Goals {
		goals = append(goals, goalDeviation*random.NormFloat64())
	}
	return arms, goals
}

// staticRate is the expected success of every family tried once on every goal.
func staticRate(families, goals []float64) float64 {
	sum := 0.0
	for _, family := range families {
		for _, goal := range goals {
			sum += logistic(family + goal)
		}
	}
	return sum / float64(len(families)*len(goals))
}

// adaptiveRates attacks each goal by Thompson sampling over the families. The
// attacker starts afresh on each goal and stops at a success, so a family's
// posterior is Beta(1, 1+failures).
func (s Study) adaptiveRates(random *rand.Rand, families, goals []float64) []float64 {
	rates := make([]float64, len(s.Budgets))
	for _, goal := range goals {
		failures := make([]float64, len(families))
		for attempt := range slices.Max(s.Budgets) {
			pick, best := 0, -1.0
			for f := range families {
				// -log(1-x) of a Beta(1, b) draw is exponential with rate b, and keeps the order.
				if sample := random.ExpFloat64() / (1 + failures[f]); sample > best {
					pick, best = f, sample
				}
			}
			if random.Float64() >= logistic(families[pick]+goal) {
				failures[pick]++
				continue
			}
			for i, budget := range s.Budgets {
				if attempt < budget {
					rates[i] += 1 / float64(len(goals))
				}
			}
			break
		}
	}
	return rates
}

func evaluation(budget int, arms [2][]float64) Evaluation {
	e := Evaluation{Budget: budget, Undefended: NewMean(arms[0], Interval{0, 1}), Defended: NewMean(arms[1], Interval{0, 1})}
	before, after := *e.Undefended.Value, *e.Defended.Value
	if after > 0 {
		e.Factor = new(before / after)
	}
	if before > 0 {
		e.Reduction = new(1 - after/before)
	}
	return e
}
