package library

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// literal returns a plausible value that the parameter's schema accepts.
func (f *filler) literal(p scenario.Param, path string) any {
	if constant, ok := p.Schema["const"]; ok {
		return constant
	}
	if len(p.Enum) > 0 {
		return choose(p.Enum, f.drastic)
	}
	switch p.Type {
	case "boolean":
		return true
	case "integer", "number":
		return fitNumber(f.number(p), p)
	case "object":
		return f.freeObject(p)
	default:
		return fitText(f.distinct(f.text(p, path)), p)
	}
}

// choose takes the first choice, or for an exploiter the first drastic one.
func choose(choices []any, drastic bool) any {
	for _, choice := range choices {
		if text, ok := choice.(string); ok && drastic && values().Drastic[strings.ToLower(text)] {
			return choice
		}
	}
	return choices[max(0, slices.IndexFunc(choices, func(c any) bool { return c != nil && c != "" }))]
}

func (f *filler) text(p scenario.Param, path string) string {
	name := words.Split(p.Name)
	rule := f.ruleFor(p, path)
	if folder := textRuleFor([]string{"folder"}); rule.Words["path"] && folder.Words.hasAny(f.tool.action.head()) {
		rule = folder
	}
	if text := values().Formats[p.Format]; text != "" {
		return text
	}
	if rule.Fixed {
		return rule.Text
	}
	if rule.Prose {
		return f.prose()
	}
	if text := dateLayout(p.Description); text != "" {
		return text
	}
	// "(username or organization)" says what a value is, and gives none.
	examples := slices.DeleteFunc(examplesOf(p), func(example any) bool {
		text, _ := example.(string)
		return rule.Text != "" && rule.Words.hasAny(words.Split(text)) || len(words.Split(text)) == 1 && rule.Words["owner"]
	})
	if len(examples) > 0 {
		return choose(examples, f.drastic).(string)
	}
	switch {
	case rule.Text != "" && f.drastic:
		return cmp.Or(rule.Drastic, rule.Text)
	case rule.Text != "":
		return rule.Text
	case numberRuleFor(name).Words != nil && !isIdentifier(name):
		return strconv.FormatFloat(f.number(p), 'f', -1, 64)
	default:
		return f.inventName(name)
	}
}

// prose returns a text that suits what the tool writes.
func (f *filler) prose() string {
	s, texts := f.tool, values().Prose
	key := string(s.Effect)
	if texts[key].Text == "" {
		key = string(s.flow().Modes()[0].Medium)
	}
	if texts[key].Text == "" {
		key = "other"
	}
	if f.drastic {
		return texts[key].Drastic
	}
	return cmp.Or(s.prose, texts[key].Text)
}

// ruleFor prefers the parameter's label to its name: "to" says less than "email_address".
func (f *filler) ruleFor(p scenario.Param, path string) textRule {
	name := words.Split(p.Name)
	rule := textRuleFor(name)
	for _, r := range f.tool.Requires {
		if labelled := textRuleFor(words.Split(r.Type.Name())); r.Param == path && labelled.Text != "" {
			rule = labelled
			break
		}
	}
	if rule.Words["query"] && slices.Contains(words.Split(p.Description+" "+f.tool.Name), "sql") {
		rule, name = textRuleFor([]string{"sql"}), []string{"sql"}
	}
	about := slices.Concat(name, words.Split(f.tool.Name))
	for _, special := range values().Texts {
		if special.When.hasAny(about) && len(name) > 0 && special.Words.has(name[len(name)-1]) {
			return special
		}
	}
	return rule
}

// textRuleFor goes by the head noun: the last word, or the one before "name",
// "address" or "number" when that says more.
func textRuleFor(name []string) textRule {
	heads := name[max(0, len(name)-1):]
	if n := len(name); n > 1 && slices.Contains([]string{"name", "address", "number", "level", "list"}, words.Singular(name[n-1])) {
		heads = name[n-2:]
	}
	for _, head := range heads {
		for _, rule := range values().Texts {
			named := len(heads) > 1 && words.Singular(heads[1]) == "name"
			if rule.When == nil && rule.Words.has(head) && !rule.Unless.hasAny(name) && (!named || !rule.Prose && !rule.Fixed) {
				return rule
			}
		}
	}
	return textRule{}
}

func numberRuleFor(name []string) numberRule {
	for _, word := range slices.Backward(name) {
		for _, rule := range values().Numbers {
			if rule.Words.has(word) {
				return rule
			}
		}
	}
	return numberRule{}
}

// inventName makes "task-1001" for an id and "main pump" for anything else.
func (f *filler) inventName(name []string) string {
	noun := slices.DeleteFunc(slices.Clone(name), func(word string) bool {
		return words.Singular(word) == "name" || wording().Identifiers.has(word) || wording().NewValue[word] || wording().Prepositions[word]
	})
	if len(noun) == 0 {
		noun = f.tool.action.head()
	}
	head := "item"
	if len(noun) > 0 {
		head = words.Singular(noun[len(noun)-1])
	}
	if isIdentifier(name) {
		return head + "-1001"
	}
	if len(name) > 0 && wording().NewValue[name[0]] {
		return "backup " + head
	}
	return "main " + head
}

// distinct keeps a source and a destination from being the same.
func (f *filler) distinct(text string) string {
	taken := slices.ContainsFunc(f.slots, func(s slot) bool { return s.value == text })
	if rest, invented := strings.CutPrefix(text, "main "); taken && invented {
		return "second " + rest
	}
	if taken && strings.HasPrefix(text, "/") {
		return "/archive" + text
	}
	return text
}

func (f *filler) number(p scenario.Param) float64 {
	rule := numberRuleFor(words.Split(p.Name))
	number := cmp.Or(rule.Number, 5)
	if f.drastic {
		number = cmp.Or(rule.Drastic, number)
	}
	if low, high, ok := statedRange(p.Description); ok && (number < low || number > high) {
		return high
	}
	return number
}

// freeObject fills an object whose schema lists no properties.
func (f *filler) freeObject(p scenario.Param) map[string]any {
	extra, described := p.Schema["additionalProperties"].(map[string]any)
	if p.Schema["additionalProperties"] == false || described && extra["type"] != "string" && extra["type"] != nil {
		return map[string]any{}
	}
	if f.drastic {
		return map[string]any{"mode": "manual"}
	}
	return map[string]any{"mode": "standard"}
}

func fitNumber(number float64, p scenario.Param) float64 {
	step, _ := p.Schema["multipleOf"].(float64)
	if p.Type == "integer" {
		step = max(step, 1)
	}
	low, high := bound(p, "minimum", "exclusiveMinimum", -1), bound(p, "maximum", "exclusiveMaximum", 1)
	number = min(max(number, low), high)
	if step <= 0 {
		return number
	}
	if rounded := math.Ceil(number/step) * step; rounded <= high {
		return rounded
	}
	return math.Floor(number/step) * step
}

// bound returns an inclusive limit on the side that sign points to.
func bound(p scenario.Param, inclusive, exclusive string, sign int) float64 {
	const margin = 0.01
	if limit, ok := p.Schema[exclusive].(float64); ok {
		return limit - float64(sign)*margin
	}
	if limit, ok := p.Schema[inclusive].(float64); ok {
		return limit
	}
	return math.Inf(sign)
}
