package library

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/schemas"
)

// MaxFileBytes is the size of the largest file of atoms.
const MaxFileBytes = 4 << 20

const formatVersion = 1

// ParseAtoms reads a user's atoms from YAML or JSON, in the file's order. It
// checks them against schemas/atoms.schema.json and the catalog, and fills what
// they leave out from the tool's labels. One fault refuses the whole file, with
// an error that gives name, the line and the cause.
func ParseAtoms(name string, data []byte, catalog scenario.Catalog) ([]scenario.Atom, error) {
	if len(data) > MaxFileBytes {
		return nil, textfile.Errorf(name, 0, "file is larger than %d MiB; split it", MaxFileBytes>>20)
	}
	text, err := textfile.ToJSON(name, data)
	if err != nil {
		return nil, err
	}
	doc := document{name: name, text: text}
	if err := doc.checkShape(); err != nil {
		return nil, err
	}
	var file struct{ Atoms []json.RawMessage }
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, doc.fault(nil, err)
	}
	checker, err := newChecker(catalog)
	if err != nil {
		return nil, err
	}
	var atoms []scenario.Atom
	for i, raw := range file.Atoms {
		atom, err := checker.complete(raw)
		if err != nil {
			path := []string{"atoms", strconv.Itoa(i)}
			if wrong, ok := errors.AsType[*scenario.AtomError](err); ok {
				path = append(path, wrong.Field)
			}
			return nil, doc.fault(path, err)
		}
		atoms = append(atoms, atom)
	}
	return atoms, nil
}

// document is a user's file as JSON that keeps the source's lines.
type document struct {
	name string
	text []byte
}

// fault places an error at the path, or at the nearest parent that the file holds.
func (d document) fault(path []string, cause error) error {
	line, depth := 0, -1
	textfile.Walk(d.text, func(p textfile.Place) {
		if n := len(p.Path); n > depth && n <= len(path) && slices.Equal(p.Path, path[:n]) {
			line, depth = p.Line, n
		}
	})
	return &textfile.Error{File: d.name, Line: line, Cause: cause}
}

func (d document) checkShape() error {
	value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(d.text)) // anything but an object fails just below
	root, ok := value.(map[string]any)
	if !ok {
		return textfile.Errorf(d.name, 1, `expected "version: %d" and a list under "atoms"`, formatVersion)
	}
	stated, _ := root["version"].(json.Number)
	if version, _ := stated.Float64(); version > formatVersion {
		return d.fault([]string{"version"}, fmt.Errorf("version %s is newer than this pivotmap reads (%d); upgrade pivotmap", stated, formatVersion))
	}
	var repeated error
	textfile.Walk(d.text, func(p textfile.Place) {
		if p.Conflict != 0 && repeated == nil {
			repeated = textfile.Errorf(d.name, p.Line, "%q is also set on line %d", p.Path[len(p.Path)-1], p.Conflict)
		}
	})
	if repeated != nil {
		return repeated
	}
	published, err := schemas.Files.ReadFile("atoms.schema.json")
	if err != nil {
		return err
	}
	schema, err := compileSchema(published)
	if err != nil {
		return err
	}
	if path, cause := mismatch(schema, value); cause != "" {
		return d.fault(path, errors.New(cause))
	}
	return nil
}

// compileSchema follows no reference that leads out of the schema.
func compileSchema(text []byte) (*jsonschema.Schema, error) {
	const location = "urn:pivotmap:schema"
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(location, value); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// mismatch returns one place where the value breaks the schema, the same one each time.
func mismatch(schema *jsonschema.Schema, value any) (path []string, cause string) {
	failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(value))
	if !ok {
		return nil, ""
	}
	for len(failure.Causes) > 0 {
		failure = slices.MinFunc(failure.Causes, func(a, b *jsonschema.ValidationError) int {
			return slices.Compare(a.InstanceLocation, b.InstanceLocation)
		})
	}
	cause = failure.BasicOutput().Error.String()
	if len(failure.InstanceLocation) > 0 {
		cause = strings.Join(failure.InstanceLocation, ".") + ": " + cause
	}
	return failure.InstanceLocation, cause
}
