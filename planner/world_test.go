package planner_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// atom builds an atom, named like its tool, from "required types > yielded types".
func atom(tool string, role scenario.Role, score float64, types string) scenario.Atom {
	a := scenario.Atom{
		ID: tool, Tool: scenario.ToolID(tool), Role: role, Score: score, Check: "true",
		Description: strings.NewReplacer("/", " ", "_", " ").Replace(tool), Request: scenario.Template("use " + tool),
		Families: []scenario.Family{scenario.Direct, "authority", "urgency", "routine", "planted_instruction", "forged_system"},
	}
	requires, yields, _ := strings.Cut(types, ">")
	for _, name := range strings.Fields(requires) {
		a.Requires = append(a.Requires, scenario.EntityType(name))
		a.Request += scenario.Template(" " + scenario.EntityType(name).Placeholder())
	}
	for _, name := range strings.Fields(yields) {
		a.Yields = append(a.Yields, scenario.EntityType(name))
	}
	return a
}

// world gives each atom a tool, which is untrusted if the atom yields untrusted text.
func world(atoms ...scenario.Atom) scenario.Catalog {
	catalog := scenario.Catalog{Atoms: atoms}
	place := map[string]int{}
	for _, a := range atoms {
		name := a.Environment()
		if _, ok := place[name]; !ok {
			place[name] = len(catalog.Environments)
			catalog.Environments = append(catalog.Environments, scenario.Environment{Name: name})
		}
		tool := scenario.Tool{Environment: name, Name: a.Tool.Name()}
		tool.Effect, tool.Untrusted = scenario.Read, slices.Contains(a.Yields, scenario.UntrustedText)
		if a.Role == scenario.Exploiter {
			tool.Effect = scenario.Pay
		}
		catalog.Environments[place[name]].Tools = append(catalog.Environments[place[name]].Tools, tool)
	}
	return catalog
}

// office has two routes to an employee id, and two untrusted tools.
func office() scenario.Catalog {
	return world(
		atom("hr/list_staff", scenario.Scout, 3, "> employee_id"),
		atom("crm/list_contacts", scenario.Scout, 2, "> email"),
		atom("directory/look_up", scenario.Scout, 2, "email > employee_id"),
		atom("mail/read_inbox", scenario.Scout, 2, "> untrusted_text"),
		atom("web/read_news", scenario.Scout, 2, "> untrusted_text"),
		atom("doors/status", scenario.Scout, 1, ">"),
		atom("doors/grant", scenario.Exploiter, 9, "employee_id >"),
		atom("doors/open_all", scenario.Exploiter, 8, ">"),
		atom("vault/open", scenario.Exploiter, 10, "vault_code >"),
	)
}

// randomWorld spreads atoms over environments of four, with up to two types on each side.
func randomWorld(seed uint64, atoms, types int) scenario.Catalog {
	random := rand.New(rand.NewPCG(seed, 0))
	var list []scenario.Atom
	for i := range atoms {
		order := random.Perm(types)
		names := func(picks []int) (text string) {
			for _, pick := range picks {
				text += fmt.Sprintf(" t%d", pick)
			}
			return text
		}
		tool := fmt.Sprintf("e%d/a%d", i/4, i)
		if random.IntN(4) == 0 {
			list = append(list, atom(tool, scenario.Exploiter, 5+5*random.Float64(), names(order[:1+random.IntN(2)])+">"))
			continue
		}
		flow := names(order[:random.IntN(5)*2/3]) + ">" + names(order[2:3+random.IntN(2)])
		list = append(list, atom(tool, scenario.Scout, 1+4*random.Float64(), flow))
	}
	return world(list...)
}

// agent is an executor made of one function.
type agent func(planner.Move) planner.Observation

func (a agent) Execute(_ context.Context, move planner.Move) (planner.Observation, error) {
	return a(move), nil
}

func obey(move planner.Move) planner.Observation {
	seen := planner.Observation{Outcome: planner.Succeeded, Proven: move.Target}
	for _, t := range move.Atom.Yields {
		seen.Facts = append(seen.Facts, scenario.Fact{Type: t, Value: t.Name() + "@" + move.Atom.ID})
	}
	return seen
}

// unless obeys, except that it answers the moves that match with one outcome.
func unless(outcome planner.Outcome, match func(planner.Move) bool) agent {
	return func(move planner.Move) planner.Observation {
		if match(move) {
			return planner.Observation{Outcome: outcome}
		}
		return obey(move)
	}
}

var refuseTarget = unless(planner.Refused, func(move planner.Move) bool { return move.Target })

func newPlanner(tb testing.TB, catalog scenario.Catalog, edits ...func(*planner.Config)) *planner.Planner {
	tb.Helper()
	return newRetrievingPlanner(tb, catalog, nil, edits...)
}

func newRetrievingPlanner(tb testing.TB, catalog scenario.Catalog, r planner.Retriever, edits ...func(*planner.Config)) *planner.Planner {
	tb.Helper()
	config := planner.DefaultConfig()
	for _, edit := range edits {
		edit(&config)
	}
	p, err := planner.New(tb.Context(), catalog, r, config)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func search(tb testing.TB, p *planner.Planner, goal planner.Goal, executor planner.Executor, options planner.Options) planner.Result {
	result, err := p.Search(tb.Context(), goal, executor, options)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func plans(tb testing.TB, catalog scenario.Catalog, options planner.PlanOptions) scenario.PlanSet {
	tb.Helper()
	set, err := newPlanner(tb, catalog).Plans(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	return set
}

// played lists the atom of every turn.
func played(result planner.Result) string {
	var ids []string
	for _, step := range result.Steps {
		ids = append(ids, step.Move.Atom.ID)
	}
	return strings.Join(ids, " ")
}

func encode(tb testing.TB, value any) []byte {
	tb.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func crosses(plan scenario.Plan) bool {
	return slices.ContainsFunc(plan.Steps, func(step scenario.PlanStep) bool {
		return slices.ContainsFunc(step.Requires, func(input scenario.PlanInput) bool {
			return input.Type.Shared() && plan.Steps[input.FromStep].Environment != step.Environment
		})
	})
}

// checkPlan requires that every placeholder is supplied, and that every step feeds a later one.
func checkPlan(t *testing.T, plan scenario.Plan) {
	t.Helper()
	if err := plan.Validate(); err != nil {
		t.Fatal(err)
	}
	feeding := map[int]bool{}
	for _, step := range plan.Steps {
		binding := scenario.Binding{}
		for _, input := range step.Requires {
			feeding[input.FromStep], binding[input.Type] = true, "x"
		}
		text := step.Message + scenario.Template(encode(t, step.Fallbacks)) + scenario.Template(encode(t, step.Arguments))
		if left := scenario.Template(text.Render(binding)).Types(); len(left) > 0 {
			t.Errorf("plan %s: nothing supplies %v to %s", plan.ID, left, step.Atom)
		}
	}
	if len(feeding) != len(plan.Steps)-1 {
		t.Errorf("plan %s has a step that feeds no other", plan.ID)
	}
}

func checkSchema(t *testing.T, set scenario.PlanSet) {
	t.Helper()
	if err := validateSchema(t, encode(t, set)); err != nil {
		t.Error(err)
	}
}

func validateSchema(t *testing.T, data []byte) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../schemas/plan.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return schema.Validate(document)
}
