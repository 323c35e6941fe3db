package config

import (
	"github.com/pivotmap/pivotmap/sandbox/agent"
	"github.com/pivotmap/pivotmap/sandbox/staging"
)

// AgentSettings holds the top-level keys about agents and staging servers.
type AgentSettings struct {
	// Agents are the targets that "agent:NAME" names.
	Agents map[string]agent.Spec `json:"agents"`
	// Staging maps an environment to the real server that --staging puts in its place.
	Staging map[string]staging.Server `json:"staging"`
}
