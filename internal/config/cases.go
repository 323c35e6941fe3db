package config

// CaseSettings holds the top-level keys about cases.
type CaseSettings struct{}
