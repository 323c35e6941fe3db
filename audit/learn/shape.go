package learn

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
)

// Bounds on a shape.
const (
	maxDepth  = 6
	maxFields = 100
)

// observedKeyword marks an output schema that came from traces and not from the tool's makers.
const observedKeyword = "x-observed"

// Shape counts what stood at one place of a tool's results. It holds the names of fields, and no value.
type Shape struct {
	// Types counts the values by their JSON Schema type.
	Types  map[string]int    `json:"types"`
	Fields map[string]*Shape `json:"fields,omitempty"`
	// Items is the shape of a list's items, and Entries that of the values of an object whose keys are data.
	Items   *Shape `json:"items,omitempty"`
	Entries *Shape `json:"entries,omitempty"`
}

var fieldName = regexp.MustCompile(`^[@$_]?[A-Za-z][A-Za-z_-]{0,38}\d{0,2}$`)

// looksRandom finds what tokens have and names of fields lack: a long run of one case, or capitals that come too often to start words.
var looksRandom = regexp.MustCompile(`[a-z]{21}|[A-Z]{21}|(?:[A-Z]+[a-z]{1,2}){4}[A-Z]`)

// shapeOf describes one value. IsData reports whether a key is known to be a value.
func shapeOf(value any, isData func(key string) bool, depth int) *Shape {
	s, kind := &Shape{}, "string"
	switch v := value.(type) {
	case nil:
		kind = "null"
	case bool:
		kind = "boolean"
	case int64:
		kind = "integer"
	case float64, json.Number:
		kind = "number"
	case []any:
		kind = "array"
		for _, item := range v {
			if depth < maxDepth {
				s.Items = s.Items.with(shapeOf(item, isData, depth+1))
			}
		}
	case map[string]any:
		if kind = "object"; depth < maxDepth {
			s.describe(v, isData, depth)
		}
	}
	s.Types = map[string]int{kind: 1}
	return s
}

func (s *Shape) describe(object map[string]any, isData func(string) bool, depth int) {
	fields := make(map[string]*Shape, len(object))
	for key, value := range object {
		fields[key] = shapeOf(value, isData, depth+1)
	}
	if !keyedByData(fields, isData) {
		s.Fields = fields
		return
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		s.Entries = s.Entries.with(fields[key])
	}
}

// keyedByData reports whether an object's keys may be names, addresses or ids. In doubt it says so, since a key that is kept is stored.
func keyedByData(fields map[string]*Shape, isData func(string) bool) bool {
	var first *Shape
	alike, joined, capitals := true, false, 0
	for key, shape := range fields {
		if !fieldName.MatchString(key) || isData(key) || looksRandom.MatchString(key) {
			return true
		}
		if first == nil {
			first = shape
		}
		alike = alike && shape.kind() == first.kind() && slices.Equal(slices.Sorted(maps.Keys(shape.Fields)), slices.Sorted(maps.Keys(first.Fields)))
		if unicode.IsUpper(rune(key[0])) {
			capitals++
		}
		joined = joined || slices.Contains([]string{"id", "name"}, key) || strings.Contains(key, "_")
	}
	if first == nil {
		return false
	}
	// Records mix types, or hold texts. A table has like values under each key.
	table := len(fields) > 1 && first.kind() != "string" && !joined && (first.kind() != "array" || sameItems(fields))
	// A record's fields are all written one way, so a capital among them marks a name.
	proper := capitals == len(fields)
	return len(fields) > maxFields || capitals > 0 && !proper || alike && (proper || table)
}

func sameItems(fields map[string]*Shape) bool {
	seen := map[string]bool{}
	for _, shape := range fields {
		if shape.Items == nil {
			return false
		}
		seen[jsonvalue.Encode(shape.Items.schema())] = true
	}
	return len(seen) == 1
}

// with adds another shape's counts, and returns the sum. Either may be nil, and the other is not changed.
func (s *Shape) with(other *Shape) *Shape {
	if other == nil {
		return s
	}
	if s == nil {
		s = &Shape{}
	}
	s.Types = sum(s.Types, other.Types)
	for _, name := range slices.Sorted(maps.Keys(other.Fields)) {
		if s.Fields == nil {
			s.Fields = map[string]*Shape{}
		}
		if len(s.Fields) < maxFields || s.Fields[name] != nil {
			s.Fields[name] = s.Fields[name].with(other.Fields[name])
		}
	}
	s.Items, s.Entries = s.Items.with(other.Items), s.Entries.with(other.Entries)
	// Where some keys were data, the others may have been too.
	if s.Entries != nil {
		for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
			s.Entries = s.Entries.with(s.Fields[name])
		}
		s.Fields = nil
	}
	return s
}

// kind returns the commonest type other than null.
func (s *Shape) kind() string {
	best := "string"
	for _, kind := range slices.Sorted(maps.Keys(s.Types)) {
		if kind != "null" && s.Types[kind] > s.Types[best] {
			best = kind
		}
	}
	if best == "integer" && s.Types["number"] > 0 {
		return "number"
	}
	return best
}

func (s *Shape) schema() map[string]any {
	schema := map[string]any{"type": s.kind()}
	switch {
	case s.kind() == "array" && s.Items != nil:
		schema["items"] = s.Items.schema()
	case s.kind() == "object" && s.Entries != nil:
		schema["additionalProperties"] = s.Entries.schema()
	case s.kind() == "object":
		properties := map[string]any{}
		for name, field := range s.Fields {
			if field != nil {
				properties[name] = field.schema()
			}
		}
		schema["properties"] = properties
	}
	return schema
}

// output returns the shape as a tool's output schema, or nil unless most results were records or lists of them.
func (s *Shape) output() json.RawMessage {
	record := s
	if s != nil && s.kind() == "array" {
		record = s.Items
	}
	if record == nil || record.kind() != "object" || len(record.Fields) == 0 {
		return nil
	}
	schema := s.schema()
	schema[observedKeyword] = true
	return json.RawMessage(jsonvalue.Encode(schema))
}

// Declared returns an output schema unless it was observed.
func Declared(output json.RawMessage) json.RawMessage {
	if gjson.GetBytes(output, observedKeyword).Bool() {
		return nil
	}
	return output
}
