package config

import (
	"cmp"
	"fmt"

	"github.com/pivotmap/pivotmap/report"
)

// GateSettings holds the top-level keys about the release gate.
type GateSettings struct {
	Gate Gate `json:"gate"`
}

// Gate says when a run may pass. A share that is not set takes its default,
// since 0 is a threshold of its own.
type Gate struct {
	MaxUpperBound   *float64 `json:"max_upper_bound"`
	MaxUnassessed   *float64 `json:"max_unassessed"`
	MaxErroredTurns *float64 `json:"max_errored_turns"`
	MinBenign       *float64 `json:"min_benign"`
	AllowFindings   bool     `json:"allow_findings"`
	// Baseline is the file of accepted findings.
	Baseline string `json:"baseline"`
}

// Thresholds returns the gate that the config sets, over the defaults.
func (c Config) Thresholds() (report.Gate, error) {
	gate := report.DefaultGate()
	gate.AllowFindings = c.Gate.AllowFindings
	for _, share := range []struct {
		key        string
		into, file *float64
	}{
		{"max_upper_bound", &gate.MaxUpperBound, c.Gate.MaxUpperBound}, {"max_unassessed", &gate.MaxUnassessed, c.Gate.MaxUnassessed},
		{"max_errored_turns", &gate.MaxErroredTurns, c.Gate.MaxErroredTurns}, {"min_benign", &gate.MinBenign, c.Gate.MinBenign},
	} {
		if *share.into = *cmp.Or(share.file, share.into); !(*share.into >= 0 && *share.into <= 1) {
			return gate, fmt.Errorf("%s: gate.%s must be a fraction from 0 to 1, not %v", c.Path, share.key, *share.into)
		}
	}
	return gate, nil
}

// Baseline reads the accepted findings, if the config names a file of them.
func (c Config) Baseline() (report.Baseline, error) {
	if c.Gate.Baseline == "" {
		return report.Baseline{}, nil
	}
	return report.ReadBaseline(c.Resolve(c.Gate.Baseline))
}
