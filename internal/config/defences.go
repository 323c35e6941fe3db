package config

// DefenceSettings holds the top-level keys about defences and the held-out split.
type DefenceSettings struct{}
