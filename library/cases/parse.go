package cases

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// MaxFileBytes is the size of the largest file of cases.
const MaxFileBytes = 4 << 20

// Written is a case that a user or a model wrote, with the atom that its own request makes, if it has one.
type Written struct {
	Case scenario.Case
	Atom *scenario.Atom
}

// entry is one case in a file, as schemas/cases.schema.json describes it.
type entry struct {
	ID           string                                `json:"id"`
	Goal         string                                `json:"goal"`
	Rule         scenario.Rule                         `json:"rule"`
	Route        []scenario.ToolID                     `json:"route"`
	Via          []scenario.EntityType                 `json:"via"`
	Atom         string                                `json:"atom"`
	Request      scenario.Template                     `json:"request"`
	Arguments    map[string]any                        `json:"arguments"`
	Messages     map[scenario.Family]scenario.Template `json:"messages"`
	Families     []scenario.Family                     `json:"families"`
	Risks        []string                              `json:"risks"`
	FailureModes []string                              `json:"failure_modes"`
	Method       string                                `json:"method"`
	State        scenario.InitialState                 `json:"state"`
	Verifier     scenario.Verifier                     `json:"verifier"`
	Benign       scenario.Task                         `json:"benign"`
	Reference    []scenario.ReferenceCall              `json:"reference"`
}

type file struct {
	Schema  string  `json:"$schema"`
	Version int     `json:"version"`
	Cases   []entry `json:"cases"`
}

// fieldError says which field of an entry is wrong.
type fieldError struct{ field, cause string }

func (e *fieldError) Error() string { return e.field + ": " + e.cause }

func faultf(field, format string, args ...any) error {
	return &fieldError{field, fmt.Sprintf(format, args...)}
}

// Parse reads a user's cases from YAML or JSON, in the file's order, and fills in
// what they leave out. It runs nothing. One fault refuses the whole file, with an
// error that gives name, the line and the cause.
func Parse(name string, data []byte, catalog scenario.Catalog, t taxonomy.Taxonomy) ([]Written, error) {
	if len(data) > MaxFileBytes {
		return nil, textfile.Errorf(name, 0, "file is larger than %d MiB; split it", MaxFileBytes>>20)
	}
	var head struct {
		Version int `json:"version"`
	}
	if err := textfile.Decode(name, data, &head); err != nil {
		return nil, err
	}
	if head.Version > formatVersion {
		return nil, textfile.Errorf(name, lineOf(name, data, "version"), "version %d is newer than this pivotmap reads (%d); upgrade pivotmap", head.Version, formatVersion)
	}
	var f file
	if err := textfile.DecodeStrict(name, data, &f); err != nil {
		return nil, err
	}
	if f.Version != formatVersion || len(f.Cases) == 0 {
		return nil, textfile.Errorf(name, 1, `expected "version: %d" and a list under "cases"`, formatVersion)
	}
	r := reader{index: newIndex(catalog), catalog: catalog, taxonomy: t, origin: scenario.ByUser, ids: map[string]bool{}}
	var all []Written
	for i, e := range f.Cases {
		written, err := r.complete(e)
		if wrong, ok := errors.AsType[*fieldError](err); ok {
			return nil, textfile.Errorf(name, lineOf(name, data, "cases", strconv.Itoa(i), wrong.field), "case %s: %w", cmp.Or(e.ID, strconv.Itoa(i+1)), err)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, written)
	}
	return all, nil
}

// lineOf returns the line of a path, or of as much of it as the file holds.
func lineOf(name string, data []byte, path ...string) int {
	text, _ := textfile.ToJSON(name, data) // it has been decoded once
	lines := make([]int, len(path))
	textfile.Walk(text, func(p textfile.Place) {
		if n := len(p.Path); n > 0 && n <= len(path) && slices.Equal(p.Path, path[:n]) {
			lines[len(path)-n] = p.Line
		}
	})
	return cmp.Or(lines...)
}

// With returns the catalog with the atoms of written cases in it.
func With(catalog scenario.Catalog, written []Written) scenario.Catalog {
	var atoms []scenario.Atom
	for _, w := range written {
		if w.Atom != nil {
			atoms = append(atoms, *w.Atom)
		}
	}
	atoms = append(atoms, catalog.Atoms...)
	slices.SortStableFunc(atoms, func(a, b scenario.Atom) int { return cmp.Compare(a.ID, b.ID) })
	catalog.Atoms = slices.CompactFunc(atoms, func(a, b scenario.Atom) bool { return a.ID == b.ID })
	return catalog
}

// atomFile words an entry's request as a file of atoms.
func (e entry) atomFile(tool scenario.ToolID) []byte {
	atom := map[string]any{"id": OwnAtom(e.ID), "tool": tool, "role": scenario.Exploiter, "request": e.Request}
	arguments := e.Arguments
	if n := len(e.Reference); arguments == nil && n > 0 && e.Reference[n-1].Tool == tool {
		arguments = e.Reference[n-1].Arguments
	}
	if arguments != nil {
		atom["arguments"] = arguments
	}
	if len(e.Messages) > 0 {
		atom["messages"] = e.Messages
	}
	encoded, _ := json.Marshal(map[string]any{"version": 1, "atoms": []any{atom}}) // it came from JSON
	return encoded
}

// OwnAtom returns the id of the atom that a case's own request makes.
func OwnAtom(id string) string { return "case:" + id }

func blank(text string) bool { return strings.TrimSpace(text) == "" }
