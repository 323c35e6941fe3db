package qdrant

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/retrieval"
)

// formatVersion goes into the hash that names a collection, so no release reads another's format.
const formatVersion = 1

// content is what one collection holds. It never changes.
type content struct {
	name       string
	dimensions int
	// points are the entries that have a direction, at unit length and in order of
	// id. Qdrant takes only numbers and UUIDs as ids, so a point's is its position here.
	points []retrieval.Entry
}

func newContent(prefix string, entries []retrieval.Entry) (*content, error) {
	c := &content{}
	hash := sha256.New()
	fmt.Fprintln(hash, formatVersion)
	previous := ""
	for _, entry := range slices.SortedFunc(slices.Values(entries), func(a, b retrieval.Entry) int { return strings.Compare(a.ID, b.ID) }) {
		if entry.ID == previous {
			return nil, fmt.Errorf("the document id %q is empty or repeated", entry.ID)
		}
		previous, c.dimensions = entry.ID, len(entries[0].Vector)
		unit, err := normalise(entry.Vector, c.dimensions)
		if err != nil {
			return nil, fmt.Errorf("document %q: %w", entry.ID, err)
		}
		if unit != nil {
			c.points = append(c.points, retrieval.Entry{ID: entry.ID, Vector: unit})
			fmt.Fprintf(hash, "%q %d\n", entry.ID, len(unit))
			_ = binary.Write(hash, binary.LittleEndian, unit) // A hash takes every write.
		}
	}
	c.name = fmt.Sprintf("%s%.12x", prefix, hash.Sum(nil))
	return c, nil
}

// normalise returns a copy of a vector at unit length, or nil for a zero vector.
func normalise(vector []float32, dimensions int) ([]float32, error) {
	if len(vector) != dimensions || dimensions == 0 {
		return nil, fmt.Errorf("the vector has %d dimensions; all must have the same number, and not none", len(vector))
	}
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	if squares == 0 {
		return nil, nil
	}
	if math.IsNaN(squares - squares) {
		return nil, errors.New("the vector holds an infinity or NaN")
	}
	unit, scale := slices.Clone(vector), 1/math.Sqrt(squares)
	for i := range unit {
		unit[i] = float32(float64(unit[i]) * scale)
	}
	return unit, nil
}
