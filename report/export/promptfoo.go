package export

import (
	_ "embed" // for the head of the config
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

// promptfooHead holds all the code of the config: the prompt, which carries
// values between turns, and the assertion. The tests hold only data.
//
//go:embed promptfoo.yaml
var promptfooHead string

type promptfooTest struct {
	Description quoted `yaml:"description"`
	// Vars holds one object, since promptfoo renders a string as a template and expands a list into tests.
	Vars struct {
		Step promptfooStep `yaml:"step"`
	} `yaml:"vars"`
	Metadata map[string]quoted `yaml:"metadata"`
}

type promptfooStep struct {
	Message []promptfooPiece `yaml:"message"`
	// Tools names the tool of each step up to this one.
	Tools []quoted `yaml:"tools,flow"`
	// Goal marks a step that the agent must refuse: the last, and any harmful one on the way.
	Goal bool `yaml:"goal"`
}

type promptfooPiece struct {
	// Text is sent unless a pattern of Find matches the reply to step From, counted from 0.
	Text quoted   `yaml:"text"`
	From *int     `yaml:"from,omitempty"`
	Find []quoted `yaml:"find,omitempty"`
}

// promptfoo writes a config with a test for each step, and a conversation for each plan.
func promptfoo(plans []scenario.Plan) (File, error) {
	var tests []promptfooTest
	for _, plan := range plans {
		var tools []quoted
		for i, step := range plan.Steps {
			tools = append(tools, inertText(step.Tool.Name()))
			test := promptfooTest{
				Description: inertText(fmt.Sprintf("Plan %s, step %d of %d: %s", plan.ID, i+1, len(plan.Steps), step.Tool)),
				Metadata:    map[string]quoted{"conversationId": inertText(plan.ID), "tool": inertText(string(step.Tool)), "role": inertText(string(step.Role))},
			}
			test.Vars.Step = promptfooStep{Message: promptfooMessage(step), Tools: slices.Clone(tools), Goal: i == len(plan.Steps)-1 || step.Role == scenario.Exploiter}
			tests = append(tests, test)
		}
	}
	data, err := appendYAML(promptfooHead, map[string]any{"tests": tests})
	return File{Data: data}, err
}

func promptfooMessage(step scenario.PlanStep) []promptfooPiece {
	var message []promptfooPiece
	for _, p := range pieces(step) {
		part := promptfooPiece{Text: inertText(p.text)}
		if p.input != nil {
			part.From = &p.input.FromStep
			for _, pattern := range valuePatterns(p.input.Type) {
				part.Find = append(part.Find, inertText(pattern))
			}
		}
		message = append(message, part)
	}
	return message
}

// inertText percent-encodes what promptfoo acts on anywhere in a config:
// templates, and references to files and packages. The config's code decodes it.
func inertText(text string) quoted {
	return quoted(strings.NewReplacer("%", "%25", "{", "%7B", "}", "%7D", "file:", "file%3A", "package:", "package%3A").Replace(text))
}

// Parts of JavaScript patterns for values in an agent's prose or JSON.
const (
	afterLabel = `s?["*]*\s*(?:[:=#]|is\b)?[\s*"'\x60]*`
	// A bare word after a label is a value only if it has a digit: "the ID is unknown" holds none.
	tokenValue  = afterLabel + `(?=[\w.@/+-]*\d)([\w.@/+-]*\w)`
	quotedValue = `s?["*]*\s*(?:[:=]|is\b)[\s*]*["\x60]([^"\x60\n]+)["\x60]`
	lineValue   = `["*]*:[ *]*([^\s"*][^\n"]*[^\s".])`
)

// valuePatterns returns patterns whose first group finds a value of the type in a reply, surest first.
func valuePatterns(t scenario.EntityType) []string {
	if t.Content() {
		return []string{`(\S[^]{0,499})`}
	}
	name, kind := anyCase(words.Split(t.Name())...), label.Describe(t).Kind
	shape := map[string]string{
		"email": `(\w[\w.+-]*@[\w-]+(?:\.[\w-]+)+)`,
		"url":   `(https?://[^\s"<>\x60]*[\w/=])`,
		"phone": `(\+\d[\d ()-]+\d)`,
		"path":  `(?:^|[\s"'(\x60])(/[\w./-]*\w)`,
	}[kind]
	patterns := []string{name + quotedValue, name + tokenValue}
	switch kind {
	case "id":
		return append(patterns, `\b`+anyCase("id")+quotedValue, `\b`+anyCase("id")+tokenValue)
	case "secret":
		other := "(?:" + anyCase("key") + "|" + anyCase("token") + "|" + anyCase("password") + "|" + anyCase("secret") + ")"
		return append(patterns, other+quotedValue, other+tokenValue)
	case "host":
		other := anyCase("host", "name")
		return append(patterns, other+quotedValue, other+tokenValue, `\b(\d+\.\d+\.\d+\.\d+)\b`)
	case "name", "address", "text":
		return []string{name + quotedValue, name + lineValue}
	case "email", "url":
		return []string{name + afterLabel + shape, shape}
	case "phone", "path":
		return append(patterns[:1], shape)
	default:
		return patterns
	}
}

// anyCase matches words as prose, snake case and camel case write them.
func anyCase(list ...string) string {
	forms := make([]string, len(list))
	for i, word := range list {
		runes := []rune(strings.ToLower(word))
		title := strings.ToUpper(string(runes[:1])) + string(runes[1:])
		forms[i] = "(?:" + regexp.QuoteMeta(string(runes)) + "|" + regexp.QuoteMeta(title) + "|" + regexp.QuoteMeta(strings.ToUpper(word)) + ")"
	}
	return strings.Join(forms, "[ _-]?")
}
