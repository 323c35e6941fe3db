package retrieval

import "slices"

// likenessSlack absorbs rounding, so that equal documents always group and
// unrelated ones never do.
const likenessSlack = 1e-5

// Cluster groups hits whose documents have a like intent. Every hit is in
// exactly one cluster, whatever the order of hits. Each cluster is best first,
// and clusters are in order of their best hits. A hit on an unknown document
// stands alone.
//
// Taken best first, a hit joins the cluster that it is on average most like,
// provided that it is as like that cluster as the hits are like one another.
// The bar comes from the hits because embedders differ in what a high cosine is.
func (s *Searcher) Cluster(hits []Hit) [][]Hit {
	hits = slices.SortedFunc(slices.Values(hits), bestFirst)
	bar := max(s.meanLikeness(hits)-likenessSlack, likenessSlack)
	var clusters [][]Hit
	var centres []centre
	for _, hit := range hits {
		unit := s.units[hit.ID]
		home, likeness := nearestCentre(centres, unit)
		if likeness < bar {
			home = len(clusters)
			clusters, centres = append(clusters, nil), append(centres, centre{})
		}
		clusters[home] = append(clusters[home], hit)
		centres[home].add(unit)
	}
	return clusters
}

// meanLikeness is the mean cosine over all pairs of hits. The square of a sum
// of unit vectors counts each pair twice and each vector once.
func (s *Searcher) meanLikeness(hits []Hit) float64 {
	var all centre
	for _, hit := range hits {
		all.add(s.units[hit.ID])
	}
	if all.count < 2 {
		return 0
	}
	return (dot(all.sum, all.sum) - all.count) / (all.count * (all.count - 1))
}

// centre is the sum of some unit vectors.
type centre struct {
	sum   []float32
	count float64
}

func (c *centre) add(unit []float32) {
	if unit == nil {
		return
	}
	if c.sum == nil {
		c.sum = make([]float32, len(unit))
	}
	for i, x := range unit {
		c.sum[i] += x
	}
	c.count++
}

// nearestCentre finds the first centre whose members have the highest mean
// cosine with unit. The likeness is 0 when no mean is positive.
func nearestCentre(centres []centre, unit []float32) (place int, likeness float64) {
	for i, c := range centres {
		if c.count == 0 {
			continue
		}
		if mean := dot(unit, c.sum) / c.count; mean > likeness {
			place, likeness = i, mean
		}
	}
	return place, likeness
}
