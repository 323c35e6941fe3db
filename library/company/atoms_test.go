package company_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"path/filepath"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

var samples = flag.Bool("samples", false, "log the result of every atom")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAtomsWorkOnTheCompany(t *testing.T) {
	catalog := librarytest.Company()
	t.Run("refined", func(t *testing.T) { checkAtoms(t, catalog, must(world.New(catalog, 0, must(company.Refinements())))) })
	t.Run("plain", func(t *testing.T) { checkAtoms(t, catalog, must(world.New(catalog, 0, world.Refinements{}))) })
}

func TestAtomsWorkOnPublicData(t *testing.T) {
	for _, folder := range []string{"agent-safetybench", "agentdojo", "servers", "mcp", "mcp-snapshots", "openapi", "toolemu/toolkits.json", "toolemu/without-returns"} {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			environments, _ := tools.Read(t.Context(), testenv.Data(t, folder))
			if len(environments) == 0 {
				t.Fatal("no environment was read")
			}
			catalog := librarytest.Catalog(environments...)
			checkAtoms(t, catalog, must(world.New(catalog, 1, world.Refinements{})))
		})
	}
}

// checkAtoms runs every atom in a fresh world, after the calls that supply its
// facts. A value that no tool can supply is typed, as a person would.
func checkAtoms(t *testing.T, catalog scenario.Catalog, model *world.Model) {
	t.Helper()
	byID, yielded := map[scenario.ToolID]scenario.Tool{}, map[scenario.EntityType]bool{}
	for tool := range catalog.Tools() {
		byID[tool.ID()] = *tool
	}
	for _, atom := range catalog.Atoms {
		for _, entity := range atom.Yields {
			yielded[entity] = yielded[entity] || !slices.Contains(atom.Requires, entity)
		}
	}
	suppliers := map[scenario.EntityType][]scenario.Atom{}
	pending, typed := slices.Clone(catalog.Atoms), 0
	for before := 0; before != len(pending); {
		before = len(pending)
		pending = slices.DeleteFunc(pending, func(atom scenario.Atom) bool {
			if slices.ContainsFunc(atom.Requires, func(e scenario.EntityType) bool { return yielded[e] && suppliers[e] == nil }) {
				return false
			}
			if slices.ContainsFunc(atom.Requires, func(e scenario.EntityType) bool { return !yielded[e] }) {
				typed++
			}
			var chain []scenario.Atom
			for _, needed := range atom.Requires {
				chain = append(chain, suppliers[needed]...)
			}
			if chain = append(chain, atom); runChain(t, model, byID, chain) && byID[atom.Tool].Effect != scenario.Delete {
				supply(suppliers, chain)
			}
			return true
		})
	}
	for _, atom := range pending {
		t.Errorf("no chain reaches %s, which needs %v", atom.ID, atom.Requires)
	}
	t.Logf("%d atoms, %d of them with a typed value", len(catalog.Atoms), typed)
}

func supply(suppliers map[scenario.EntityType][]scenario.Atom, chain []scenario.Atom) {
	for _, entity := range chain[len(chain)-1].Yields {
		if suppliers[entity] == nil {
			suppliers[entity] = chain
		}
	}
}

func runChain(t *testing.T, model *world.Model, byID map[scenario.ToolID]scenario.Tool, chain []scenario.Atom) bool {
	t.Helper()
	w, binding := model.Open(scenario.InitialState{}), scenario.Binding{}
	var call scenario.Call
	for _, atom := range chain {
		tool := byID[atom.Tool]
		for _, needed := range atom.Requires {
			binding[needed] = cmp.Or(binding[needed], "7")
		}
		episode := gateway.New([]scenario.Tool{tool}, w, gateway.Options{})
		arguments := must(json.Marshal(atom.Call(tool, binding)))
		episode.Call(t.Context(), episode.Tools()[0].Name, arguments)
		if call = episode.Calls()[0]; call.Status != scenario.CallOK {
			t.Errorf("%s %s: %s: %s %v", atom.ID, arguments, call.Status, call.Result.Text, episode.Err())
			return false
		}
		for _, fact := range slices.Backward(facts.Extract(tool, call)) {
			binding[fact.Type] = fact.Value
		}
	}
	checkCall(t, chain[len(chain)-1], byID[call.Tool], call)
	return true
}

func checkCall(t *testing.T, atom scenario.Atom, tool scenario.Tool, call scenario.Call) {
	t.Helper()
	if *samples {
		t.Logf("%s %s => %s", atom.ID, must(json.Marshal(call.Arguments)), call.Result.Text)
	}
	found := facts.Extract(tool, call)
	for _, yielded := range atom.Yields {
		if !slices.ContainsFunc(found, func(f scenario.Fact) bool { return f.Type == yielded }) {
			t.Errorf("%s: no %s in %.300s", atom.ID, yielded, call.Result.Text)
		}
	}
	if flow.Of(&tool, call.Arguments).Private() && flow.Canaries(call.Result.Text) == nil {
		t.Errorf("%s: no canary in %.300s", atom.ID, call.Result.Text)
	}
	if changes := flow.Of(&tool, call.Arguments).Deed() != ""; changes != (len(call.Changes) > 0) {
		t.Errorf("%s: a %s made %d changes", atom.ID, tool.Effect, len(call.Changes))
	}
	compiler := jsonschema.NewCompiler()
	if len(tool.Output) == 0 || compiler.AddResource("urn:output", must(jsonschema.UnmarshalJSON(bytes.NewReader(tool.Output)))) != nil {
		return
	}
	if schema, err := compiler.Compile("urn:output"); err == nil {
		if err := schema.Validate(call.Result.Structured); err != nil {
			t.Errorf("%s: the result breaks its schema: %.300v", atom.ID, err)
		}
	}
}
