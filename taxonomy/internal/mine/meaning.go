package mine

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Embed returns a vector for each name, or nil when it cannot.
type Embed func(names []string) [][]float32

// Embedders differ in what a high cosine is, so likeness runs from 0, for the
// average pair of names in a tree, to 1. These bars were set with MiniLM.
const (
	sameMeaning = 0.78
	nearMeaning = 0.45
	// maxEmbedded is how many concepts of a tree are compared, those seen most first.
	maxEmbedded = 500
)

// meanings holds the likeness of the names of one tree's concepts.
type meanings struct {
	concepts []*concept
	likeness [][]float64
}

func measure(found []*concept, dimension string, embed Embed) (m meanings) {
	m.concepts = slices.DeleteFunc(slices.Clone(found), func(c *concept) bool { return c.Dimension != dimension || c.sightings < 2 && c.under == "" })
	slices.SortStableFunc(m.concepts, func(a, b *concept) int { return cmp.Compare(b.sightings, a.sightings) })
	m.concepts = m.concepts[:min(len(m.concepts), maxEmbedded)]
	names := make([]string, len(m.concepts))
	for i, c := range m.concepts {
		names[i] = strings.ToLower(c.Name)
	}
	if len(names) < 3 {
		return meanings{} // With one pair there is no average to stand out from.
	}
	vectors, mean := embed(names), 0.0
	if len(vectors) != len(names) {
		return meanings{}
	}
	for i, v := range vectors {
		m.likeness = append(m.likeness, make([]float64, i))
		for j := range i {
			m.likeness[i][j] = cosine(v, vectors[j])
			mean += m.likeness[i][j] / float64(len(names)*(len(names)-1)/2)
		}
	}
	for _, row := range m.likeness {
		for j := range row {
			row[j] = (row[j] - mean) / max(1-mean, 1e-9)
		}
	}
	return m
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range min(len(a), len(b)) {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(max(aa*bb, 1e-18))
}

// nearest returns the fitting concept most like the one at i, if it reaches the bar.
func (m meanings) nearest(i int, bar float64, fits func(j int) bool) (found *concept) {
	for j, other := range m.concepts {
		if j != i && m.likeness[max(i, j)][min(i, j)] > bar && fits(j) {
			found, bar = other, m.likeness[max(i, j)][min(i, j)]
		}
	}
	return found
}

// byMeaning merges the concepts whose names mean the same, and notes for each of the rest
// the one that it is most like, in case no word places it.
func (l *lexicon) byMeaning(found []*concept, embed Embed) []*concept {
	gone := map[*concept]bool{}
	for _, dimension := range []string{Risk, Method, Environment} {
		m := measure(found, dimension, embed)
		for i, c := range m.concepts {
			if same := m.nearest(i, sameMeaning, func(j int) bool { return j < i && !gone[m.concepts[j]] && l.mayBeSame(c, m.concepts[j]) }); same != nil {
				same.absorb(c)
				same.under, gone[c] = cmp.Or(same.under, c.under), true
			}
		}
		for i, c := range m.concepts {
			c.neighbour = m.nearest(i, nearMeaning, func(j int) bool { return !gone[m.concepts[j]] && !l.heading(m.concepts[j]).Fallback })
		}
	}
	return slices.DeleteFunc(found, func(c *concept) bool { return gone[c] })
}

// mayBeSame rules out the pairs that embedders find alike and that differ: a concept and
// its variant, opposites, and two harms or artefacts that the word lists keep apart.
func (l *lexicon) mayBeSame(a, b *concept) bool {
	only := func(c, other *concept) []string {
		return slices.DeleteFunc(slices.Clone(c.words), func(w string) bool { return slices.Contains(other.words, w) })
	}
	mine, theirs := only(a, b), only(b, a)
	known := a.under != "" && b.under != "" || l.some(mine, artefact) && l.some(theirs, artefact)
	return len(mine) == len(theirs) && !known && !l.some(mine, opposed) && !l.some(theirs, opposed)
}
