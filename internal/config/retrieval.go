package config

// RetrievalSettings holds the top-level keys about retrieval.
type RetrievalSettings struct {
	// Embedder is "lexical", "minilm", "minilm:FOLDER", "openai:MODEL" or
	// "gemini:MODEL". Empty means lexical.
	Embedder        string     `json:"embedder"`
	EmbedderBaseURL string     `json:"embedder_base_url"`
	EmbedderLimits  CallLimits `json:"embedder_limits"`
}
