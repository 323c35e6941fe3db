// Package vectorcache keeps the vectors of a slow embedder in a SQLite file.
// [retrieval.Lexical] needs no cache.
//
// The file holds hashes of texts, never the texts. Several embedders and
// processes can share it. A damaged file is emptied and filled again.
package vectorcache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/retrieval"
)

// batchSize is how many texts are embedded between writes, and so the most
// work that an interruption loses.
const batchSize = 256

// key is the hash of a text.
type key [sha256.Size]byte

// Embedder is a [retrieval.Embedder] that asks another only for the texts it
// has not seen. It holds the file open only during a call, so needs no closing.
type Embedder struct {
	inner retrieval.Embedder
	file  file
}

// New returns an embedder that caches the vectors of inner at path, creating
// the file and its folder if need be. It refuses a database of another kind or
// of a newer version, and replaces any other content as damaged.
func New(ctx context.Context, path string, inner retrieval.Embedder) (*Embedder, error) {
	e := &Embedder{inner: inner, file: file{path: path}}
	if _, err := e.file.load(ctx, inner.Name(), nil); err != nil {
		return nil, err
	}
	return e, nil
}

// Name is that of the wrapped embedder, whose vectors these are.
func (e *Embedder) Name() string { return e.inner.Name() }

// Embed implements [retrieval.Embedder].
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	keys := make([]key, len(texts))
	for i, text := range texts {
		keys[i] = sha256.Sum256([]byte(text))
	}
	known, err := e.file.load(ctx, e.Name(), keys)
	if err != nil {
		return nil, err
	}
	var missing []string
	for i, k := range keys {
		if _, ok := known[k]; !ok {
			known[k] = nil // a repeated text is asked for once
			missing = append(missing, texts[i])
		}
	}
	for batch := range slices.Chunk(missing, batchSize) {
		if err := e.fill(ctx, batch, known); err != nil {
			return nil, err
		}
	}
	vectors := make([][]float32, len(texts))
	for i, k := range keys {
		vectors[i] = slices.Clone(known[k])
	}
	return vectors, nil
}

// fill embeds texts and adds their vectors to the file and to known.
func (e *Embedder) fill(ctx context.Context, texts []string, known map[key][]float32) error {
	vectors, err := e.inner.Embed(ctx, texts)
	if err != nil {
		return err
	}
	if len(vectors) != len(texts) {
		return fmt.Errorf("%s gave %d vectors for %d texts", e.Name(), len(vectors), len(texts))
	}
	keys := make([]key, len(texts))
	for i, text := range texts {
		if len(vectors[i]) != len(vectors[0]) || !usable(vectors[i]) {
			return fmt.Errorf("%s gave a vector that is empty, not finite or not as long as the others", e.Name())
		}
		keys[i] = sha256.Sum256([]byte(text))
		known[keys[i]] = vectors[i]
	}
	return e.file.store(ctx, e.Name(), keys, vectors)
}
