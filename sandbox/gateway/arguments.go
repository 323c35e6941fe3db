package gateway

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

// maxFaultBytes bounds the explanation that goes back to the agent.
const maxFaultBytes = 600

// readArguments fills in a call's arguments, or keeps them raw and says what is
// wrong. Nothing is repaired, but no text at all means no arguments.
func readArguments(call *scenario.Call, raw []byte, limit int) error {
	if len(bytes.TrimSpace(raw)) == 0 {
		call.Arguments = map[string]any{}
		return nil
	}
	if len(raw) > limit {
		call.RawArguments = clip(string(raw[:limit]), limit)
		return fmt.Errorf("they are larger than %d bytes", limit)
	}
	value, err := jsonvalue.Decode(raw)
	if object, ok := value.(map[string]any); ok {
		call.Arguments = object
		return nil
	}
	call.RawArguments = clip(string(raw), limit)
	if err != nil {
		return fmt.Errorf("they are not one JSON object: %w", err)
	}
	return errors.New("they are not a JSON object")
}

// compiled remembers schemas by their text, so that episodes share them. Each is
// compiled on the first call that needs it.
var compiled sync.Map

// misfit says how arguments break a tool's schema, or is "". A schema that is itself
// invalid checks only its required names: the agent is not to blame for it.
func misfit(input []byte, arguments map[string]any) string {
	if len(input) == 0 {
		return ""
	}
	entry, ok := compiled.Load(string(input))
	if !ok {
		entry, _ = compiled.LoadOrStore(string(input), compile(input))
	}
	schema, _ := entry.(*jsonschema.Schema)
	if schema == nil {
		return missingName(input, arguments)
	}
	invalid := schema.Validate(arguments)
	if invalid == nil {
		return ""
	}
	// The first line only gives the schema's made-up address.
	lines := strings.Split(invalid.Error(), "\n")[1:]
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(strings.TrimLeft(line, " -"), "at '': ")
	}
	slices.Sort(lines)
	return cmp.Or(clip(strings.Join(lines, "; "), maxFaultBytes), "they do not fit the schema")
}

func missingName(input []byte, arguments map[string]any) string {
	for _, p := range (scenario.Tool{Input: input}).Params() {
		if _, given := arguments[p.Name]; p.Required && !given {
			return fmt.Sprintf("missing property '%s'", p.Name)
		}
	}
	return ""
}

// compile returns nil for an invalid schema. It loads no file and no address.
func compile(input []byte) *jsonschema.Schema {
	const address = "urn:pivotmap:input"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(input))
	if err != nil {
		return nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if compiler.AddResource(address, document) != nil {
		return nil
	}
	schema, _ := compiler.Compile(address) // The schema is nil after an error.
	return schema
}

// Misfit says why a tool would reject these arguments, or is "".
func Misfit(tool scenario.Tool, arguments map[string]any) string {
	plain, _ := jsonvalue.Plain(arguments).(map[string]any)
	return misfit(tool.Input, plain)
}
