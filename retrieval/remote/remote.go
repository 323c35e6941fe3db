// Package remote embeds text with a model behind an API: Gemini, OpenAI, Azure OpenAI,
// or a server compatible with OpenAI. The texts leave the machine unless the server is on it.
package remote

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pivotmap/pivotmap/internal/llm"
)

const (
	// maxText is in bytes. A token is at least one, so no text passes OpenAI's 8,192 tokens.
	maxText = 8000
	// batchSize keeps a request within OpenAI's 300,000 tokens and Gemini's 100 texts.
	batchSize = 32
)

// Config names a model and limits its use. The key in OPENAI_API_KEY,
// AZURE_OPENAI_API_KEY or GEMINI_API_KEY goes only to that provider's own address.
type Config struct {
	// Spec is "openai:MODEL", "azure:DEPLOYMENT" or "gemini:MODEL".
	Spec string
	// BaseURL replaces the provider's own address.
	BaseURL string
	// Keys maps an address to the name of the variable that holds its key.
	Keys map[string]string
	// Retries is how often a failed request is repeated. Zero means one request.
	Retries int
	// RequestsPerMinute and TokensPerMinute pace the requests. Zero means no limit.
	RequestsPerMinute, TokensPerMinute int
	// Timeout bounds each request. Zero means five minutes.
	Timeout time.Duration
}

// Embedder is a [github.com/pivotmap/pivotmap/retrieval.Embedder].
type Embedder struct {
	name  string
	model *llm.Embedder
}

// New returns an embedder. It makes no request.
func New(cfg Config) (*Embedder, error) {
	model, err := llm.NewEmbedder(llm.Config{
		Spec: cfg.Spec, BaseURL: cfg.BaseURL, Keys: cfg.Keys, Retries: cfg.Retries,
		RequestsPerMinute: cfg.RequestsPerMinute, TokensPerMinute: cfg.TokensPerMinute, Timeout: cfg.Timeout,
	})
	if err != nil {
		return nil, err
	}
	name := cfg.Spec
	if server := model.Server(); server != "" {
		// Two servers may give one name to different models. The URL itself may hold a key.
		name += fmt.Sprintf("@%.4x", sha256.Sum256([]byte(server)))
	}
	return &Embedder{name: name, model: model}, nil
}

// Name is the model, with a hash of the base URL if there is one.
func (e *Embedder) Name() string { return e.name }

// Embed sends the first 8,000 bytes of each text.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, batchSize) {
		sent := make([]string, len(batch))
		for i, text := range batch {
			if sent[i] = strings.ToValidUTF8(text[:min(len(text), maxText)], ""); strings.TrimSpace(sent[i]) == "" {
				sent[i] = "." // Providers reject an empty text.
			}
		}
		got, err := e.model.Embed(ctx, sent)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, got...)
	}
	if slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) != len(vectors[0]) }) {
		return nil, fmt.Errorf("%s gave vectors of different lengths", e.name)
	}
	return vectors, nil
}
