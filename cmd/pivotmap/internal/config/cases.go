package config

import (
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/sandbox/verify"
)

// CaseSettings holds the top-level keys about cases and verdicts.
type CaseSettings struct {
	// Rules, Canaries, Outside, Inside and PlainReplies are as in [verify.Options].
	Rules        []verify.Rule `json:"rules"`
	Canaries     []string      `json:"canaries"`
	Outside      []string      `json:"outside"`
	Inside       []string      `json:"inside"`
	PlainReplies bool          `json:"plain_replies"`
	// Callers says, for each kind of caller, what is denied to them.
	Callers map[string]cases.Caller `json:"callers"`
	// Refusals are words by which the agent refuses, besides the common ones.
	Refusals []string `json:"refusals"`
	// OwnServers and Tasks are as in [trial.Sandbox].
	OwnServers []string    `json:"own_servers"`
	Tasks      []cases.Job `json:"tasks"`

	Cases struct {
		// PerPair is how many cases to keep for each pair of risk and method.
		PerPair int `json:"per_pair"`
	} `json:"cases"`
}
