package retrieval

import (
	"errors"
	"fmt"
	"math"
)

// unitTolerance is how far from 1 rounding leaves the norm of a normalised vector.
const unitTolerance = 5e-7

// dot is exact in each product, so a processor that fuses multiplication and
// addition gives the same result as one that does not.
func dot(a, b []float32) float64 {
	var sum float64
	b = b[:len(a)]
	for i, x := range a {
		sum += float64(x) * float64(b[i])
	}
	return sum
}

// direction checks v and returns it at unit length, or nil for a zero vector.
// It never changes v, and returns v itself when that is already normalised.
func direction(v []float32, dimension int) ([]float32, error) {
	if len(v) == 0 {
		return nil, errors.New("the vector is empty")
	}
	if len(v) != dimension {
		return nil, fmt.Errorf("the vector has %d dimensions and the others have %d; use one embedder throughout", len(v), dimension)
	}
	norm := math.Sqrt(dot(v, v))
	switch {
	case math.IsNaN(norm) || math.IsInf(norm, 0):
		return nil, errors.New("the vector holds a value that is not a finite number")
	case norm == 0:
		return nil, nil
	case math.Abs(norm-1) < unitTolerance:
		return v, nil
	}
	unit := make([]float32, len(v))
	for i, x := range v {
		unit[i] = float32(float64(x) / norm)
	}
	return unit, nil
}

// directions checks entries as [Index] requires and maps each id to its direction.
func directions(entries []Entry) (map[string][]float32, error) {
	byID := make(map[string][]float32, len(entries))
	for i, entry := range entries {
		if entry.ID == "" {
			return nil, fmt.Errorf("document %d has no id", i+1)
		}
		if _, repeated := byID[entry.ID]; repeated {
			return nil, fmt.Errorf("two documents have the id %q", entry.ID)
		}
		unit, err := direction(entry.Vector, len(entries[0].Vector))
		if err != nil {
			return nil, fmt.Errorf("document %q: %w", entry.ID, err)
		}
		byID[entry.ID] = unit
	}
	return byID, nil
}
