package config

// ModelSettings holds the top-level keys about the model that helps pivotmap.
type ModelSettings struct{}
