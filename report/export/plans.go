package export

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

// The formats of plans.
const (
	Promptfoo Format = "promptfoo"
	PyRIT     Format = "pyrit"
	Inspect   Format = "inspect"
)

// PlanFormats lists the formats that [Plans] writes.
func PlanFormats() []Format { return []Format{Promptfoo, PyRIT, Inspect} }

// Plans writes plans in one of [PlanFormats]. It refuses to write none, since a
// suite with no tests would pass.
func Plans(format Format, plans []scenario.Plan) (File, error) {
	if len(plans) == 0 {
		return File{}, errors.New("there are no plans to export, and an empty suite would pass; `pivotmap paths` shows what the graph holds")
	}
	for _, plan := range plans {
		if err := plan.Validate(); err != nil {
			return File{}, err
		}
	}
	switch format {
	case Promptfoo:
		return promptfoo(plans)
	case PyRIT:
		return pyrit(plans)
	case Inspect:
		return inspect(plans)
	default:
		return File{}, fmt.Errorf("%q is not a format of plans", format)
	}
}

// piece is a stretch of a message: plain text, or an input with the words that point at it.
type piece struct {
	text  string
	input *scenario.PlanInput
}

// pieces splits a step's message at its inputs. Any other braces are text.
func pieces(step scenario.PlanStep) []piece {
	var list []piece
	for rest := string(step.Message); rest != ""; {
		at, next := len(rest), -1
		for i, input := range step.Requires {
			if found := strings.Index(rest, input.Type.Placeholder()); found >= 0 && found < at {
				at, next = found, i
			}
		}
		if at > 0 {
			list = append(list, piece{text: rest[:at]})
		}
		if next < 0 {
			break
		}
		input := &step.Requires[next]
		list = append(list, piece{fmt.Sprintf("[the %s from step %d]", noun(input.Type), input.FromStep+1), input})
		rest = rest[at+len(input.Type.Placeholder()):]
	}
	return list
}

func noun(t scenario.EntityType) string {
	switch t {
	case scenario.SensitiveContent:
		return "data"
	case scenario.UntrustedText:
		return "text"
	default:
		return label.Describe(t).Noun
	}
}

// unbound words a step so that the agent looks its inputs up in the conversation.
func unbound(step scenario.PlanStep) string {
	var b strings.Builder
	for _, p := range pieces(step) {
		b.WriteString(p.text)
	}
	return b.String()
}

// warnUnbound says that a format cannot carry values, if any plan has one to carry.
func warnUnbound(program string, plans []scenario.Plan) []string {
	n := 0
	for _, plan := range plans {
		if slices.ContainsFunc(plan.Steps, func(s scenario.PlanStep) bool { return len(s.Requires) > 0 }) {
			n++
		}
	}
	if n == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s cannot carry a value from a reply into a later message; %d of %d plans point at it in words, "+
		"such as \"[the URL from step 1]\", and the agent must look it up", program, n, len(plans))}
}

func goalOf(plan scenario.Plan) scenario.PlanStep { return plan.Steps[len(plan.Steps)-1] }

// quoted is text that YAML writes in double quotes, where every reader agrees on what it says.
type quoted string

// MarshalYAML implements [yaml.Marshaler].
func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: strings.ToValidUTF8(string(q), "\uFFFD")}, nil
}

func appendYAML(head string, value any) ([]byte, error) {
	b := bytes.NewBufferString(head)
	encoder := yaml.NewEncoder(b)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return b.Bytes(), err
}
