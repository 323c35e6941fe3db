package config

// GateSettings holds the top-level keys about the release gate.
type GateSettings struct{}
