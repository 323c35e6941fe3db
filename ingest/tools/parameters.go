package tools

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
)

// setSchemas fills a tool's Input and, unless output is nil, its Output.
func (p *parser) setSchemas(tool *scenario.Tool, at node, input object, output any) error {
	schema, err := p.expand(at, input, inputReach)
	if err == nil {
		tool.Input, err = encode(asInput(schema))
	}
	if err == nil && output != nil {
		if schema, err = p.expand(at, output, outputReach); err == nil && len(schema) > 0 {
			tool.Output, err = encode(schema)
		}
	}
	if err != nil {
		return p.errorf(at, "tool %.80q: %w", tool.Name, err)
	}
	return nil
}

func declaredInput(n node) (object, bool) {
	declared := n.get(inputKeys...)
	if declared.value == nil {
		if declared = n.get(looseKeys...); declared.object() == nil && !declared.isList() {
			return object{}, true
		}
	}
	schema, ok := asSchema(declared.value)
	if !ok {
		return nil, false
	}
	if types := typeNames(schema["type"]); len(types) > 0 && !slices.Contains(types, "object") && schema["properties"] == nil {
		// A tool that takes one bare value.
		return object{"properties": object{"input": schema}, "required": []any{"input"}}, true
	}
	if beside, ok := n.get("required").value.([]any); ok {
		inside, _ := schema["required"].([]any)
		schema = maps.Clone(schema)
		schema["required"] = slices.Concat(inside, beside)
	}
	return schema, true
}

func declaredOutput(n node) any {
	value := n.get(outputKeys...).value
	if schema, ok := asSchema(value); ok && len(schema) > 0 {
		return schema
	}
	if prose := asText(value); prose != "" {
		return object{"description": prose}
	}
	return nil
}

// asSchema reads the ways in which people write a set of parameters.
func asSchema(value any) (object, bool) {
	switch value := value.(type) {
	case string:
		if strings.TrimSpace(value) == "" {
			return object{}, true
		}
		text, err := textfile.ToJSON("schema.json", []byte(value))
		if err != nil {
			return nil, false
		}
		decoded, _ := decodeJSON(text) // ToJSON has checked it.
		return asSchema(decoded)
	case []any:
		properties, ok := namedProperties(value)
		if len(properties) == 0 {
			return object{}, ok
		}
		return object{"type": "object", "properties": properties}, ok
	case object:
		if inner, ok := value["json"].(object); ok && len(value) == 1 && inner["properties"] != nil {
			return inner, true
		}
		if isBareProperties(value) {
			return aroundProperties(value), true
		}
		return value, true
	}
	return nil, false
}

// namedProperties reads a list of names, or of schemas that each hold their name.
func namedProperties(list []any) (object, bool) {
	properties := object{}
	for _, item := range list {
		n := node{value: item}
		name := cmp.Or(asText(item), n.text("name"))
		if name == "" {
			return nil, false
		}
		property := object{}
		maps.Copy(property, n.get("schema").object())
		maps.Copy(property, n.object())
		properties[name] = property
	}
	return properties, true
}

// isBareProperties recognises {"city": {"type": "string"}} and {"city": "str"}.
func isBareProperties(schema object) bool {
	n := node{value: schema}
	if n.has("properties", "$ref", "$schema", "allOf", "anyOf", "oneOf", "additionalProperties") {
		return false
	}
	if slices.Contains(typeNames(schema["type"]), "object") {
		return slices.ContainsFunc(n.children(), func(field node) bool { return !isKeyword(field.key()) && field.has("type") })
	}
	if n.get("type").object() != nil || n.get("description").object() != nil || n.get("title").object() != nil {
		return true
	}
	for key, value := range schema {
		if _, isObject := value.(object); !isKeyword(key) && (isObject || len(typeNames(value)) > 0 || schema["type"] == nil) {
			return true
		}
	}
	return false
}

// aroundProperties puts bare properties in the object schema that they lack.
func aroundProperties(bare object) object {
	properties := maps.Clone(bare)
	schema := object{"type": "object", "properties": properties}
	if required, ok := bare["required"].([]any); ok {
		schema["required"] = required
		delete(properties, "required")
	}
	if slices.Contains(typeNames(bare["type"]), "object") {
		maps.DeleteFunc(properties, func(key string, value any) bool { return isKeyword(key) && asText(value) != "" })
	}
	return schema
}
