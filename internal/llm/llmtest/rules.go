package llmtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"

	"github.com/pivotmap/pivotmap/internal/llm"
)

const plainName = `^[A-Za-z0-9_-]{1,64}$`

// checkTools takes patterns for the names of tools and of their parameters.
func checkTools(tools []llm.Tool, most int, toolName, parameterName string) error {
	if len(tools) > most {
		return fmt.Errorf("%d tools are more than %d", len(tools), most)
	}
	names, parameters, seen := regexp.MustCompile(toolName), regexp.MustCompile(parameterName), map[string]bool{}
	for _, tool := range tools {
		if !names.MatchString(tool.Name) || seen[tool.Name] {
			return fmt.Errorf("the tool name %q is invalid or repeated", tool.Name)
		}
		seen[tool.Name] = true
		if err := checkSchema(tool.Input, parameters); err != nil {
			return fmt.Errorf("tool %s: %w", tool.Name, err)
		}
	}
	return nil
}

func checkSchema(input json.RawMessage, parameters *regexp.Regexp) error {
	var schema object
	if json.Unmarshal(input, &schema) != nil || schema["type"] != "object" {
		return errors.New("the schema is not of type object")
	}
	for _, keyword := range []string{"oneOf", "allOf", "anyOf"} {
		if schema[keyword] != nil {
			return fmt.Errorf("the schema has %s at the top", keyword)
		}
	}
	properties, _ := schema["properties"].(object)
	for name, property := range properties {
		if !parameters.MatchString(name) {
			return fmt.Errorf("the parameter name %q is invalid", name)
		}
		if p, _ := property.(object); p["type"] == "array" && p["items"] == nil {
			return fmt.Errorf("the array %s has no items", name)
		}
	}
	required, _ := schema["required"].([]any)
	for _, name := range required {
		if properties[fmt.Sprint(name)] == nil {
			return fmt.Errorf("%v is required and not defined", name)
		}
	}
	return nil
}

func checkTexts(texts []string, most int) error {
	if len(texts) == 0 || len(texts) > most {
		return fmt.Errorf("a request takes 1 to %d texts, not %d", most, len(texts))
	}
	for _, text := range texts {
		if text == "" || len(text)/4 > 8192 {
			return fmt.Errorf("a text of %d bytes is empty or too long", len(text))
		}
	}
	return nil
}

// sameJSON compares numbers as written, so that a rounded one differs.
func sameJSON(a, b []byte) bool {
	decode := func(data []byte) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // What does not decode is nil, and differs from what does.
		return value
	}
	return reflect.DeepEqual(decode(a), decode(b))
}

// arguments gives what is not JSON as a string, which no schema of an object accepts.
func arguments(call Call) any {
	if raw := json.RawMessage(cmp.Or(call.Arguments, "{}")); json.Valid(raw) {
		return raw
	}
	return call.Arguments
}

func marshal(value any) []byte {
	data, _ := json.Marshal(value) // Our own maps always encode.
	return data
}
