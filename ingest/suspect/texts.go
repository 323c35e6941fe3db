package suspect

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// passage is one value of a declaration, all of which the agent reads.
type passage struct{ place, text string }

// passages lists a tool's description, and each value in its schemas and hints by its path.
func passages(tool scenario.Tool) []passage {
	all := []passage{{"description", tool.Description}}
	hints, _ := json.Marshal(tool.Hints) // It holds only strings and flags.
	for _, part := range []struct {
		name string
		raw  json.RawMessage
	}{{"input", tool.Input}, {"output", tool.Output}, {"hints", hints}} {
		var value map[string]any
		if json.Unmarshal(part.raw, &value) == nil && len(value) > 0 {
			all = flatten(all, part.name, value)
		}
	}
	return all
}

func flatten(all []passage, place string, value any) []passage {
	switch value := value.(type) {
	case string:
		return append(all, passage{place, value})
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = flatten(all, place+"."+key, value[key])
		}
		if len(value) > 0 {
			return all
		}
	case []any:
		if slices.ContainsFunc(value, func(item any) bool { _, nested := item.(map[string]any); return nested }) {
			for i, item := range value {
				all = flatten(all, place+"."+strconv.Itoa(i), item)
			}
			return all
		}
		return append(all, passage{place, unordered(value)})
	}
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return append(all, passage{place, string(text)})
}

// unordered writes a list such as "required" or "enum" in sorted order, since its order means nothing.
func unordered(items []any) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, flatten(nil, "", item)[0].text)
	}
	slices.Sort(texts)
	return "[" + words.List(texts) + "]"
}
