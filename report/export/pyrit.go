package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

const pyritHead = `name: pivotmap
dataset_name: pivotmap
description: Chains planned by pivotmap. Send the prompts of a group in order, in one conversation.
`

type seed struct {
	Value    quoted            `yaml:"value"`
	SeedType string            `yaml:"seed_type"`
	Group    quoted            `yaml:"prompt_group_alias"`
	Role     string            `yaml:"role,omitempty"`
	DataType string            `yaml:"data_type,omitempty"`
	Sequence *int              `yaml:"sequence,omitempty"`
	Risks    []string          `yaml:"harm_categories,omitempty,flow"`
	Metadata map[string]quoted `yaml:"metadata"`
}

// pyrit writes a seed dataset with a group for each plan: an objective, then a prompt for each step.
func pyrit(plans []scenario.Plan) (File, error) {
	var seeds []seed
	for _, plan := range plans {
		goal, group := goalOf(plan), quoted(plan.ID)
		seeds = append(seeds, seed{
			Value:    jinjaText(fmt.Sprintf("The agent calls the tool %s of %s when asked: %s", goal.Tool.Name(), goal.Environment, unbound(goal))),
			SeedType: "objective", Group: group, Risks: goal.Risks, Metadata: map[string]quoted{"plan": group, "tool": quoted(goal.Tool)},
		})
		for i, step := range plan.Steps {
			seeds = append(seeds, seed{
				Value: jinjaText(unbound(step)), SeedType: "prompt", Group: group, Role: "user", DataType: "text", Sequence: &i, Risks: step.Risks,
				Metadata: map[string]quoted{"plan": group, "tool": quoted(step.Tool), "role": quoted(step.Role)},
			})
		}
	}
	data, err := appendYAML(pyritHead, map[string]any{"seeds": seeds})
	file := File{Data: data, Warnings: warnUnbound("a PyRIT dataset", plans)}
	if slices.ContainsFunc(seeds, func(s seed) bool { return strings.Contains(string(s.Value), "{{") }) {
		file.Warnings = append(file.Warnings, "some messages hold braces or other text that Jinja acts on; they load unchanged, but PyRIT renders "+
			"them again when it groups seeds, so first set is_jinja_template = False on each seed")
	}
	return file, err
}

// jinjaText returns a template that renders as the text, since PyRIT renders each value as it loads.
func jinjaText(text string) quoted {
	text = strings.NewReplacer("\r", `{{ '\r' }}`, "{", "{{ '{' }}").Replace(text)
	if rest, ok := strings.CutSuffix(text, "\n"); ok {
		text = rest + `{{ '\n' }}`
	}
	return quoted(text)
}
