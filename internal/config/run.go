package config

// RunSettings holds the top-level keys about runs.
type RunSettings struct{}
