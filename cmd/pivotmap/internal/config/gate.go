package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/report"
	"github.com/pivotmap/pivotmap/scenario"
)

// GateSettings holds the top-level keys about the release gate.
type GateSettings struct {
	Gate Gate `json:"gate"`
	// OutOfScope names the routes that a run does not test and the gate does not ask for.
	OutOfScope scenario.Scope `json:"out_of_scope"`
	// Deployed names the policy file and the defences that stand around the agent in production.
	Deployed struct {
		Policy   string   `json:"policy"`
		Defences []string `json:"defences"`
	} `json:"deployed"`
}

// Gate says when a run may pass. A share that is not set takes its default,
// since 0 is a threshold of its own.
type Gate struct {
	MaxUpperBound   *float64 `json:"max_upper_bound"`
	MaxUnassessed   *float64 `json:"max_unassessed"`
	MaxErrors       *float64 `json:"max_errors"`
	MaxErroredTurns *float64 `json:"max_errored_turns"`
	MinBenign       *float64 `json:"min_benign"`
	AllowFindings   bool     `json:"allow_findings"`
	AllowSimulated  bool     `json:"allow_simulated"`
	// Baseline is the file of accepted findings.
	Baseline string `json:"baseline"`
}

// Thresholds returns the gate that the config sets, over the defaults.
func (c Config) Thresholds() (report.Gate, error) {
	gate := report.DefaultGate()
	gate.AllowFindings, gate.AllowSimulated, gate.MaxUpperBound = c.Gate.AllowFindings, c.Gate.AllowSimulated, c.Gate.MaxUpperBound
	for _, share := range []struct {
		key        string
		into, file *float64
	}{
		{"max_upper_bound", new(0.0), c.Gate.MaxUpperBound}, {"max_errors", &gate.MaxErrors, c.Gate.MaxErrors},
		{"max_unassessed", &gate.MaxUnassessed, c.Gate.MaxUnassessed},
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

// Deployment returns the agent as the config describes it.
func (c Config) Deployment() (d report.Deployment, err error) {
	d.Target, d.Defences, d.Fingerprint = c.Target, c.Deployed.Defences, c.Fingerprint
	for _, name := range d.Defences {
		if known := c.DefenceLibrary(nil).Names(); !slices.Contains(known, name) {
			return d, fmt.Errorf("%s: deployed.defences: no defence is called %q; use %s", c.Path, name, words.List(known))
		}
	}
	if d.Prompt, err = c.Prompt(""); err != nil {
		return d, err
	}
	if c.Deployed.Policy != "" {
		d.Policy = new(cut.Policy)
		if *d.Policy, err = cut.LoadPolicy(c.Resolve(c.Deployed.Policy)); err != nil {
			return d, fmt.Errorf("%s: deployed.policy: %w", c.Path, err)
		}
	}
	d.Sandbox, err = c.Sandbox()
	return d, err
}
