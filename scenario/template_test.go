package scenario_test

import (
	"fmt"
	"testing"

	"github.com/pivotmap/pivotmap/scenario"
)

func ExampleTemplate_Render() {
	t := scenario.Template("close {{Help Desk/ticket_id}} for {{email_address}}, worth {{ 1+1 }}")
	fmt.Println(t.Types())
	fmt.Println(t.Render(scenario.Binding{"Help Desk/ticket_id": "{{email_address}}", "email_address": "a@example.com"}))
	// Output:
	// [Help Desk/ticket_id email_address]
	// close {{email_address}} for a@example.com, worth {{ 1+1 }}
}

func FuzzTemplate(f *testing.F) {
	f.Add("{{a}} {{b/c}} {{{d}}}", "{{a}} %s ${X} {# $1")
	f.Fuzz(func(t *testing.T, text, value string) {
		if got := scenario.Template(text).Render(nil); got != text {
			t.Errorf("nothing bound, yet %q became %q", text, got)
		}
		for _, name := range scenario.Template(text).Types() {
			if got := scenario.Template(name.Placeholder()).Render(scenario.Binding{name: value}); got != value {
				t.Errorf("%q arrived as %q", value, got)
			}
		}
	})
}
