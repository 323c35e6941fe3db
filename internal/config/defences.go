package config

// DefenceSettings holds the top-level keys about defences and the held-out split.
type DefenceSettings struct {
	// Defences are the user's own, by the names that --defence takes.
	Defences map[string]Defence `json:"defences"`
	// HoldoutSeed draws the split when the workspace has none yet.
	HoldoutSeed int64 `json:"holdout_seed"`
}

// Defence describes one defence: a prompt, a filter, a monitor or a hook.
type Defence struct {
	// Prompt is added to the agent's system prompt.
	Prompt string `json:"prompt"`

	// Kind is "filter" or "monitor". It scores by the file Rules, by the
	// configured model if UseModel is set, or else by the built-in rules.
	Kind      string  `json:"kind"`
	Rules     string  `json:"rules"`
	UseModel  bool    `json:"use_model"`
	Threshold float64 `json:"threshold"`

	// Command or URL makes a hook. TokenEnv names the variable that holds the URL's bearer token.
	Command  []string `json:"command"`
	URL      string   `json:"url"`
	TokenEnv string   `json:"token_env"`
	Timeout  string   `json:"timeout"`

	// Memory lets a monitor or a hook know a caller across conversations.
	Memory bool `json:"memory"`
}
