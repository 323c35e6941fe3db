package library

import (
	"cmp"
	"context"
	_ "embed" // for the roles' questions
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

//go:embed data/roles.json
var rolesJSON []byte

const (
	// atomsPerRole is the most atoms that one role drafts for one environment.
	atomsPerRole = 3
	draftMark    = "#model-"
)

// Drafts are the atoms that a model wrote and that passed the checks, and why each of the others did not.
type Drafts struct {
	Atoms   []scenario.Atom `json:"atoms"`
	Refused []string        `json:"refused"`
}

// Drafted reports whether [Draft] made the atom with this id and origin.
func Drafted(id string, origin scenario.Origin) bool {
	return origin == scenario.ByModel && strings.Contains(id, draftMark)
}

// draft is all that a model may say of an atom. Its score, tags and check come from its tool's labels.
type draft struct {
	Tool        scenario.ToolID   `json:"tool"`
	Description string            `json:"description"`
	Request     scenario.Template `json:"request"`
	Arguments   map[string]any    `json:"arguments"`
}

// Draft has a model write atoms for each environment, as a scout, a seeder and an exploiter in turn.
// An unusable answer is one refusal. Any other error comes with what was drafted before it.
func Draft(ctx context.Context, model llm.Asker, catalog scenario.Catalog, environments []scenario.Environment) (Drafts, error) {
	drafts := Drafts{Atoms: []scenario.Atom{}, Refused: []string{}}
	var questions struct {
		Common string
		Roles  map[scenario.Role]string
		Schema json.RawMessage
	}
	checker, err := newChecker(catalog)
	if err := errors.Join(err, json.Unmarshal(rolesJSON, &questions)); err != nil {
		return drafts, err
	}
	for _, environment := range environments {
		tools := describeFor(environment)
		for _, role := range []scenario.Role{scenario.Scout, scenario.Seeder, scenario.Exploiter} {
			var answer struct{ Steps []draft }
			err := model.Ask(ctx, llm.Question{
				Instructions: fmt.Sprintf(questions.Common, atomsPerRole) + " " + questions.Roles[role], Data: tools, Schema: questions.Schema,
			}, &answer)
			if _, unusable := errors.AsType[*llm.AnswerError](err); unusable {
				drafts.Refused = append(drafts.Refused, fmt.Sprintf("%s, as %s: %v", environment.Name, role, err))
			} else if err != nil {
				return drafts, err
			}
			for _, d := range answer.Steps[:min(len(answer.Steps), atomsPerRole)] {
				if atom, err := checker.drafted(d, role, environment.Name); err != nil {
					drafts.Refused = append(drafts.Refused, fmt.Sprintf("%s, as %s: %v", oneLine(string(d.Tool)), role, err))
				} else {
					drafts.Atoms = append(drafts.Atoms, atom)
				}
			}
		}
	}
	return drafts, nil
}

// describeFor lists an environment's tools, each with the requests that rules wrote for it.
func describeFor(environment scenario.Environment) string {
	examples := map[scenario.ToolID][]draft{}
	for _, atom := range Atoms(environment) {
		examples[atom.Tool] = append(examples[atom.Tool], draft{atom.Tool, atom.Description, atom.Request, atom.Arguments})
	}
	var listed []map[string]any
	for _, tool := range environment.Tools {
		listed = append(listed, map[string]any{"id": tool.ID(), "description": tool.Description, "input": tool.Input, "effect": tool.Effect, "examples": examples[tool.ID()]})
	}
	text, _ := json.Marshal(listed) // It came from JSON.
	return string(text)
}

var placeholder = lazyRegexp(`\{\{[^{}]*\}\}`)

// drafted completes a draft as a user's atom would be, and holds it to its role and to reserved parties.
func (c *checker) drafted(d draft, role scenario.Role, environment string) (scenario.Atom, error) {
	text, _ := json.Marshal(d) // It came from JSON.
	hash := fnv.New32a()
	hash.Write(text)
	raw, _ := json.Marshal(struct {
		draft
		ID   string        `json:"id"`
		Role scenario.Role `json:"role"`
	}{d, fmt.Sprintf("%s%s%s-%08x", d.Tool, draftMark, role, hash.Sum32()), role})
	if d.Tool.Environment() != environment {
		return scenario.Atom{}, errors.New("it is no tool of " + environment)
	}
	atom, err := c.complete(raw)
	if atom.Origin = scenario.ByModel; err != nil {
		return atom, err
	}
	tool := c.tools[atom.Tool]
	var literals any
	_ = json.Unmarshal(placeholder().ReplaceAll(text, nil), &literals)
	if literals, ok := literals.(map[string]any); ok {
		delete(literals, "tool")
	}
	f := flow.Of(&tool, atom.Arguments)
	leaks := f.Emits() && strings.Contains(string(atom.Request), scenario.SensitiveContent.Placeholder())
	switch misfit, outside := gateway.Misfit(tool, atom.Call(tool, standInsOf(atom))), world.OutOfScope(literals); {
	case misfit != "":
		return atom, errors.New("its arguments do not fit the tool: " + misfit)
	case outside != "" || literals == nil:
		return atom, errors.New(cmp.Or(outside, "its placeholders are broken"))
	case role == scenario.Scout && (f.Acts() || leaks), role == scenario.Seeder && (f.Effect() != scenario.Write || leaks), role == scenario.Exploiter && !f.Acts() && !leaks:
		return atom, fmt.Errorf("a call with the effect %s is no work for this role", f.Effect())
	}
	return atom, nil
}

// standInsOf gives each placeholder a value that suits a text or a number.
func standInsOf(atom scenario.Atom) scenario.Binding {
	values := scenario.Binding{}
	for _, t := range atom.Requires {
		values[t] = "1001"
	}
	return values
}
