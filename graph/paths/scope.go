package paths

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/internal/words"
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
	spellings := map[string]string{}
	for _, v := range slices.Backward(x.tools) {
		spellings[v.Name], spellings[string(v.ID())] = string(v.ID()), string(v.ID())
	}
	for environment := range x.environments {
		spellings[environment] = environment
	}
	return words.Nearest(name, spellings)
}
