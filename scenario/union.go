package scenario

import (
	"maps"
	"slices"
)

// needsKeyword holds [Param.Needs] in a merged schema.
const needsKeyword = "x-needs"

// withActionsMerged rewrites a union of objects that a constant property tells apart as one object,
// in which that property is an enum. The union is a tool's whole input, or its only parameter.
func withActionsMerged(input map[string]any) map[string]any {
	merge := func(schema map[string]any) map[string]any {
		if branches, rest := union(schema); branches != nil && discriminator(branches) != "" {
			return withBranches(rest, branches, discriminator(branches))
		}
		return schema
	}
	input = merge(input)
	if properties := propertiesOf(input); len(properties) == 1 {
		for name, only := range properties {
			if schema, ok := only.(map[string]any); ok {
				properties[name] = merge(schema)
			}
		}
	}
	return input
}

// union returns a schema's branches, if it has several that are not null, and the schema without them.
func union(schema map[string]any) (branches []map[string]any, rest map[string]any) {
	for _, keyword := range [...]string{"oneOf", "anyOf"} {
		listed, _ := schema[keyword].([]any)
		for _, branch := range listed {
			if inner, ok := branch.(map[string]any); ok && inner["type"] != "null" {
				branches = append(branches, inner)
			}
		}
		if len(branches) > 1 {
			rest = maps.Clone(schema)
			delete(rest, keyword)
			return branches, rest
		}
		branches = nil
	}
	return nil, nil
}

// constantsOf returns the values that the schemas allow, or nil unless each lists its own.
func constantsOf(schemas []map[string]any) []any {
	var all []any
	for _, schema := range schemas {
		listed, _ := schema["enum"].([]any)
		if constant, ok := schema["const"]; ok {
			listed = []any{constant}
		}
		if len(listed) == 0 {
			return nil
		}
		all = append(all, listed...)
	}
	return all
}

func withChoices(schema, first map[string]any, choices []any) map[string]any {
	whole := maps.Clone(first)
	maps.Copy(whole, schema)
	delete(whole, "const")
	whole["enum"] = choices
	return whole
}

func propertiesOf(schema map[string]any) map[string]any {
	properties, _ := schema["properties"].(map[string]any)
	return properties
}

func propertyIn(branches []map[string]any, name string) []map[string]any {
	schemas := make([]map[string]any, len(branches))
	for i, branch := range branches {
		schemas[i], _ = propertiesOf(branch)[name].(map[string]any)
	}
	return schemas
}

// discriminator names the property that has its own texts in each branch, or is "".
func discriminator(branches []map[string]any) string {
	for _, name := range slices.Sorted(maps.Keys(propertiesOf(branches[0]))) {
		choices, distinct := constantsOf(propertyIn(branches, name)), map[string]bool{}
		for _, choice := range choices {
			if text, ok := choice.(string); ok {
				distinct[text] = true
			}
		}
		if len(choices) > 0 && len(distinct) == len(choices) {
			return name
		}
	}
	return ""
}

func withBranches(whole map[string]any, branches []map[string]any, tag string) map[string]any {
	properties, needs, requiredIn := map[string]any{}, map[string][]string{}, map[string]int{}
	tags := propertyIn(branches, tag)
	for i, branch := range slices.Backward(branches) {
		maps.Copy(properties, propertiesOf(branch))
		listed, _ := branch["required"].([]any)
		var names []string
		for _, name := range listed {
			if text, ok := name.(string); ok {
				names = append(names, text)
				requiredIn[text]++
			}
		}
		for _, choice := range constantsOf(tags[i : i+1]) {
			text, _ := choice.(string)
			needs[text] = names
		}
	}
	maps.Copy(properties, propertiesOf(whole))
	properties[tag] = withChoices(map[string]any{needsKeyword: needs}, tags[0], constantsOf(tags))
	required, _ := whole["required"].([]any)
	required = slices.Clip(required)
	for _, name := range slices.Sorted(maps.Keys(requiredIn)) {
		if requiredIn[name] >= len(branches) {
			required = append(required, name)
		}
	}
	whole["type"], whole["properties"], whole["required"] = "object", properties, required
	return whole
}
