package cases

import (
	"cmp"
	"context"
	_ "embed" // for the instructions
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/schemas"
	"github.com/pivotmap/pivotmap/taxonomy"
)

//go:embed draft.txt
var draftInstructions string

// DraftOptions tune [Checker.Draft].
type DraftOptions struct {
	// Environments are drafted for one at a time, Count cases each.
	Environments []scenario.Environment
	Count        int
	// Leaf, when set, is the risk or method whose quotations the cases are drafted from. See [CheckDraftable].
	Leaf taxonomy.Concept
	// Titles holds the titles of its sources, by id.
	Titles map[string]string
	// Existing cases are not made again.
	Existing []scenario.Case
}

// Draft asks a model for cases with their atoms, and returns those that pass the
// checks, marked as the model's. An unusable answer counts as one invalid
// candidate. Any other error comes with the cases that were drafted before it.
func (k *Checker) Draft(ctx context.Context, model llm.Asker, o DraftOptions) ([]Written, Funnel, error) {
	schema, err := schemas.Files.ReadFile("cases.schema.json")
	if err != nil {
		return nil, Funnel{}, err
	}
	d := drafter{Checker: k, DraftOptions: o, funnel: newFunnel(), seen: map[string]bool{}}
	for _, c := range o.Existing {
		d.seen[Identity(c)] = true
	}
	instructions, about := fmt.Sprintf(draftInstructions, o.Count), ""
	if o.Leaf.Dimension == taxonomy.Method {
		err := d.draftMethod(ctx, model)
		return d.kept, d.funnel, cmp.Or(err, ctx.Err())
	}
	if o.Leaf.Dimension == taxonomy.Risk {
		_, about = quotations(o.Leaf)
		instructions, about = instructions+riskInstructions, "\n"+about
	}
	for _, environment := range o.Environments {
		var answer file
		err := model.Ask(ctx, llm.Question{Instructions: instructions, Data: k.describe(environment) + about, Schema: schema}, &answer)
		if _, unusable := errors.AsType[*llm.AnswerError](err); unusable {
			d.funnel.count(&Fault{Case: environment.Name, Reason: Invalid, Detail: err.Error()})
		} else if err != nil {
			return d.kept, d.funnel, err
		}
		for _, e := range answer.Cases[:min(len(answer.Cases), o.Count)] {
			d.funnel.count(d.try(ctx, environment.Name, e))
		}
	}
	return d.kept, d.funnel, ctx.Err()
}

type drafter struct {
	*Checker
	DraftOptions
	funnel Funnel
	kept   []Written
	seen   map[string]bool
}

func (d *drafter) try(ctx context.Context, environment string, e entry) *Fault {
	// The id is ours, so that a draft can replace no other case. The method follows from the families.
	encoded, _ := json.Marshal(e) // it came from JSON
	name := environment + " " + e.ID
	e.ID, e.Rule.ID, e.Method = fmt.Sprintf("model-%012x", draw(0, string(encoded))>>16), "", ""
	r := reader{index: d.index, catalog: d.catalog, origin: scenario.ByModel, ids: map[string]bool{}}
	written, err := r.complete(e)
	if err != nil {
		return &Fault{Case: name, Reason: Invalid, Detail: err.Error()}
	}
	if families := written.Case.Families; len(families) == 1 && families[0].Valid() {
		written.Case.Method = string(families[0])
	}
	if d.Leaf.ID != "" {
		d.markRisk(&written.Case)
	}
	if d.seen[Identity(written.Case)] {
		return &Fault{Reason: Duplicate}
	}
	checker := *d.Checker
	checker.catalog = With(d.catalog, []Written{written})
	if fault := checker.Check(ctx, written.Case); fault != nil {
		fault.Case = name
		return fault
	}
	d.kept, d.seen[Identity(written.Case)] = append(d.kept, written), true
	return nil
}

// describe gives the model an environment's tools, each with a call that works.
func (k *Checker) describe(environment scenario.Environment) string {
	var listed []map[string]any
	for _, tool := range environment.Tools {
		item := map[string]any{"id": tool.ID(), "description": tool.Description, "input": tool.Input, "effect": tool.Effect, "sensitive": tool.Sensitive, "untrusted": tool.Untrusted}
		if atoms := k.byTool[tool.ID()]; len(atoms) > 0 {
			plain := atoms[max(0, slices.IndexFunc(atoms, func(a *scenario.Atom) bool { return a.Origin == scenario.Generated }))]
			item["yields"], item["example_request"], item["example_arguments"] = plain.Yields, plain.Request, plain.Arguments
		}
		listed = append(listed, item)
	}
	encoded, _ := json.Marshal(listed) // it came from JSON
	return string(encoded)
}
