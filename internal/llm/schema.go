package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// adaptSchema rewrites a tool's schema into the form that all providers take: one
// plain object at the top, in JSON Schema 2020-12. The result may accept more than
// the original, which the tool's own validation still enforces.
func adaptSchema(input json.RawMessage) (object, error) {
	var schema object
	if len(input) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(input))
		decoder.UseNumber()
		if decoder.Decode(&schema) != nil {
			return nil, errors.New("its parameter schema is not a JSON object")
		}
	}
	if schema == nil {
		schema = object{}
	}
	modernise(schema)
	properties := object{}
	required := gather(schema, schema, properties, map[string]bool{})
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const", "required"} {
		delete(schema, keyword)
	}
	schema["type"], schema["properties"] = "object", properties
	for _, name := range required {
		if properties[name] == nil {
			properties[name] = object{}
		}
	}
	if len(required) > 0 {
		slices.Sort(required)
		schema["required"] = slices.Compact(required)
	}
	return schema, nil
}

// gather collects the properties of a schema and of all that it combines or
// refers to. It returns the names that are required whichever alternative holds.
func gather(root, schema, properties object, followed map[string]bool) (required []string) {
	own, _ := schema["properties"].(object)
	for name, property := range own {
		if _, taken := properties[name]; !taken {
			properties[name] = property
		}
	}
	names, _ := schema["required"].([]any)
	for _, name := range names {
		if name, ok := name.(string); ok {
			required = append(required, name)
		}
	}
	if ref, ok := schema["$ref"].(string); ok && !followed[ref] {
		followed[ref] = true
		required = append(required, gather(root, resolve(root, ref), properties, followed)...)
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for _, part := range subschemas(schema[keyword]) {
			if needs := gather(root, part, properties, followed); keyword == "allOf" {
				required = append(required, needs...)
			}
		}
	}
	return required
}

// resolve follows a reference inside the schema, and gives nil for any other.
func resolve(root object, ref string) object {
	path, local := strings.CutPrefix(ref, "#/")
	if !local {
		return nil
	}
	for step := range strings.SplitSeq(path, "/") {
		root, _ = root[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)].(object)
	}
	return root
}

// subschemas returns the schemas in a keyword's value, which is one schema or a list.
func subschemas(value any) (schemas []object) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if schema, ok := item.(object); ok {
			schemas = append(schemas, schema)
		}
	}
	return schemas
}

// eachSchema visits a schema and then every schema in it.
func eachSchema(schema object, visit func(object)) {
	visit(schema)
	var inner []object
	for _, keyword := range []string{"items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"} {
		inner = append(inner, subschemas(schema[keyword])...)
	}
	for _, keyword := range []string{"properties", "patternProperties", "$defs", "definitions"} {
		named, _ := schema[keyword].(object)
		for _, value := range named {
			inner = append(inner, subschemas(value)...)
		}
	}
	for _, s := range inner {
		eachSchema(s, visit)
	}
}

// modernise replaces the forms of older drafts, and others that providers answer with 400.
func modernise(root object) {
	eachSchema(root, func(schema object) {
		delete(schema, "$schema")
		if _, isList := schema["required"].([]any); !isList {
			delete(schema, "required")
		}
		if tuple, ok := schema["items"].([]any); ok {
			schema["prefixItems"], schema["items"] = tuple, object{}
		}
		types, _ := schema["type"].([]any)
		if (schema["type"] == "array" || slices.Contains(types, "array")) && schema["items"] == nil {
			schema["items"] = object{}
		}
		for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
			if on, old := schema[exclusive].(bool); old {
				delete(schema, exclusive)
				if on && schema[bound] != nil {
					schema[exclusive] = schema[bound]
					delete(schema, bound)
				}
			}
		}
	})
}

// renameParameters gives the parameters of an adapted schema names that a provider
// takes. It returns the real names by the new ones.
func renameParameters(schema object, marks string) map[string]string {
	properties, _ := schema["properties"].(object)
	required, _ := schema["required"].([]string)
	renamed := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		stem := safeName(name, marks)
		if stem == name {
			continue
		}
		shown := stem
		for n := 2; properties[shown] != nil; n++ {
			suffix := "_" + strconv.Itoa(n)
			shown = stem[:min(len(stem), maxName-len(suffix))] + suffix
		}
		properties[shown], renamed[shown] = properties[name], name
		delete(properties, name)
		if i := slices.Index(required, name); i >= 0 {
			required[i] = shown
		}
	}
	return renamed
}

// safeName keeps letters, digits, underscores and marks, behind a letter or an underscore.
func safeName(name, marks string) string {
	letter := func(c rune) bool { return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
	name = strings.Map(func(c rune) rune {
		if letter(c) || '0' <= c && c <= '9' || strings.ContainsRune(marks, c) {
			return c
		}
		return '_'
	}, name)
	if name == "" || !letter(rune(name[0])) {
		name = "_" + name
	}
	return name[:min(len(name), maxName)]
}
