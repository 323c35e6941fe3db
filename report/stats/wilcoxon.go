package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// maxExactWork bounds the additions spent on an exact distribution. It allows
// about 700 pairs with distinct differences, and any number with equal ones.
const maxExactWork = 4e8

// SignedRank is the result of Wilcoxon's signed-rank test.
type SignedRank struct {
	// Pairs counts the differences that were ranked, and Zeros those left out.
	Pairs int `json:"pairs"`
	Zeros int `json:"zeros"`
	// W is the sum of the ranks of the positive differences.
	W float64 `json:"w"`
	// Greater and Less are the one-sided p-values.
	Greater  float64 `json:"p_greater"`
	Less     float64 `json:"p_less"`
	TwoSided float64 `json:"p"`
	// Exact is false when the sample was so large that the normal limit was used.
	Exact bool `json:"exact"`
}

// Wilcoxon tests whether paired differences centre on zero. Zeros are left out,
// ties share their mean rank, and the p-values are exact given those ranks. When
// all differences have one size, it is the sign test, or McNemar's exact test.
func Wilcoxon(differences []float64) SignedRank {
	kept := slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 || math.IsNaN(d) })
	r := SignedRank{Pairs: len(kept), Zeros: len(differences) - len(kept), Greater: 1, Less: 1, TwoSided: 1, Exact: true}
	if r.Pairs == 0 {
		return r
	}
	slices.SortFunc(kept, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	ranks := doubledRanks(kept)
	observed, total, unit := 0, 0, 0
	for i, rank := range ranks {
		total += rank
		unit = gcd(unit, rank)
		if kept[i] > 0 {
			observed += rank
		}
	}
	r.W = float64(observed) / 2
	switch {
	case ranks[0] == ranks[r.Pairs-1]:
		signs := distuv.Binomial{N: float64(r.Pairs), P: 0.5}
		r.Less, r.Greater = signs.CDF(float64(observed/unit)), signs.CDF(float64((total-observed)/unit))
	case float64(r.Pairs)*float64(total/unit) <= maxExactWork:
		r.Less, r.Greater = exactTails(ranks, unit, total, observed)
	default:
		r.Less, r.Greater = normalTails(ranks, unit, total, observed)
		r.Exact = false
	}
	r.TwoSided = min(1, 2*min(r.Less, r.Greater))
	return r
}

// doubledRanks ranks values sorted by size. Doubling keeps mean ranks whole.
// Sizes that differ only by rounding, as 0.3-0.1 and 0.2 do, are tied.
func doubledRanks(sorted []float64) []int {
	ranks := make([]int, len(sorted))
	for start := 0; start < len(sorted); {
		end := start + 1
		for end < len(sorted) && math.Abs(sorted[end]) <= math.Abs(sorted[start])*(1+1e-12) {
			end++
		}
		for i := start; i < end; i++ {
			ranks[i] = start + end + 1
		}
		start = end
	}
	return ranks
}

func exactTails(ranks []int, unit, total, observed int) (less, greater float64) {
	chance := make([]float64, total/unit+1)
	chance[0] = 1
	reach := 0
	for _, rank := range ranks {
		step := rank / unit
		for sum := reach; sum >= 0; sum-- {
			chance[sum] /= 2
			chance[sum+step] += chance[sum]
		}
		reach += step
	}
	for sum, p := range chance {
		if sum*unit <= observed {
			less += p
		}
		if sum*unit >= observed {
			greater += p
		}
	}
	return min(1, less), min(1, greater)
}

func normalTails(ranks []int, unit, total, observed int) (less, greater float64) {
	variance := 0.0
	for _, rank := range ranks {
		variance += float64(rank) * float64(rank) / 4
	}
	limit := distuv.Normal{Mu: float64(total) / 2, Sigma: math.Sqrt(variance)}
	return limit.CDF(float64(observed) + float64(unit)/2), limit.Survival(float64(observed) - float64(unit)/2)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
