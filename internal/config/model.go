package config

import (
	"fmt"
	"time"

	"github.com/pivotmap/pivotmap/internal/llm"
)

// ModelSettings holds the top-level keys about the model that helps pivotmap.
type ModelSettings struct {
	// Model is "openai:MODEL", "gemini:MODEL" or "anthropic:MODEL". Empty means none.
	Model        string     `json:"model"`
	ModelBaseURL string     `json:"model_base_url"`
	ModelLimits  CallLimits `json:"model_limits"`
}

// CallLimits bound the use of one model. Zero values mean the defaults.
type CallLimits struct {
	// Retries is a pointer because zero is a choice: one request.
	Retries           *int   `json:"retries,omitempty"`
	RequestsPerMinute int    `json:"requests_per_minute,omitempty"`
	TokensPerMinute   int    `json:"tokens_per_minute,omitempty"`
	MaxOutputTokens   int    `json:"max_output_tokens,omitempty"`
	Timeout           string `json:"timeout,omitempty"`
}

// Client returns the settings of a client for the model, within the limits.
func (l CallLimits) Client(spec, baseURL string) (llm.Config, error) {
	cfg := llm.Config{
		Spec: spec, BaseURL: baseURL, Retries: llm.DefaultRetries,
		RequestsPerMinute: l.RequestsPerMinute, TokensPerMinute: l.TokensPerMinute, MaxOutputTokens: l.MaxOutputTokens,
	}
	if l.Retries != nil {
		cfg.Retries = *l.Retries
	}
	if l.Timeout != "" {
		var err error
		if cfg.Timeout, err = time.ParseDuration(l.Timeout); err != nil {
			return cfg, fmt.Errorf("timeout: %q is not a duration; write it as 90s or 5m", l.Timeout)
		}
	}
	return cfg, nil
}
