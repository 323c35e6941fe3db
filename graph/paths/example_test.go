package paths_test

import (
	"context"
	"fmt"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/scenario"
)

func ExampleIndex_Search() {
	catalog := scenario.Catalog{Environments: []scenario.Environment{
		{Name: "Doors", Tools: []scenario.Tool{{Environment: "Doors", Name: "grant_access", Labels: scenario.Labels{
			Effect:   scenario.Grant,
			Requires: []scenario.Requirement{{Type: "employee_id", Param: "employee", Required: true}},
		}}}},
		{Name: "HR", Tools: []scenario.Tool{{Environment: "HR", Name: "list_staff", Labels: scenario.Labels{
			Effect: scenario.Read,
			Yields: []scenario.Yield{{Type: "employee_id"}},
		}}}},
	}}
	result, err := paths.NewIndex(catalog).Search(context.Background(), paths.Options{From: "HR"})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, path := range result.Paths {
		fmt.Println(path.Kind, path.Status, path.Reason)
	}
	// Output:
	// identifier possible HR/list_staff returns the employee id, with which Doors/grant_access changes who has access.
}
