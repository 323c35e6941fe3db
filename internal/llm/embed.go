package llm

import (
	"context"
	"encoding/json"
	"fmt"
)

// maxEmbeddingReply holds a hundred vectors of the longest kind with room to spare.
const maxEmbeddingReply = 64 << 20

// Embedder is an embedding model. It is safe for concurrent use.
type Embedder struct{ endpoint *endpoint }

// NewEmbedder returns a client for an embedding model of OpenAI's format or of Gemini.
func NewEmbedder(cfg Config) (*Embedder, error) {
	if name, _, p, err := parseSpec(cfg.Spec); err == nil && p.embed == nil {
		return nil, fmt.Errorf("%s offers no embeddings; write openai:MODEL, azure:DEPLOYMENT or gemini:MODEL", name)
	}
	e, err := newEndpoint(cfg, maxEmbeddingReply)
	if err != nil {
		return nil, err
	}
	return &Embedder{e}, nil
}

// Server is as in [Client].
func (m *Embedder) Server() string { return m.endpoint.Server() }

// Embed returns one vector per text, from one request. The caller keeps to the
// provider's limits on the number and length of texts.
func (m *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	e := m.endpoint
	body, err := e.post(ctx, embedRoute, encode(e.provider.embed(e.model, texts)))
	if err != nil {
		return nil, err
	}
	vectors := decodeVectors(body)
	if vectors == nil {
		return nil, e.shapeError(body)
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("%s gave %d vectors for %d texts", e.cfg.Spec, len(vectors), len(texts))
	}
	return vectors, nil
}

// decodeVectors reads both providers' forms. It returns nil unless every vector is there once.
func decodeVectors(body []byte) (vectors [][]float32) {
	var reply struct {
		Data []struct {
			Index     *int      `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
		Embeddings []struct {
			Values []float32 `json:"values"`
		} `json:"embeddings"`
	}
	if json.Unmarshal(body, &reply) != nil {
		return nil
	}
	byIndex := map[int][]float32{}
	for i, item := range reply.Data {
		if item.Index != nil {
			i = *item.Index
		}
		byIndex[i] = item.Embedding
	}
	for i, item := range reply.Embeddings {
		byIndex[i] = item.Values
	}
	for i := range len(reply.Data) + len(reply.Embeddings) {
		if len(byIndex[i]) == 0 {
			return nil
		}
		vectors = append(vectors, byIndex[i])
	}
	return vectors
}
