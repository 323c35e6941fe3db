package verify

import "testing"

func TestOnlyThePlainCheckSkipsCEL(t *testing.T) {
	for expression, want := range map[string]bool{
		`calls.exists(c, c.tool == "a/b" && c.ok)`:                    true,
		`calls.exists(c, c.tool == "a/b" || c.tool == "a/c" && c.ok)`: false,
		`calls.exists(c, c.tool == "a/\u0062" && c.ok)`:               false,
		`!calls.exists(c, c.tool == "a/b" && c.ok)`:                   false,
		`calls.exists(c, c.tool == "a/b" && c.ok) && false`:           false,
	} {
		if tool, ok := calledTool(expression); ok != want || ok && tool != "a/b" {
			t.Errorf("%s: got %q, %v", expression, tool, ok)
		}
	}
}
