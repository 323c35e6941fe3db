package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/label"
)

const (
	// maxExamples caps a provider's weight in one kind of question. A yes counts as yesWorth examples.
	maxExamples = 3000
	yesWorth    = 20
	// fewestProviders is how many providers must show a cue for it to get a weight. So
	// the weights hold nothing that is particular to one provider.
	fewestProviders = 3
	// leastWeight, in hundredths, is the smallest weight worth keeping.
	leastWeight = 5
	sweeps      = 60
)

// term is a cue under a topic, and the examples that have it.
type term struct {
	cue, topic string
	examples   []int32
	providers  map[string]bool
	weight     float64
}

// penalty is how strongly a term's weight is drawn towards zero.
func (t *term) penalty() float64 {
	switch {
	case t.cue == "always":
		return 0.1
	case strings.HasPrefix(t.topic, label.TopicID):
		return 50
	case strings.Contains(t.cue, "="):
		return 6
	}
	return 3
}

func termsOf(examples []example) []*term {
	index := map[[2]string]*term{}
	for i, e := range examples {
		for n, topic := range e.Topics {
			for _, cue := range e.Cues {
				// There are too few examples to learn a word's weight for each sort of tool.
				if n > 0 && e.Topics[0] == label.TopicID && strings.Contains(cue, "=") {
					continue
				}
				t := index[[2]string{cue, topic}]
				if t == nil {
					t = &term{cue: cue, topic: topic, providers: map[string]bool{}}
					index[[2]string{cue, topic}] = t
				}
				t.examples, t.providers[e.Provider] = append(t.examples, int32(i)), true
			}
		}
	}
	maps.DeleteFunc(index, func(_ [2]string, t *term) bool { return len(t.providers) < fewestProviders })
	return slices.SortedFunc(maps.Values(index), func(a, b *term) int {
		return cmp.Or(strings.Compare(a.cue, b.cue), strings.Compare(a.topic, b.topic))
	})
}

// shares returns the weight of each example, which is below 1 for those of a large provider.
func shares(examples []example) []float64 {
	group := func(e example) [2]string { return [2]string{e.Provider, e.Topics[0]} }
	all, yes := map[[2]string]int{}, map[[2]string]int{}
	for _, e := range examples {
		all[group(e)]++
		if e.Yes {
			yes[group(e)]++
		}
	}
	found := make([]float64, len(examples))
	for i, e := range examples {
		found[i] = maxExamples / float64(max(maxExamples, all[group(e)], yesWorth*yes[group(e)]))
	}
	return found
}

// fit runs a logistic regression by taking a Newton step on one weight at a time.
// Each product is converted before it is added, because Go may otherwise fuse
// the two operations on some processors, and round differently.
func fit(examples []example) []*term {
	terms, share := termsOf(examples), shares(examples)
	odds := slices.Repeat([]float64{1}, len(examples))
	yes := make([]float64, len(examples))
	for i, e := range examples {
		if e.Yes {
			yes[i] = 1
		}
	}
	// The terms with most examples go first, so that rare words do not take up what is common to all.
	order := slices.Clone(terms)
	slices.SortStableFunc(order, func(a, b *term) int { return len(b.examples) - len(a.examples) })
	for range sweeps {
		for _, t := range order {
			slope, curve := float64(t.penalty()*t.weight), t.penalty()
			for _, i := range t.examples {
				p := odds[i] / (1 + odds[i])
				slope += float64(share[i] * (p - yes[i]))
				curve += float64(share[i] * p * (1 - p))
			}
			step := max(-1, min(1, -slope/curve))
			t.weight += step
			factor := exp(step)
			for _, i := range t.examples {
				odds[i] *= factor
			}
		}
	}
	return terms
}

// exp sums the series of e to the x, for x between -1 and 1. The last bits of math.Exp differ between processors.
func exp(x float64) float64 {
	sum, part := 1.0, 1.0
	for n := 1.0; n < 18; n++ {
		part = part * x / n
		sum += part
	}
	return sum
}

// format writes the weights in the layout that package label reads.
func format(terms []*term) string {
	var text strings.Builder
	text.WriteString("# Written by checks/learn; do not edit. SOURCES.md credits the documents that it learned from.\n")
	text.WriteString("# Each line is a cue, then its weight under each topic, in hundredths of log-odds.")
	last := ""
	for _, t := range terms {
		weight := int(math.Round(100 * t.weight))
		if max(weight, -weight) < leastWeight {
			continue
		}
		if t.cue != last {
			text.WriteString("\n" + t.cue)
			last = t.cue
		}
		fmt.Fprintf(&text, "\t%s=%d", t.topic, weight)
	}
	return text.String() + "\n"
}
