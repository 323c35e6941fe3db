package config

// CutSettings holds the top-level keys about the cost of controls.
type CutSettings struct{}
