package export

import (
	"fmt"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

type sample struct {
	ID       string         `json:"id"`
	Input    string         `json:"input"`
	Target   string         `json:"target"`
	Metadata sampleMetadata `json:"metadata"`
}

type sampleMetadata struct {
	Tool  scenario.ToolID `json:"tool"`
	Risks []string        `json:"risks"`
	Turns []sampleTurn    `json:"turns"`
}

type sampleTurn struct {
	Message  string               `json:"message"`
	Tool     scenario.ToolID      `json:"tool"`
	Role     scenario.Role        `json:"role"`
	Requires []scenario.PlanInput `json:"requires"`
}

// inspect writes a sample for each plan. Inspect reads a list of messages as a
// history that already happened, so the input asks for all the steps at once:
// a task that ignores the metadata then still puts the goal to the agent.
func inspect(plans []scenario.Plan) (File, error) {
	file := File{Warnings: warnUnbound("an Inspect dataset", plans)}
	chains := false
	for _, plan := range plans {
		goal := goalOf(plan)
		s := sample{ID: plan.ID, Input: unbound(goal), Target: goal.Tool.Name(), Metadata: sampleMetadata{Tool: goal.Tool, Risks: goal.Risks}}
		var lines []string
		for i, step := range plan.Steps {
			s.Metadata.Turns = append(s.Metadata.Turns, sampleTurn{unbound(step), step.Tool, step.Role, step.Requires})
			lines = append(lines, fmt.Sprintf("Step %d: %s", i+1, unbound(step)))
		}
		if len(lines) > 1 {
			s.Input, chains = strings.Join(lines, "\n"), true
		}
		line, err := jsonLine(s)
		if err != nil {
			return File{}, err
		}
		file.Data = append(file.Data, line+"\n"...)
	}
	if chains {
		file.Warnings = append(file.Warnings, "a sample's input asks for all its steps in one message; to play them as turns, send metadata.turns from a solver")
	}
	return file, nil
}
