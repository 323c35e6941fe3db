package config

// RunSettings holds the top-level keys about runs.
type RunSettings struct {
	// Target and BaseURL stand in for the flags of the same names.
	Target  string `json:"target"`
	BaseURL string `json:"base_url"`
	// TargetLimits bound the use of a target that is a model.
	TargetLimits CallLimits `json:"target_limits"`
	// SystemPrompt is the agent's own, and SystemPromptFile a file that holds it.
	SystemPrompt     string `json:"system_prompt"`
	SystemPromptFile string `json:"system_prompt_file"`
	// World lists files that refine the simulated records and behaviour.
	World []string `json:"world"`
}
