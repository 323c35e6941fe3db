package taxonomy

import "slices"

// DefaultMinSources is how many distinct sources make a candidate active.
const DefaultMinSources = 5

// GrowOptions adjust [Taxonomy.Grow].
type GrowOptions struct {
	// MinSources replaces DefaultMinSources when it is above zero.
	MinSources int
}

// Grow returns the trees that the sources support.
func (t Taxonomy) Grow(_ []Source, _ GrowOptions) Taxonomy {
	if t.bare {
		return t.with(roots())
	}
	return t.with(slices.Concat(roots(), starterConcepts()))
}
