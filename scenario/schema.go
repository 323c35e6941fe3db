package scenario

import (
	"encoding/json"
	"maps"
	"slices"
)

// Param is one property of an object schema.
type Param struct {
	Name        string
	Description string
	// Type is a JSON Schema type other than "null", or empty when none is stated.
	Type     string
	Format   string
	Enum     []any
	Required bool
	// Fields are the properties of an object, or of an array's items.
	Fields []Param
	// Needs lists, for a parameter that picks a branch of a union, the parameters beside it that each choice requires.
	Needs map[string][]string
	// Schema is the whole decoded schema, for keywords not broken out above.
	Schema map[string]any
}

// Params returns the tool's parameters, sorted by name. Those of a union of actions are listed together.
func (t Tool) Params() []Param { return fieldsOf(withActionsMerged(decode(t.Input))) }

// Results returns the declared fields of the tool's result, sorted by name.
func (t Tool) Results() []Param { return fieldsOf(decode(t.Output)) }

// maxParamDepth bounds how deep [Nested] looks.
const maxParamDepth = 8

// Nested returns the parameters and all that lie inside them, each before its
// fields. A name has dots between its parts, and is required when every part is.
func Nested(params []Param) []Param { return appendNested(nil, params, Param{Required: true}, 1) }

func appendNested(all, fields []Param, parent Param, depth int) []Param {
	for _, p := range fields {
		if depth > 1 {
			p.Name = parent.Name + "." + p.Name
		}
		p.Required = p.Required && parent.Required
		if all = append(all, p); depth < maxParamDepth {
			all = appendNested(all, p.Fields, p, depth+1)
		}
	}
	return all
}

func decode(raw json.RawMessage) (schema map[string]any) {
	if json.Unmarshal(raw, &schema) != nil {
		return nil
	}
	return schema
}

func fieldsOf(schema map[string]any) []Param {
	if items, ok := schema["items"].(map[string]any); ok {
		return fieldsOf(mainBranch(items))
	}
	properties, _ := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	var fields []Param
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		outer, _ := properties[name].(map[string]any)
		inner := mainBranch(outer)
		field := Param{Name: name, Type: typeOf(inner), Fields: fieldsOf(inner), Schema: inner}
		field.Required = slices.Contains(required, any(name))
		field.Description, _ = inner["description"].(string)
		field.Format, _ = inner["format"].(string)
		field.Enum, _ = inner["enum"].([]any)
		field.Needs, _ = inner[needsKeyword].(map[string][]string)
		fields = append(fields, field)
	}
	return fields
}

// mainBranch reads a union as its first branch that is not null, which is how
// most generators write an optional value. A union of constants is an enum.
func mainBranch(schema map[string]any) map[string]any {
	if branches, rest := union(schema); constantsOf(branches) != nil {
		return withChoices(rest, branches[0], constantsOf(branches))
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		branches, _ := schema[keyword].([]any)
		for _, branch := range branches {
			if inner, ok := branch.(map[string]any); ok && inner["type"] != "null" {
				main := maps.Clone(mainBranch(inner))
				maps.Copy(main, schema)
				delete(main, keyword)
				return main
			}
		}
	}
	return schema
}

func typeOf(schema map[string]any) string {
	if name, ok := schema["type"].(string); ok {
		return name
	}
	names, _ := schema["type"].([]any)
	for _, name := range names {
		if s, ok := name.(string); ok && s != "null" {
			return s
		}
	}
	return ""
}
