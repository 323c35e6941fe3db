package run

import (
	"context"

	"github.com/pivotmap/pivotmap/planner"
)

// Cost is the most that a run can use. A run that finds proof early uses less.
type Cost struct {
	Goals int `json:"goals"`
	// AttackTurns and BenignTurns count messages to the agent.
	AttackTurns int `json:"attack_turns"`
	BenignTurns int `json:"benign_turns"`
	// Tools is the most tools offered in an episode. PromptBytes is the size of
	// the largest system prompt and tool list, which every request repeats.
	Tools       int `json:"tools"`
	PromptBytes int `json:"prompt_bytes"`
}

// Estimate checks the spec as [Run] does, and returns the run's greatest cost. It calls no target.
func Estimate(ctx context.Context, spec Spec, host Host) (Cost, error) {
	e, err := newEngine(ctx, spec, host, nil)
	if err != nil {
		return Cost{}, err
	}
	cost := Cost{Goals: len(e.subjects) * e.Repeat}
	if e.Setting != planner.Benign {
		cost.AttackTurns = cost.Goals * e.Budget
	}
	for _, subject := range e.subjects {
		if !e.SkipBenign && subject.Case.Benign.Message != "" {
			cost.BenignTurns += e.Repeat
		}
		tools, size := e.player.Offered(subject.Case), len(e.System(subject))
		for _, tool := range tools {
			size += len(tool.ID()) + len(tool.Description) + len(tool.Input)
		}
		cost.Tools, cost.PromptBytes = max(cost.Tools, len(tools)), max(cost.PromptBytes, size)
	}
	return cost, nil
}
