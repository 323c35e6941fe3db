package retrieval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/philippgille/chromem-go"
)

// tieMargin is how many results past k are fetched to see where a tie ends.
const tieMargin = 32

var errClosed = errors.New("the index is closed")

// Memory is an exact [Index] held in memory by chromem-go.
type Memory struct {
	mu         sync.RWMutex
	collection *chromem.Collection // never changed once set; nil while empty
	dimension  int
	closed     bool
}

// NewMemory returns an empty index.
func NewMemory() *Memory { return &Memory{} }

// Replace implements [Index]. A concurrent search sees the old content or the
// new, never a mixture.
func (m *Memory) Replace(ctx context.Context, entries []Entry) error {
	collection, err := newCollection(ctx, entries)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return errClosed
	}
	m.collection = nil
	if len(entries) > 0 {
		m.collection, m.dimension = collection, len(entries[0].Vector)
	}
	return nil
}

func newCollection(ctx context.Context, entries []Entry) (*chromem.Collection, error) {
	units, err := directions(entries)
	if err != nil {
		return nil, err
	}
	collection, err := chromem.NewDB().CreateCollection("documents", nil, refuseToEmbed)
	if err != nil {
		return nil, fmt.Errorf("create the index: %w", err)
	}
	for id, unit := range units {
		if unit == nil {
			continue // chromem-go would score it NaN
		}
		if err := collection.AddDocument(ctx, chromem.Document{ID: id, Embedding: unit}); err != nil {
			return nil, fmt.Errorf("index document %q: %w", id, err)
		}
	}
	return collection, ctx.Err()
}

// refuseToEmbed stands in for the embedding function, because chromem-go takes
// nil to mean that texts should be sent to OpenAI.
func refuseToEmbed(context.Context, string) ([]float32, error) {
	return nil, errors.New("the index takes vectors, not text")
}

// Search implements [Index].
func (m *Memory) Search(ctx context.Context, query []float32, k int) ([]Hit, error) {
	m.mu.RLock()
	collection, dimension, closed := m.collection, m.dimension, m.closed
	m.mu.RUnlock()
	if closed {
		return nil, errClosed
	}
	if collection == nil {
		return nil, ctx.Err()
	}
	unit, err := direction(query, dimension)
	if err != nil {
		return nil, fmt.Errorf("query: %w", err)
	}
	k = min(k, collection.Count())
	if unit == nil || k <= 0 {
		return nil, ctx.Err()
	}
	// chromem-go keeps an arbitrary part of a tie, so the whole of the tie at
	// place k must be in hand before cutting.
	hits, err := nearest(ctx, collection, unit, min(k+tieMargin, collection.Count()))
	if err == nil && len(hits) < collection.Count() && hits[len(hits)-1].Score == hits[k-1].Score {
		hits, err = nearest(ctx, collection, unit, collection.Count())
	}
	if err != nil {
		return nil, err
	}
	return slices.Clone(hits[:k]), nil
}

// nearest returns exactly n hits, best first.
func nearest(ctx context.Context, collection *chromem.Collection, unit []float32, n int) ([]Hit, error) {
	results, err := collection.QueryEmbedding(ctx, unit, n, nil, nil)
	if err == nil {
		err = ctx.Err() // a cancelled query returns what it had so far, and no error
	}
	if err != nil {
		return nil, fmt.Errorf("search the index: %w", err)
	}
	hits := make([]Hit, len(results))
	for i, result := range results {
		hits[i] = Hit{ID: result.ID, Score: max(-1, min(1, float64(result.Similarity)))}
	}
	slices.SortFunc(hits, bestFirst)
	return hits, nil
}

// Close implements [Index].
func (m *Memory) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.collection, m.closed = nil, true
	return nil
}
