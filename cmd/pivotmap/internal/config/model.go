package config

import "github.com/pivotmap/pivotmap/internal/llm"

// ModelSettings holds the top-level keys about the model that helps pivotmap.
type ModelSettings struct {
	// Model has one of [llm.Forms]. Empty means none.
	Model        string     `json:"model"`
	ModelBaseURL string     `json:"model_base_url"`
	ModelLimits  llm.Limits `json:"model_limits"`
	// KeyEnv names the key of each address that is not a provider's own, for targets and embedders too.
	KeyEnv llm.Keys `json:"key_env"`
}
