package graph

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// Revision counts the batches that a store has applied. An empty store is at 0.
type Revision int64

// ErrConflict means that another writer applied a batch since the snapshot was loaded.
var ErrConflict = errors.New("the graph changed since it was read")

// Store keeps one graph. It is safe for concurrent use, also from several processes.
type Store interface {
	// Load returns the nodes that have one of the labels, and the edges between
	// them, as of one revision. With no labels it returns the whole graph.
	Load(ctx context.Context, labels ...Label) (*Snapshot, error)
	// Apply makes all of the batch durable or none of it, and returns the new
	// revision. It fails with ErrConflict unless the store is at expected.
	// An empty batch leaves the revision as it is.
	Apply(ctx context.Context, expected Revision, batch Batch) (Revision, error)
	Close() error
}

// Batch is one atomic change, applied in the order of its fields.
//
// Deleting a node deletes its edges, and deleting what is absent does nothing.
// A put replaces all properties, and a node keeps its edges. Of two puts with
// one key the last wins. An edge to a missing node fails the whole batch.
type Batch struct {
	DeleteEdges []EdgeKey
	DeleteNodes []Key
	PutNodes    []Node
	PutEdges    []Edge
}

// Empty reports whether the batch changes nothing.
func (b Batch) Empty() bool {
	return len(b.DeleteEdges)+len(b.DeleteNodes)+len(b.PutNodes)+len(b.PutEdges) == 0
}

// Add appends the changes of another batch.
func (b *Batch) Add(other Batch) {
	b.DeleteEdges = append(b.DeleteEdges, other.DeleteEdges...)
	b.DeleteNodes = append(b.DeleteNodes, other.DeleteNodes...)
	b.PutNodes = append(b.PutNodes, other.PutNodes...)
	b.PutEdges = append(b.PutEdges, other.PutEdges...)
}

const updateAttempts = 50

// Update loads the labels, asks change for a batch and applies it. When another
// writer gets in between it starts again, so change may run more than once.
func Update(ctx context.Context, store Store, labels []Label, change func(*Snapshot) (Batch, error)) error {
	for attempt := 1; ; attempt++ {
		snapshot, err := store.Load(ctx, labels...)
		if err != nil {
			return err
		}
		batch, err := change(snapshot)
		if err != nil || batch.Empty() {
			return err
		}
		if _, err = store.Apply(ctx, snapshot.Revision(), batch); !errors.Is(err, ErrConflict) {
			return err
		}
		if attempt == updateAttempts {
			return fmt.Errorf("gave up after %d tries; wait for the other writers to finish: %w", attempt, err)
		}
		// Unseeded on purpose: writers that share a seed must not wait in step.
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(time.Duration(attempt) * 10 * time.Millisecond)):
		}
	}
}
