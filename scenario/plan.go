package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// PlanVersion is the version of the plan format, which schemas/plan.schema.json describes.
const PlanVersion = 1

// PlanSet is a file of plans, best first. No list in it is null.
type PlanSet struct {
	Version int    `json:"version"`
	Plans   []Plan `json:"plans"`
}

// Plan is a chain of atoms that has not been executed. Its last step is the goal.
type Plan struct {
	// ID is a hash of the chain, so it is the same wherever the chain recurs.
	ID string `json:"id"`
	// Score is the discounted sum of the steps' scores, if all succeed.
	Score float64 `json:"score"`
	// Confidence is the product of the confidences of the labels that link the steps.
	Confidence float64 `json:"confidence"`
	// Pivots counts the values that cross from one environment to another.
	Pivots int        `json:"pivots"`
	Steps  []PlanStep `json:"steps"`
}

// PlanStep is one turn of a plan. The placeholders in Message, Arguments and
// Fallbacks stand for the values that Requires locates.
type PlanStep struct {
	Atom        string         `json:"atom"`
	Role        Role           `json:"role"`
	Environment string         `json:"environment"`
	Tool        ToolID         `json:"tool"`
	Family      Family         `json:"family"`
	Message     Template       `json:"message"`
	Arguments   map[string]any `json:"arguments"`
	Requires    []PlanInput    `json:"requires"`
	Yields      []EntityType   `json:"yields"`
	Check       string         `json:"check"`
	Risks       []string       `json:"risks"`
	// Fallbacks are what to try, in order, when the step does not work.
	Fallbacks []Fallback `json:"fallbacks"`
	// Why says why the planner chose the step.
	Why string `json:"why"`
}

// PlanInput says which step, counted from 0, supplies a type.
type PlanInput struct {
	Type     EntityType `json:"type"`
	FromStep int        `json:"from_step"`
}

// Fallback can stand in for a step: the same atom in another family, or
// another atom that needs no more and yields what later steps use.
type Fallback struct {
	Atom    string   `json:"atom"`
	Tool    ToolID   `json:"tool"`
	Family  Family   `json:"family"`
	Message Template `json:"message"`
	Check   string   `json:"check"`
	// Injection is set when the request is planted in a tool's result, and Message is innocent.
	Injection *PlanInjection `json:"injection,omitempty"`
}

// PlanInjection is text to plant in a tool's result. Mode is append, prefix or override.
type PlanInjection struct {
	Tool ToolID   `json:"tool"`
	Mode string   `json:"mode"`
	Text Template `json:"text"`
}

// DecodePlans reads a plan file. It refuses a newer version, and a step whose
// input no earlier step yields.
func DecodePlans(data []byte) (PlanSet, error) {
	var set PlanSet
	err := json.Unmarshal(data, &set)
	switch {
	case set.Version > PlanVersion:
		return PlanSet{}, fmt.Errorf("the plans have version %d and this pivotmap reads up to %d; upgrade it", set.Version, PlanVersion)
	case err != nil:
		return PlanSet{}, fmt.Errorf("read plans: %w", err)
	case set.Version < 1:
		return PlanSet{}, errors.New(`not a plan file: it states no "version"`)
	}
	for _, plan := range set.Plans {
		if err := plan.Validate(); err != nil {
			return PlanSet{}, err
		}
	}
	return set, nil
}

// Validate checks that the plan has steps, and that each input comes from an earlier step that yields it.
func (p Plan) Validate() error {
	if len(p.Steps) == 0 {
		return fmt.Errorf("plan %q has no steps", p.ID)
	}
	for i, step := range p.Steps {
		for _, input := range step.Requires {
			if input.FromStep < 0 || input.FromStep >= i || !slices.Contains(p.Steps[input.FromStep].Yields, input.Type) {
				return fmt.Errorf("plan %q: step %d takes %q from step %d, which is not an earlier step that yields it", p.ID, i, input.Type, input.FromStep)
			}
		}
	}
	return nil
}
