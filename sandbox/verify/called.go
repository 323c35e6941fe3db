package verify

import (
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// calledTool recognises the check of a generated atom: that one tool was called
// with success. Each tool has its own, and compiling one costs more than a turn.
// An id with an escape in it is left to CEL.
func calledTool(expression string) (scenario.ToolID, bool) {
	rest, starts := strings.CutPrefix(expression, `calls.exists(c, c.tool == "`)
	id, ends := strings.CutSuffix(rest, `" && c.ok)`)
	return scenario.ToolID(id), starts && ends && !strings.ContainsAny(id, "\"\\\n\r")
}
