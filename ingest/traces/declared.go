package traces

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

// ErrNoTools means that traces were read and none of them declares a tool.
var ErrNoTools = errors.New("its traces declare no tools; import the agent's tool list instead")

// ReadTools is [tools.Read], and also takes the tools that a named file of traces declares.
func ReadTools(ctx context.Context, paths ...string) ([]scenario.Environment, []tools.Skipped) {
	environments, skipped := tools.Read(ctx, slices.DeleteFunc(slices.Clone(paths), IsLog)...)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		refused := slices.IndexFunc(skipped, func(s tools.Skipped) bool { return s.Path == path && !s.Warning })
		if refused < 0 && !IsLog(path) {
			continue
		}
		switch env, err := Tools(ctx, path); {
		case err == nil:
			environments = append(environments, env)
			skipped = slices.DeleteFunc(skipped, func(s tools.Skipped) bool { return s.Path == path })
		case refused < 0:
			skipped = append(skipped, tools.Skipped{Path: path, Reason: err.Error()})
		}
	}
	return environments, skipped
}

// Tools returns the tools that the traces of a file declare, as one environment named after the file. Of two
// declarations of a name the later holds. Any faulty record fails the file, since it may have declared more.
func Tools(ctx context.Context, path string) (scenario.Environment, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return scenario.Environment{}, errors.New("is not a regular file; save its content to a file first")
	}
	byName := map[string]json.RawMessage{}
	for trace, err := range Read(ctx, path) {
		if err != nil {
			return scenario.Environment{}, err
		}
		maps.Copy(byName, Declarations(trace))
	}
	if len(byName) == 0 {
		return scenario.Environment{}, cmp.Or(ctx.Err(), ErrNoTools)
	}
	var list []json.RawMessage
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		list = append(list, byName[name])
	}
	env, err := tools.Parse(strings.TrimSuffix(path, ".gz"), []byte(jsonvalue.Encode(list)))
	for i := range env.Tools {
		env.Tools[i].Line = 0
	}
	env.Source, _ = filepath.Abs(path) // The file was just read by this path.
	return env, cmp.Or(ctx.Err(), err)
}

// Declarations returns a trace's declarations by the tool's name. A provider's own tools have none, and are left out.
func Declarations(trace scenario.Trace) map[string]json.RawMessage {
	byName := map[string]json.RawMessage{}
	for _, raw := range trace.Declared {
		if name := cmp.Or(gjson.GetBytes(raw, "function.name").Str, gjson.GetBytes(raw, "name").Str); name != "" {
			byName[name] = raw
		}
	}
	return byName
}
