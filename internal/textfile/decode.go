package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// Limits on structured files.
const (
	// MaxDepth is how deep lists and objects may nest.
	MaxDepth = 200
	// MaxAliasBytes is how far YAML aliases may grow a document past three times
	// its size, which leaves room for the quotes and escapes of JSON.
	MaxAliasBytes = 8 << 20
	// MaxYAMLValues bounds the memory that parsing YAML takes. Values are
	// estimated from line ends and punctuation.
	MaxYAMLValues = 2_000_000
)

// Decode reads JSON or YAML into a value through its json struct tags. JSON may
// have comments and trailing commas. A key that repeats with another value is an
// error. YAML with no content leaves the value as it was, and an unquoted YAML
// scalar fills a string field as written. Every error is an [Error] for name.
func Decode(name string, data []byte, into any) error { return decode(name, data, into, false) }

// DecodeStrict is [Decode], and also refuses fields that the value does not have.
func DecodeStrict(name string, data []byte, into any) error { return decode(name, data, into, true) }

// ToJSON returns JSON or YAML as standard JSON in which each value is on the line
// it had in the source. Repeated keys are kept, for the caller to judge by [Walk].
func ToJSON(name string, data []byte) ([]byte, error) { return toJSON(name, data, nil) }

func decode(name string, data []byte, into any, strict bool) error {
	target := reflect.TypeOf(into)
	text, err := toJSON(name, data, target)
	if err != nil {
		return err
	}
	if err := checkKeys(name, text); err != nil {
		return err
	}
	if strict {
		if err := checkFields(name, text, target); err != nil {
			return err
		}
	}
	err = json.Unmarshal(text, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return mismatchError(name, lineAt(text, int(mismatch.Offset)), mismatch)
	}
	if err != nil {
		return &Error{File: name, Cause: err}
	}
	return nil
}

func toJSON(name string, data []byte, target reflect.Type) ([]byte, error) {
	data, err := Normalize(data)
	if err != nil {
		return nil, &Error{File: name, Cause: err}
	}
	extension := strings.ToLower(filepath.Ext(name))
	namedJSON := extension == ".json" || extension == ".jsonc"
	if !namedJSON && !startsAsJSON(data) {
		return fromYAML(name, data, target)
	}
	text, jsonErr := fromJSON(name, data)
	if jsonErr == nil || namedJSON || errors.Is(jsonErr, errTooDeep) {
		return text, jsonErr
	}
	// YAML in flow style starts as JSON does.
	text, err = fromYAML(name, data, target)
	if err != nil && extension != ".yaml" && extension != ".yml" {
		return nil, jsonErr
	}
	return text, err
}

func startsAsJSON(data []byte) bool {
	data = bytes.TrimSpace(data)
	return len(data) > 0 && (data[0] == '{' || data[0] == '[' || data[0] == '/')
}

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:max(0, min(offset, len(data)))], []byte("\n"))
}

func mismatchError(name string, line int, mismatch *json.UnmarshalTypeError) error {
	subject := "the file"
	if mismatch.Field != "" {
		// The path holds the Go names of embedded structs, which are in no file.
		path := slices.DeleteFunc(strings.Split(mismatch.Field, "."), func(part string) bool { return token.IsExported(part) })
		subject = `"` + strings.Join(path, ".") + `"`
	}
	found := mismatch.Value
	if plain, ok := map[string]string{
		"array": "a list", "object": "an object", "string": "text", "number": "a number", "bool": "true or false",
	}[found]; ok {
		found = plain
	}
	return Errorf(name, line, "%s has %s where %s is expected", subject, found, describe(mismatch.Type))
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}
