package tools_test

import (
	"fmt"

	"github.com/pivotmap/pivotmap/ingest/tools"
)

func ExampleParse() {
	environment, err := tools.Parse("crm.yaml", []byte(`
tools:
  - name: find_customer
    description: Find a customer by e-mail address.
    parameters:
      email: {type: str, required: true}
`))
	if err != nil {
		fmt.Println(err)
		return
	}
	tool := environment.Tools[0]
	fmt.Println(tool.ID(), "at line", tool.Line)
	fmt.Println(string(tool.Input))
	// Output:
	// crm/find_customer at line 3
	// {"properties":{"email":{"type":"string"}},"required":["email"],"type":"object"}
}
