package config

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
