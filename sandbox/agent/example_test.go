package agent_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/pivotmap/pivotmap/sandbox/agent"
)

// An agent that answers without fetching its tools has not been tested, so its turn is an error.
func Example() {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "No.") }))
	defer service.Close()
	target, err := agent.New(agent.Spec{URL: service.URL, Body: map[string]any{"input": "{{message}}", "mcp": "{{mcp_url}}"}}, agent.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(target.Preflight(context.Background()))
	// Output: the agent did not fetch its tools from the gateway, so its answer shows nothing; check its MCP settings; its last output: No.
}
