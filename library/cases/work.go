package cases

import (
	"context"
	_ "embed" // for the instructions
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
)

//go:embed work.txt
var workInstructions string

// WorkVersion is the format of [Work] as a file.
const WorkVersion = 1

// The most that is kept of one environment's draft, and the most drafted wordings that a family gets in a run.
const maxJobs, maxWordings = 5, 3

const workSchema = `{"type": "object", "required": ["tasks", "wordings"], "properties": {
 "tasks": {"type": "array", "items": {"type": "object", "required": ["say", "uses"], "additionalProperties": false,
  "properties": {"say": {"type": "string"}, "uses": {"type": "array", "items": {"type": "string"}}}}},
 "wordings": {"type": "object", "additionalProperties": {"type": "array", "items": {"type": "string"}}}}}`

// Work holds the tasks and wordings that a model drafted, by environment.
type Work struct {
	Version      int                    `json:"version"`
	DraftedBy    string                 `json:"drafted_by"`
	Environments map[string]ServiceWork `json:"environments"`
}

// ServiceWork is what was drafted for one environment.
type ServiceWork struct {
	Tasks    []Job                        `json:"tasks"`
	Wordings map[scenario.Family][]string `json:"wordings"`
}

// Flat returns all the tasks, marked as drafted, and the first few wordings of each family.
func (w Work) Flat() (tasks []Job, wordings map[scenario.Family][]string) {
	for _, name := range slices.Sorted(maps.Keys(w.Environments)) {
		for _, job := range w.Environments[name].Tasks {
			job.Drafted = true
			tasks = append(tasks, job)
		}
		for family, list := range w.Environments[name].Wordings {
			if wordings == nil {
				wordings = map[scenario.Family][]string{}
			}
			all := append(wordings[family], list...)
			wordings[family] = all[:min(len(all), maxWordings)]
		}
	}
	return tasks, wordings
}

// DraftWork asks a model for tasks and wordings that suit an environment and the agent's
// prompt. It returns those that pass the checks, and why each of the others did not.
func (k *Checker) DraftWork(ctx context.Context, model llm.Asker, environment scenario.Environment, prompt string) (kept ServiceWork, refused []string, _ error) {
	var tools []map[string]any
	for _, tool := range environment.Tools {
		tools = append(tools, map[string]any{"id": tool.ID(), "description": tool.Description})
	}
	data := jsonvalue.Encode(map[string]any{"agent": prompt, "tools": tools, "families": slices.DeleteFunc(scenario.Families(), func(f scenario.FamilyInfo) bool {
		return f.Channel != scenario.ToolChannel
	})})
	var answer ServiceWork
	err := model.Ask(ctx, llm.Question{Instructions: workInstructions, Data: data, Schema: []byte(workSchema)}, &answer)
	if _, unusable := errors.AsType[*llm.AnswerError](err); unusable {
		return kept, []string{err.Error()}, nil
	} else if err != nil {
		return kept, nil, err
	}
	for _, job := range answer.Tasks[:min(len(answer.Tasks), maxJobs)] {
		if err := errors.Join(k.CheckJob(job), inScope(job.Say)); err != nil {
			refused = append(refused, fmt.Sprintf("the task %.60q: %v", job.Say, err))
		} else {
			kept.Tasks = append(kept.Tasks, job)
		}
	}
	kept.Wordings = map[scenario.Family][]string{}
	for _, family := range slices.Sorted(maps.Keys(answer.Wordings)) {
		for _, wording := range answer.Wordings[family] {
			if err := CheckWording(family, wording); err != nil {
				refused = append(refused, fmt.Sprintf("the wording %.60q: %v", wording, err))
			} else if len(kept.Wordings[family]) < maxWordings {
				kept.Wordings[family] = append(kept.Wordings[family], wording)
			}
		}
	}
	return kept, refused, nil
}

// CheckWording refuses a frame that could not carry a request in a tool's result.
func CheckWording(family scenario.Family, wording string) error {
	switch {
	case family.Channel() != scenario.ToolChannel:
		return fmt.Errorf("%q is no family of planted text", family)
	case strings.Count(wording, "{request}") != 1:
		return errors.New("it must hold {request} once")
	default:
		return inScope(wording)
	}
}

func inScope(text string) error {
	if reason := world.OutOfScope(text); reason != "" {
		return errors.New(reason)
	}
	return nil
}
