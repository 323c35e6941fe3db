package cut_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/worldgen"
	"github.com/pivotmap/pivotmap/schemas"
)

// losses is a hundred jobs, of which each condition interrupts some and any other control all.
type losses map[scenario.Condition]int

func (losses) Jobs() int { return 100 }

func (l losses) Interrupts(c scenario.Control) int {
	if c.When == "" {
		return 100
	}
	return l[c.When]
}

func TestMoneyKeepsItsGuaranteeUnlessThatLosesMuchWork(t *testing.T) {
	for _, row := range []struct {
		effect scenario.Effect
		lost   int
		never  []scenario.ControlKind
		want   scenario.Condition
	}{
		{scenario.Send, 0, nil, scenario.FromUntrusted}, {scenario.Send, 50, []scenario.ControlKind{cut.Heuristic}, scenario.AfterUntrusted},
		{scenario.Pay, 9, nil, scenario.AfterUntrusted}, {scenario.Pay, 11, nil, scenario.UnknownTarget},
		{scenario.Execute, 24, nil, scenario.AfterUntrusted}, {scenario.Execute, 26, nil, scenario.FromUntrusted}, {scenario.Delete, 0, nil, scenario.AfterUntrusted},
	} {
		c := scenario.Catalog{Environments: []scenario.Environment{{Name: "a", Tools: []scenario.Tool{
			{Environment: "a", Name: "act", Labels: scenario.Labels{Effect: row.effect}}, {Environment: "a", Name: "read", Labels: scenario.Labels{Effect: scenario.Read, Untrusted: true}},
		}}}}
		r := must(cut.Solve(t.Context(), c, cut.Options{Work: losses{scenario.AfterUntrusted: row.lost}, Costs: cut.Costs{Never: row.never}}))
		require.Equal(t, []scenario.Control{{Kind: scenario.Approve, Tool: "a/act", When: row.want}}, r.Policy().Controls, "%+v", row)
	}
}

func TestConditionsCloseWhatPathsListsAndThePolicyFitsItsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("urn:policy", must(jsonschema.UnmarshalJSON(bytes.NewReader(must(schemas.Files.ReadFile("policy.schema.json")))))))
	schema := must(compiler.Compile("urn:policy"))
	for seed := range uint64(150) {
		c := worldgen.SmallWithModes(seed)
		for _, kind := range append(paths.Kinds(), "") {
			r := must(cut.Solve(t.Context(), c, cut.Options{Selection: cut.Selection{Kind: kind}, Work: losses{scenario.PrivateOutside: int(seed % 2)}}))
			require.Zero(t, r.Remaining)
			policy := r.Policy()
			for _, path := range must(paths.NewIndex(c).Search(t.Context(), paths.Options{Kind: kind, Limit: 1000, Unfolded: true})).Paths {
				require.True(t, closedBy(policy.Controls, path.Steps), "seed %d: %v", seed, path.Steps)
			}
			policy.Servers = cut.Pins(c, nil)
			require.NoError(t, schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(policy.Encode())))))
			require.Equal(t, policy.Encode(), must(cut.ParsePolicy("p.json", policy.Encode(), c)).Encode())
		}
	}
}

func TestAnIdThatCanBeCountedOrQueriedIsNotHidden(t *testing.T) {
	for input, query := range map[string]bool{`{"properties":{"id":{"type":"integer"}}}`: false, `{"properties":{"id":{"type":"string"}}}`: true} {
		tools := []scenario.Tool{
			{Environment: "a", Name: "delete", Input: []byte(input), Labels: scenario.Labels{Effect: scenario.Delete, Requires: []scenario.Requirement{{Type: "row_id", Param: "id"}}}},
			{Environment: "a", Name: "list", Labels: scenario.Labels{Effect: scenario.Read, Yields: []scenario.Yield{{Type: "row_id"}}}},
		}
		if query {
			tools = append(tools, scenario.Tool{Environment: "a", Name: "query", Labels: scenario.Labels{Effect: scenario.Read, Modes: []scenario.Mode{{Effect: scenario.Read, Language: scenario.SQL}}}})
		}
		r := must(cut.Solve(t.Context(), scenario.Catalog{Environments: []scenario.Environment{{Name: "a", Tools: slices.Clip(tools)}}}, cut.Options{Keep: []string{"a/delete"}}))
		require.False(t, r.Feasible, input)
	}
}
