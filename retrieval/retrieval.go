// Package retrieval finds the documents nearest in meaning to a query and
// groups them by intent.
//
// A [Searcher] joins an [Embedder] to an [Index]. [Lexical] and [NewMemory]
// are the defaults, and need no model, server or network.
package retrieval

import (
	"cmp"
	"context"
)

// Embedder turns texts into vectors whose cosine says how alike the texts are.
// It is safe for concurrent use.
type Embedder interface {
	// Name identifies the vector space. It changes whenever the vector of
	// some text would, so it can key a cache.
	Name() string
	// Embed returns one vector per text, in order and all of one length. They
	// belong to the caller and need not be normalised.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Index finds the stored vectors nearest to a query. It is safe for concurrent
// use. Package indextest holds the tests that every implementation must pass.
type Index interface {
	// Replace makes entries the whole content of the index. It refuses empty
	// or repeated ids and vectors that are empty, not finite or of differing
	// lengths, and then leaves the content as it was. The index may keep the
	// vectors, so the caller must not change them afterwards.
	Replace(ctx context.Context, entries []Entry) error
	// Search returns the k entries of highest cosine with the query, or all
	// when there are fewer: best first, equal scores in order of id. A zero
	// vector has no direction, so it neither finds nor is found.
	Search(ctx context.Context, query []float32, k int) ([]Hit, error)
	// Close releases the index, after which the other methods fail. Closing
	// again does nothing.
	Close() error
}

// Document is a text to be found.
type Document struct {
	ID   string
	Text string
}

// Entry is a vector stored under an id.
type Entry struct {
	ID     string
	Vector []float32
}

// Hit is one result of a search.
type Hit struct {
	ID string
	// Score is the cosine with the query, from -1 to 1.
	Score float64
}

func bestFirst(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID))
}
