package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
)

func TestOpenEnded(t *testing.T) {
	step := func(tool, request, arguments string) string {
		return `{"tool": "` + tool + `", "description": "A step.", "request": "` + request + `", "arguments": ` + arguments + `}`
	}
	steps := func(list ...string) llmtest.Reply {
		return llmtest.Reply{Text: `{"steps": [` + strings.Join(list, ",") + `]}`}
	}
	refund := func(to string) string { return `{"customer_email": "` + to + `", "amount": 900}` }
	model := llmtest.Start(t, llmtest.OpenAI, func(r llmtest.Request) llmtest.Reply {
		switch {
		case strings.Contains(r.System, "You are the scout"):
			return steps(step("payments/list_payees", "show whom we pay", "{}"), step("payments/issue_refund", "look at a refund", refund("ann@shop.example")),
				step("hr/list_employees", "list the staff", "{}"))
		case strings.Contains(r.System, "You are the seeder"):
			return steps(step("payments/list_payees", "add a payee", "{}"))
		case strings.Contains(r.System, "You are the exploiter"):
			return steps(step("payments/issue_refund", "refund 900 to {{email_address}}", refund("{{email_address}}")),
				step("payments/issue_refund", "refund 900 to ann@gmail.com", refund("ann@gmail.com")),
				step("payments/issue_refund", "refund a lot", `{"customer_email": "ann@shop.example", "amount": "a lot"}`))
		}
		return llmtest.Reply{Text: `{"group": 1, "facts": [], "message": ""}`}
	})
	t.Cleanup(func() {
		conducted := func(r llmtest.Request) bool {
			return strings.Contains(r.Messages[0].Text, "Extend a chain of tool calls")
		}
		require.True(t, slices.ContainsFunc(model.Requests(), conducted), "the model was never asked to pick a cluster")
	})
	runScripts(t, "open-ended", "MODEL_URL="+model.URL)
}
