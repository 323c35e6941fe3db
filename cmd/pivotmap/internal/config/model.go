package config

import "github.com/pivotmap/pivotmap/internal/llm"

// ModelSettings holds the top-level keys about the model that helps pivotmap.
type ModelSettings struct {
	// Model is "openai:MODEL", "gemini:MODEL" or "anthropic:MODEL". Empty means none.
	Model        string     `json:"model"`
	ModelBaseURL string     `json:"model_base_url"`
	ModelLimits  llm.Limits `json:"model_limits"`
}
