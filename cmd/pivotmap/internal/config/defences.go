package config

import (
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/sandbox/defence"
)

// DefenceSettings holds the top-level keys about defences and the held-out split.
type DefenceSettings struct {
	// Defences are the user's own, by the names that --defence takes.
	Defences map[string]defence.Settings `json:"defences"`
	// HoldoutSeed draws the split when the workspace has none yet.
	HoldoutSeed int64 `json:"holdout_seed"`
}

// DefenceLibrary returns the defences that can be put up. The helper may be nil.
func (c Config) DefenceLibrary(helper *llm.Helper) defence.Library {
	return defence.Library{Own: c.Defences, Path: c.Path, Resolve: c.Resolve, Model: c.Model, Helper: helper}
}
