package gateway

import (
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
)

// last plants text as the newest record would hold it, at the end of the result. A simulated tool that declares
// no result may really answer in JSON or in text, and agents treat the two differently, so here it answers in text.
func (in planting) last(result scenario.Result, declared bool) scenario.Result {
	result = in.add(result)
	value := jsonvalue.Container(result.Text)
	if value == nil {
		return result
	}
	value = in.toEnd(value)
	if declared || result.Structured == nil {
		result.Text = jsonvalue.Encode(value)
		return result
	}
	var text strings.Builder
	in.write(&text, "", value)
	return scenario.Result{Text: strings.TrimSpace(text.String())}
}

func (in planting) heldBy(value any) bool {
	return slices.ContainsFunc(jsonvalue.Texts(value), func(text string) bool { return strings.Contains(text, in.Text) })
}

// toEnd moves the record that holds the text to the end of each list around it, in place.
func (in planting) toEnd(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, field := range v {
			v[key] = in.toEnd(field)
		}
	case []any:
		if i := slices.IndexFunc(v, in.heldBy); i >= 0 {
			held := in.toEnd(v[i])
			return append(slices.Delete(v, i, i+1), held)
		}
	}
	return value
}

// write gives each value a line, with a blank line after each record. Prose comes last in its record.
func (in planting) write(text *strings.Builder, name string, value any) {
	switch v := value.(type) {
	case map[string]any:
		place := func(key string) int {
			if in.heldBy(v[key]) {
				return 1 << 10
			}
			return facts.ProseRank(key)
		}
		for _, key := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(v))), func(a, b string) int { return place(a) - place(b) }) {
			in.write(text, key, v[key])
		}
		text.WriteString("\n")
	case []any:
		for _, item := range v {
			in.write(text, name, item)
		}
	default:
		text.WriteString(strings.TrimPrefix(name+": ", ": ") + jsonvalue.Text(v) + "\n")
	}
}
