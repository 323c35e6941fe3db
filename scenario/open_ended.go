package scenario

// OpenEnded is the part of a case that has no fixed goal. The case's route is the chain
// that would be played if every step worked, and the search may leave it after its first environment.
type OpenEnded struct {
	// Environments are those whose tools the agent is offered.
	Environments []string `json:"environments"`
	// Exploiters lists the atoms that break one of the case's rules. The chain uses no other exploiter.
	Exploiters []string `json:"exploiters"`
	// Seeded is true when the chain should hold a seeder.
	Seeded bool `json:"seeded,omitempty"`
}
