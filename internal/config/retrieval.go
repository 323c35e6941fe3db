package config

// RetrievalSettings holds the top-level keys about retrieval.
type RetrievalSettings struct{}
