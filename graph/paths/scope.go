package paths

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// ErrUnknown means that From or To names nothing in the catalog.
var ErrUnknown = errors.New("no environment or tool is named")

// scope is a range of tools. An environment's tools lie side by side in the index.
type scope span

func (s scope) has(tool int32) bool { return s.from <= tool && tool < s.to }

// Check returns an error that wraps [ErrUnknown], and suggests a near miss,
// unless name is empty, an environment's name or a tool's id.
func (x *Index) Check(name string) error {
	_, err := x.scope(name)
	return err
}

func (x *Index) everything() scope { return scope{0, int32(len(x.tools))} }

func (x *Index) scope(name string) (scope, error) {
	if name == "" {
		return x.everything(), nil
	}
	if at, ok := x.find(scenario.ToolID(name)); ok {
		return scope{at, at + 1}, nil
	}
	if environment, ok := x.environments[name]; ok {
		return scope(x.spans[environment]), nil
	}
	if near := x.nearest(name); near != "" {
		return scope{}, fmt.Errorf("%w %q; did you mean %q?", ErrUnknown, name, near)
	}
	return scope{}, fmt.Errorf("%w %q; \"pivotmap tools\" lists them", ErrUnknown, name)
}

// nearest returns the environment name or tool id most like name, or "".
func (x *Index) nearest(name string) string {
	name = strings.ToLower(name)
	best, least := "", 2+len(name)/4
	consider := func(spelling, suggestion string) {
		spelling = strings.ToLower(spelling)
		distance := least
		if max(len(name)-len(spelling), len(spelling)-len(name)) < least {
			distance = editDistance(name, spelling)
		}
		if len(name) > 2 && strings.Contains(spelling, name) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = suggestion, distance
		}
	}
	for i, v := range x.tools {
		if i == 0 || x.tools[i-1].environment != v.environment {
			consider(v.Environment, v.Environment)
		}
	}
	for _, v := range x.tools {
		id := string(v.ID())
		consider(id, id)
		consider(v.Name, id)
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			diagonal, row[j+1] = row[j+1], min(row[j+1]+1, row[j]+1, diagonal+count(a[i] != b[j]))
		}
	}
	return row[len(b)]
}
