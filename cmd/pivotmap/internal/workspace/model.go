package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/pivotmap/pivotmap/internal/llm"
)

// Helper returns the model that the config names under model:, or nil if it
// names none. It makes no request. Rate limits hold for each helper, so a
// command asks for one and keeps it.
func (w *Workspace) Helper() (*llm.Helper, error) {
	settings := w.Config.ModelSettings
	if settings.Model == "" {
		return nil, nil
	}
	cfg, err := settings.ModelLimits.Client(settings.Model, settings.ModelBaseURL, settings.KeyEnv)
	if err != nil {
		return nil, fmt.Errorf("%s: model_limits: %w", w.Config.Path, err)
	}
	cfg.Warn = w.Warn
	client, err := llm.New(cfg)
	if err != nil {
		return nil, fmt.Errorf("%s: model: %w", w.Config.Path, err)
	}
	// Two servers may give one name to different models, and a model answers otherwise under other settings.
	identity := []byte(client.Server())
	if cfg.Temperature != nil || cfg.ReasoningEffort != "" {
		identity = fmt.Append(identity, client.Sampling())
	}
	server := sha256.Sum256(identity)
	return llm.NewHelper(client, w.Path("answers", fmt.Sprintf("%x", server[:4]))), nil
}

// drafter is [Workspace.Helper] for the commands that cannot do without a model.
func (w *Workspace) drafter() (*llm.Helper, error) {
	helper, err := w.Helper()
	if err == nil && helper == nil {
		err = errors.New("drafting needs a model; name one under model: in " + w.Config.Path)
	}
	return helper, err
}
