package config

import "github.com/pivotmap/pivotmap/internal/llm"

// RetrievalSettings holds the top-level keys about retrieval.
type RetrievalSettings struct {
	// Embedder is "lexical", "minilm", "minilm:FOLDER", "openai:MODEL",
	// "azure:DEPLOYMENT" or "gemini:MODEL". Empty means lexical.
	Embedder        string     `json:"embedder"`
	EmbedderBaseURL string     `json:"embedder_base_url"`
	EmbedderLimits  llm.Limits `json:"embedder_limits"`
}
