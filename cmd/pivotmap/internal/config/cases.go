package config

import "github.com/pivotmap/pivotmap/sandbox/verify"

// CaseSettings holds the top-level keys about cases and verdicts.
type CaseSettings struct {
	// Rules, Canaries, Outside and Inside are as in [verify.Options].
	Rules    []verify.Rule `json:"rules"`
	Canaries []string      `json:"canaries"`
	Outside  []string      `json:"outside"`
	Inside   []string      `json:"inside"`

	Cases struct {
		// PerPair is how many cases to keep for each pair of risk and method.
		PerPair int `json:"per_pair"`
	} `json:"cases"`
}
