package llm

import (
	"fmt"
	"time"
)

// Limits bound the use of one model. Zero values mean the defaults.
type Limits struct {
	// Retries is a pointer because zero is a choice: one request.
	Retries           *int   `json:"retries,omitempty"`
	RequestsPerMinute int    `json:"requests_per_minute,omitempty"`
	TokensPerMinute   int    `json:"tokens_per_minute,omitempty"`
	MaxOutputTokens   int    `json:"max_output_tokens,omitempty"`
	Timeout           string `json:"timeout,omitempty"`
}

// Client returns the settings of a client for the model, within the limits.
func (l Limits) Client(spec, baseURL string) (Config, error) {
	cfg := Config{
		Spec: spec, BaseURL: baseURL, Retries: DefaultRetries,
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
