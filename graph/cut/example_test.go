package cut_test

import (
	"context"
	"fmt"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/scenario"
)

func ExampleSolve() {
	grant := scenario.Tool{Environment: "doors", Name: "grant"}
	grant.Effect, grant.Requires = scenario.Grant, []scenario.Requirement{{Type: "employee_id"}}
	list := scenario.Tool{Environment: "hr", Name: "list"}
	list.Effect, list.Yields = scenario.Read, []scenario.Yield{{Type: "employee_id"}}
	catalog := scenario.Catalog{Environments: []scenario.Environment{
		{Name: "doors", Tools: []scenario.Tool{grant}}, {Name: "hr", Tools: []scenario.Tool{list}},
	}}

	result, _ := cut.Solve(context.Background(), catalog, cut.Options{Keep: []string{"doors", "hr"}})
	c := result.Controls[0]
	fmt.Println(c.Kind, c.Type, c.From, c.To, result.Optimal)
	// Output: isolate employee_id hr doors true
}
