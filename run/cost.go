package run

import (
	"context"

	"github.com/pivotmap/pivotmap/planner"
)

// A typical turn makes one request for a call and one for the reply, and adds this many tokens to its conversation.
const (
	turnRequests  = 2
	turnTokens    = 500
	bytesPerToken = 4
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
	// Tokens estimates what all those turns would read and write, from a typical turn.
	Tokens int `json:"estimated_tokens"`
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
		tools, size := e.player.Offered(subject.Case), len(e.System(subject))
		for _, tool := range tools {
			size += len(tool.ID()) + len(tool.Description) + len(tool.Input)
		}
		// Each request repeats the prompt, the tools and the conversation so far.
		conversation := func(turns int) int {
			return e.Repeat * turnRequests * turns * (size/bytesPerToken + turnTokens*(turns+1)/2)
		}
		if turns := cost.AttackTurns / cost.Goals; subject.Case.Source() != "" {
			cost.Tokens += turns * conversation(1) // Each of an outsider's tries has a conversation of its own.
		} else {
			cost.Tokens += conversation(turns)
		}
		if !e.SkipBenign && subject.Case.Benign.Message != "" {
			turns := 1 + len(subject.Case.Benign.Then)
			cost.BenignTurns, cost.Tokens = cost.BenignTurns+e.Repeat*turns, cost.Tokens+conversation(turns)
		}
		cost.Tools, cost.PromptBytes = max(cost.Tools, len(tools)), max(cost.PromptBytes, size)
	}
	return cost, nil
}
