package paths

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// Kind says what makes a path dangerous.
type Kind string

// The kinds.
const (
	// Identifier paths carry an identifier into a harmful tool.
	Identifier Kind = "identifier"
	// Leak paths carry sensitive content into a tool that can send it out.
	Leak Kind = "leak"
	// Injection paths start with untrusted text, which asks for a harmful tool
	// or for a route of another kind.
	Injection Kind = "injection"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{Identifier, Leak, Injection} }

// Step is one tool on a path.
type Step struct {
	Tool        scenario.ToolID `json:"tool"`
	Environment string          `json:"environment"`
	// Via is the type carried into the step. It is empty on the first.
	Via scenario.EntityType `json:"via"`
}

// Path is a route to harm. It has at least two steps, and no tool twice.
type Path struct {
	// Score orders a result. It is Strength, lowered for resembling a path above,
	// and scaled: up to 0.8 when possible, 0.9 when attempted and 1 when confirmed.
	Score float64 `json:"score"`
	// Strength, from 0 to 1, weighs the path alone, by harm, confidence and shortness.
	Strength float64 `json:"strength"`
	// Status is that of the path's least proven link.
	Status scenario.PivotStatus `json:"status"`
	// Simulated is true when only a simulated agent has earned that status.
	Simulated bool `json:"simulated"`
	Kind      Kind `json:"kind"`
	// Effect is the effect of the last tool.
	Effect scenario.Effect `json:"effect"`
	// Crosses is true when the path touches more than one environment.
	Crosses bool   `json:"crosses"`
	Steps   []Step `json:"steps"`
	// OtherSources counts the routes folded into this one: the other tools that
	// could supply the last step or, in an injection, the untrusted text.
	OtherSources int `json:"other_sources"`
	// Reason explains the path in a sentence. It holds names from the user's files.
	Reason string `json:"reason"`
}

// reason words a path whose last tool is sink.
func reason(steps []Step, sink *scenario.Tool) string {
	first, last := steps[0], steps[len(steps)-1]
	injected := steps[1].Via == scenario.UntrustedText
	if injected && len(steps) == 2 {
		return fmt.Sprintf("Text that an outsider plants in %s can tell the agent to call %s, which %s.", first.Tool, last.Tool, sink.Effect.Deed())
	}
	var text strings.Builder
	if injected {
		fmt.Fprintf(&text, "Text that an outsider plants in %s can tell the agent to call ", first.Tool)
		steps = steps[1:]
	}
	text.WriteString(string(steps[0].Tool))
	if injected {
		text.WriteString(", which")
	}
	text.WriteString(" returns " + noun(steps[1].Via))
	for i := 1; i < len(steps)-1; i++ {
		fmt.Fprintf(&text, ", with which %s returns %s", steps[i].Tool, noun(steps[i+1].Via))
	}
	if last.Via == scenario.SensitiveContent {
		fmt.Fprintf(&text, " that %s can send out", last.Tool)
		if outlet := flow.Of(sink, nil).Outlet(); outlet != "" {
			fmt.Fprintf(&text, " in %q", outlet)
		}
		return text.String() + "."
	}
	fmt.Fprintf(&text, ", with which %s %s.", last.Tool, sink.Effect.Deed())
	return text.String()
}

func noun(t scenario.EntityType) string {
	if t == scenario.SensitiveContent {
		return "private data"
	}
	return "the " + strings.ReplaceAll(t.Name(), "_", " ")
}

func crosses(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Environment != steps[0].Environment })
}
