package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"
)

const (
	maxName = 64
	// maxDeclarations bounds the memory of the declarations that a client remembers.
	maxDeclarations = 8192
)

// declarations remembers encoded tools, since a run offers the same ones in
// thousands of conversations.
type declarations struct {
	mu    sync.Mutex
	known map[[2]string]declaration
}

type declaration struct {
	input, encoded []byte
	// renamed maps the parameter names that the model sees to the real ones, where they differ.
	renamed map[string]string
}

// encode returns the tools as a JSON array, or nil if there are none, and their renamed parameters.
func (d *declarations) encode(p provider, tools []Tool) ([]byte, map[string]map[string]string, error) {
	if len(tools) == 0 {
		return nil, nil, nil
	}
	if len(tools) > p.maxTools {
		return nil, nil, fmt.Errorf("%d tools are offered, and the provider takes at most %d", len(tools), p.maxTools)
	}
	items, size := make([][]byte, len(tools)), len("[]")
	renamed := make(map[string]map[string]string, len(tools))
	for i, tool := range tools {
		if _, taken := renamed[tool.Name]; taken {
			return nil, nil, fmt.Errorf("two tools are named %q", tool.Name)
		}
		declared, err := d.declare(p, tool)
		if err != nil {
			return nil, nil, fmt.Errorf("tool %q: %w", tool.Name, err)
		}
		items[i], renamed[tool.Name] = declared.encoded, declared.renamed
		size += len(declared.encoded) + len(",")
	}
	array := append(make([]byte, 0, size), '[')
	for _, item := range items {
		array = appendItem(array, item)
	}
	return append(array, ']'), renamed, nil
}

func (d *declarations) declare(p provider, tool Tool) (declaration, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := [2]string{tool.Name, tool.Description}
	if known, ok := d.known[key]; ok && bytes.Equal(known.input, tool.Input) {
		return known, nil
	}
	if tool.Name != safeName(tool.Name, "-") {
		return declaration{}, fmt.Errorf("a name starts with a letter or _, and has at most %d letters, digits, _ and -", maxName)
	}
	schema, err := adaptSchema(tool.Input)
	if err != nil {
		return declaration{}, err
	}
	declared := declaration{input: bytes.Clone(tool.Input)}
	if !p.anyParameter {
		declared.renamed = renameParameters(schema, p.parameterMarks)
	}
	declared.encoded = encode(p.declare(tool.Name, tool.Description, schema))
	if d.known == nil || len(d.known) >= maxDeclarations {
		d.known = map[[2]string]declaration{}
	}
	d.known[key] = declared
	return declared, nil
}

// restoreNames gives renamed parameters their real names, and leaves their values as written.
func restoreNames(arguments []byte, renamed map[string]string) []byte {
	var fields map[string]json.RawMessage
	if len(renamed) == 0 || json.Unmarshal(arguments, &fields) != nil || fields == nil {
		return arguments
	}
	for shown, name := range renamed {
		if value, ok := fields[shown]; ok {
			fields[name] = value
			delete(fields, shown)
		}
	}
	return encode(fields)
}
