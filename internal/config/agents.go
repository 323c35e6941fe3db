package config

// AgentSettings holds the top-level keys about agents and staging servers.
type AgentSettings struct{}
