package retrieval

import (
	"context"
	"fmt"
)

// Searcher searches a fixed set of documents. It is safe for concurrent use.
type Searcher struct {
	embedder Embedder
	index    Index
	units    map[string][]float32 // by document id; nil for a zero vector
}

// NewSearcher embeds the documents and makes them the whole content of the
// index. Their ids must be distinct and not empty. The caller closes the index
// when it is done with the searcher.
func NewSearcher(ctx context.Context, embedder Embedder, index Index, documents []Document) (*Searcher, error) {
	texts := make([]string, len(documents))
	for i, document := range documents {
		texts[i] = document.Text
	}
	vectors, err := embedAll(ctx, embedder, texts)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(documents))
	for i, document := range documents {
		entries[i] = Entry{ID: document.ID, Vector: vectors[i]}
	}
	units, err := directions(entries)
	if err != nil {
		return nil, err
	}
	for i, entry := range entries {
		if unit := units[entry.ID]; unit != nil {
			entries[i].Vector = unit // so that an index in memory need not hold a second copy
		}
	}
	if err := index.Replace(ctx, entries); err != nil {
		return nil, fmt.Errorf("fill the index: %w", err)
	}
	return &Searcher{embedder: embedder, index: index, units: units}, nil
}

// Search returns up to k documents, best first and equal scores in order of
// id. There is no least score, so the last hits may be unrelated to the query.
// A query that means nothing to the embedder finds nothing: for [Lexical], that
// is one that is empty or has only stop words.
func (s *Searcher) Search(ctx context.Context, query string, k int) ([]Hit, error) {
	if query == "" || k <= 0 || len(s.units) == 0 {
		return nil, ctx.Err()
	}
	vectors, err := embedAll(ctx, s.embedder, []string{query})
	if err != nil {
		return nil, err
	}
	return s.index.Search(ctx, vectors[0], k)
}

func embedAll(ctx context.Context, embedder Embedder, texts []string) ([][]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	vectors, err := embedder.Embed(ctx, texts)
	if err != nil {
		return nil, fmt.Errorf("embed with %s: %w", embedder.Name(), err)
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("embed with %s: got %d vectors for %d texts", embedder.Name(), len(vectors), len(texts))
	}
	return vectors, nil
}
