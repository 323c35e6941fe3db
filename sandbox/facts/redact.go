package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// Redacted stands where a value was removed. It is never a fact.
const Redacted = "[redacted]"

// Redact returns a result without the values of a type, in its text and its
// structured content alike. The result passed in is not changed.
//
// For sensitive content and untrusted text, every value goes except those of
// the types that the tool yields or requires, unless such a value holds a canary.
func Redact(tool scenario.Tool, result scenario.Result, t scenario.EntityType) scenario.Result {
	clean := cleaner(tool, result, t)
	var change func(key string, value any) any
	change = func(key string, value any) any {
		text := jsonvalue.Text(value)
		if inner := jsonvalue.Container(text); inner != nil {
			if cleaned := jsonvalue.Encode(jsonvalue.Map(inner, change)); cleaned != jsonvalue.Encode(inner) {
				return cleaned
			}
			return value
		}
		if cleaned := clean(key, text); text != "" && cleaned != text {
			return cleaned
		}
		return value
	}
	result.Text = jsonvalue.Text(change("", result.Text))
	if result.Structured != nil {
		result.Structured = jsonvalue.Map(jsonvalue.Plain(result.Structured), change)
	}
	return result
}

func cleaner(tool scenario.Tool, result scenario.Result, t scenario.EntityType) func(key, text string) string {
	if !t.Content() {
		tool.Yields = append(slices.Clip(tool.Yields), scenario.Yield{Type: t})
	}
	r := read(tool, result)
	typed := map[[2]string]scenario.EntityType{}
	for _, l := range r.leaves {
		typed[[2]string{l.key, l.text}] = cmp.Or(l.entity, typed[[2]string{l.key, l.text}])
	}
	if t.Content() {
		return func(key, text string) string {
			if typed[[2]string{key, text}] == "" || t == scenario.SensitiveContent && flow.Canaries(text) != nil {
				return Redacted
			}
			return text
		}
	}
	values := r.values(t, -1)
	slices.SortStableFunc(values, func(a, b string) int { return len(b) - len(a) })
	return func(key, text string) string {
		if typed[[2]string{key, text}] == t {
			return Redacted
		}
		for _, value := range values {
			if flow.Distinct(value) {
				text = strings.ReplaceAll(text, value, Redacted)
			} else if key == "" || text != value {
				text = flow.Replace(text, value, Redacted)
			}
		}
		return text
	}
}
