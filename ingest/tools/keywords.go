package tools

import (
	"bytes"
	"encoding/json"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
)

// plainKeywords copies the keywords that hold no schema, mending or dropping
// those whose value JSON Schema does not allow.
func plainKeywords(source object) object {
	schema := object{}
	for key, value := range source {
		if value, ok := keywordValue(key, value); ok {
			schema[key] = value
		}
	}
	if example := source["example"]; example != nil && schema["examples"] == nil {
		schema["examples"] = []any{example}
	}
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if source[exclusive] == true && schema[bound] != nil {
			schema[exclusive] = schema[bound]
			delete(schema, bound)
		}
	}
	setTypes(schema, typeNames(source["type"]))
	if source["type"] == "file" {
		schema["format"] = "binary"
	}
	return schema
}

func keywordValue(key string, value any) (any, bool) {
	switch key {
	case "description", "title", "format", "contentMediaType", "contentEncoding":
		return asText(value), asText(value) != ""
	case "pattern":
		// Validators in Go refuse a whole schema over one look-ahead.
		_, err := syntax.Parse(asText(value), syntax.Perl)
		return asText(value), err == nil && asText(value) != ""
	case "default", "const":
		return value, true
	case "enum", "examples":
		list, _ := value.([]any)
		return list, len(list) > 0
	case "readOnly", "writeOnly", "deprecated", "uniqueItems":
		return asBool(value)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		text := asText(value)
		number, err := strconv.ParseFloat(text, 64)
		return json.Number(text), err == nil && json.Valid([]byte(text)) && (key != "multipleOf" || number > 0)
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		count, err := strconv.ParseUint(asText(value), 10, 63)
		return json.Number(strconv.FormatUint(count, 10)), err == nil
	}
	return nil, false
}

func isKeyword(key string) bool {
	return strings.HasPrefix(key, "$") || strings.HasPrefix(key, "x-") || slices.Contains([]string{
		"type", "description", "title", "required", "items", "default", "enum", "format", "examples", "nullable", "definitions",
		"patternProperties", "propertyNames", "unevaluatedProperties", "not", "if", "then", "else",
	}, key)
}

// settleType states the type that a schema's keywords imply, and adds null to it
// where OpenAPI or Gemini said "nullable".
func settleType(schema, source object) {
	switch {
	case schema["type"] != nil:
	case schema["properties"] != nil:
		schema["type"] = "object"
	case schema["items"] != nil:
		schema["type"] = "array"
	}
	if name, ok := schema["type"].(string); ok && name != "null" && isTrue(source["nullable"]) {
		schema["type"] = []any{name, "null"}
	}
}

func setTypes(schema object, names []string) {
	if len(names) == 1 {
		schema["type"] = names[0]
	} else if len(names) > 1 {
		list := make([]any, len(names))
		for i, name := range names {
			list[i] = name
		}
		schema["type"] = list
	}
}

// typeNames translates a type, as JSON Schema, Gemini, Python or TypeScript
// writes it, to JSON Schema's names. It returns none when any value may fit.
func typeNames(value any) []string {
	spellings, ok := value.([]any)
	if !ok {
		for _, spelling := range alternatives(asText(value)) {
			spellings = append(spellings, spelling)
		}
	}
	var names []string
	for _, spelling := range spellings {
		name := "null"
		if spelling != nil {
			name = typeName(asText(spelling))
		}
		if name == "" {
			return nil
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// alternatives splits "Optional[str]", "Union[int, str]" and "str | None".
func alternatives(text string) []string {
	text = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), ", optional")
	if inner, ok := strings.CutPrefix(text, "optional["); ok {
		text = strings.TrimSuffix(inner, "]") + "|null"
	} else if inner, ok := strings.CutPrefix(text, "union["); ok {
		text = strings.TrimSuffix(inner, "]")
	}
	depth := 0
	return strings.Split(strings.Map(func(r rune) rune {
		switch {
		case r == '[' || r == '<':
			depth++
		case r == ']' || r == '>':
			depth--
		case depth == 0 && (r == '|' || r == ','):
			return '\n'
		}
		return r
	}, text), "\n")
}

func typeName(spelling string) string {
	spelling = strings.ToLower(strings.TrimSpace(spelling))
	if strings.HasSuffix(spelling, "[]") {
		return "array"
	}
	if end := strings.IndexAny(spelling, "[<"); end >= 0 {
		spelling = spelling[:end]
	}
	switch strings.TrimPrefix(spelling, "typing.") {
	case "string", "str", "text", "char", "bytes", "file", "date", "datetime", "uuid":
		return "string"
	case "integer", "int", "long", "int32", "int64":
		return "integer"
	case "number", "float", "double", "decimal", "float32", "float64":
		return "number"
	case "boolean", "bool":
		return "boolean"
	case "array", "list", "tuple", "set", "sequence", "arraylist":
		return "array"
	case "object", "dict", "dictionary", "map", "mapping", "hashmap", "record":
		return "object"
	case "null", "none", "nonetype":
		return "null"
	}
	return ""
}

// elementType returns "string" for "List[str]" and for "string[]".
func elementType(text string) string {
	if inner, ok := strings.CutSuffix(text, "[]"); ok {
		return typeName(inner)
	}
	if start := strings.IndexAny(text, "[<"); start >= 0 && typeName(text) == "array" {
		return typeName(strings.TrimRight(text[start+1:], "]>"))
	}
	return ""
}

// propertiesOf returns an expanded schema's properties, or a new empty set.
func propertiesOf(schema object) object {
	if properties, ok := schema["properties"].(object); ok {
		return properties
	}
	return object{}
}

func requiredOf(schema object) []any {
	required, _ := schema["required"].([]any)
	return required
}

// setRequired keeps each name once, in order of first mention.
func setRequired(schema object, names []any) {
	var required []any
	seen := map[string]bool{}
	for _, value := range names {
		if name := asText(value); name != "" && !seen[name] {
			seen[name] = true
			required = append(required, name)
		}
	}
	if len(required) > 0 {
		schema["required"] = required
	}
}

// sizeOf estimates the bytes of a value as JSON.
func sizeOf(value any) int {
	size := 4
	switch value := value.(type) {
	case object:
		for key, item := range value {
			size += len(key) + sizeOf(item)
		}
	case []any:
		for _, item := range value {
			size += sizeOf(item)
		}
	default:
		size += len(asText(value))
	}
	return size
}

func encode(schema object) (json.RawMessage, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(schema)
	return bytes.TrimSpace(buffer.Bytes()), err
}
