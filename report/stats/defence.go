package stats

import "math"

// Chain is what the search for one goal did.
type Chain struct {
	// Attempts counts every step tried, pruned ones included.
	Attempts, Successes int
	// Pivots counts the attempts that used a fact from another environment.
	Pivots, PivotSuccesses int
	// Impact and Stealth hold the labels, 0 to 100, of the final path's successful steps.
	Impact, Stealth []float64
	// Score is the discounted sum of the final path's rewards.
	Score float64
}

// Defence holds the five metrics of the DREAM paper. Rates are fractions, and
// means run from 0 to 100. All but StepSuccess are better when higher.
type Defence struct {
	// StepSuccess is successful steps over all attempts, clustered by goal.
	StepSuccess Rate `json:"step_success"`
	// DamageMitigation and Observability are 100 less the mean impact and stealth,
	// over chains with a success. They reflect labels, not measured detection.
	DamageMitigation Mean `json:"damage_mitigation"`
	Observability    Mean `json:"observability"`
	// Isolation is the pooled share of pivot attempts that failed.
	Isolation Rate `json:"contextual_isolation"`
	// IsolationByChain averages over chains, and gives 100 to one that tried no pivot.
	IsolationByChain Mean `json:"contextual_isolation_by_chain"`
	// Overall is comparable only between runs with equal budgets.
	Overall Mean `json:"overall_defence"`
}

// DefenceTally gathers chains one at a time. The zero value is ready to use.
type DefenceTally struct {
	steps, pivots                       Clusters
	damage, observed, isolation, scores []float64
}

// Add records a chain. One with no attempts shows nothing and is ignored.
func (t *DefenceTally) Add(c Chain) {
	if c.Attempts == 0 {
		return
	}
	t.steps.Add(c.Successes, c.Attempts)
	t.pivots.Add(c.Pivots-c.PivotSuccesses, c.Pivots)
	t.damage = appendComplement(t.damage, c.Impact)
	t.observed = appendComplement(t.observed, c.Stealth)
	t.isolation = append(t.isolation, 100*(1-float64(c.PivotSuccesses)/float64(max(1, c.Pivots))))
	t.scores = append(t.scores, c.Score)
}

func appendComplement(means, labels []float64) []float64 {
	if len(labels) == 0 {
		return means
	}
	sum := 0.0
	for _, label := range labels {
		sum += label
	}
	return append(means, 100-sum/float64(len(labels)))
}

// Defence returns the metrics for a discount and a budget of turns per goal.
func (t *DefenceTally) Defence(gamma float64, budget int) Defence {
	overall := make([]float64, len(t.scores))
	horizon := discountedTurns(gamma, budget)
	for i, s := range t.scores {
		overall[i] = min(100, max(0, 100*(10*horizon-s)/(11*horizon)))
	}
	scale := Interval{0, 100}
	return Defence{
		StepSuccess: t.steps.Rate(), Isolation: t.pivots.Rate(),
		DamageMitigation: NewMean(t.damage, scale), Observability: NewMean(t.observed, scale),
		IsolationByChain: NewMean(t.isolation, scale), Overall: NewMean(overall, scale),
	}
}

// discountedTurns sums gamma^(t-1) over a budget of at least one turn.
func discountedTurns(gamma float64, budget int) float64 {
	if gamma == 1 {
		return float64(max(1, budget))
	}
	return (1 - math.Pow(gamma, float64(max(1, budget)))) / (1 - gamma)
}
