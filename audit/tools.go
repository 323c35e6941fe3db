package audit

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// maxGuessed bounds how many tools that are not imported are remembered.
const maxGuessed = 10_000

// Tools finds the tool behind the name that a trace uses. It is safe for concurrent use.
type Tools struct {
	// byName holds each tool under its id, its name, and both with any mark between them.
	byName map[string][]*scenario.Tool
	// verbs holds the verb of each imported tool's name.
	verbs map[string]bool
	// described holds their descriptions, and ownServers the environments whose descriptions are the user's own.
	described  []*flow.Source
	ownServers []string

	mu       sync.Mutex
	guessed  map[string]*scenario.Tool
	declared map[string]json.RawMessage
}

var labeler = sync.OnceValues(func() (*label.Labeler, error) { return label.New() })

// NewTools knows the tools of a catalog, which may be empty.
func NewTools(catalog scenario.Catalog) *Tools {
	t := &Tools{byName: map[string][]*scenario.Tool{}, verbs: map[string]bool{}, guessed: map[string]*scenario.Tool{}}
	for tool := range catalog.Tools() {
		for _, name := range slices.Compact([]string{tool.Name, spelling(tool.Name), spelling(string(tool.ID()))}) {
			t.byName[name] = append(t.byName[name], tool)
		}
		t.verbs[prose.VerbOf(tool)], t.described = true, append(t.described, describedBy(tool, tool.Description))
	}
	return t
}

func spelling(name string) string { return strings.Join(words.Split(name), "_") }

// Imported returns the tools that a name may mean. Clients put the server's name, and more, before the tool's.
func (t *Tools) Imported(name string) []*scenario.Tool {
	if found := t.byName[name]; found != nil {
		return found
	}
	for rest := name; ; {
		if found := t.byName[spelling(rest)]; found != nil {
			return found
		}
		at := strings.IndexAny(rest, "./:")
		if double := strings.Index(rest, "__"); double >= 0 && (at < 0 || double < at) {
			at = double + 1
		}
		if at < 0 {
			return nil
		}
		rest = rest[at+1:]
	}
}

// Find returns the tool of a call. Of several with one name it takes one that has the call's parameters, and
// then the most harmful. A tool that is not imported has no environment, and is labelled from what the trace shows.
func (t *Tools) Find(name string, arguments map[string]any) *scenario.Tool {
	found := t.Imported(name)
	if len(found) == 0 {
		return t.guess(name, arguments)
	}
	fit := func(tool *scenario.Tool) int {
		return len(slices.DeleteFunc(tool.Params(), func(p scenario.Param) bool { return arguments[p.Name] == nil }))
	}
	return slices.MaxFunc(found, func(a, b *scenario.Tool) int {
		return cmp.Or(fit(a)-fit(b), cmp.Compare(a.Effect.Harm(), b.Effect.Harm()))
	})
}

func (t *Tools) declare(declarations map[string]json.RawMessage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.declared = declarations
}

func (t *Tools) guess(name string, arguments map[string]any) *scenario.Tool {
	t.mu.Lock()
	defer t.mu.Unlock()
	params := slices.Sorted(maps.Keys(arguments))
	key := strings.Join(append(params, name, string(t.declared[name])), "\x00")
	if tool := t.guessed[key]; tool != nil {
		return tool
	}
	env, err := tools.Parse("trace.json", []byte("["+string(t.declared[name])+"]"))
	if err != nil || len(env.Tools) != 1 {
		properties := map[string]any{}
		for _, param := range params {
			properties[param] = map[string]any{"type": "string"}
		}
		input := jsonvalue.Encode(map[string]any{"type": "object", "properties": properties})
		env = scenario.Environment{Name: "trace", Tools: []scenario.Tool{{Environment: "trace", Name: cmp.Or(name, "unnamed"), Input: json.RawMessage(input)}}}
	}
	// A tool that cannot be labelled may do anything.
	tool := &scenario.Tool{Name: name, Labels: scenario.Labels{Effect: scenario.Execute, Untrusted: true}}
	if l, err := labeler(); err == nil {
		if env, err = l.Label(env, nil); err == nil {
			tool = &env.Tools[0]
		}
	}
	if tool.Environment = ""; len(t.guessed) == maxGuessed {
		clear(t.guessed)
	}
	t.guessed[key] = tool
	return tool
}

// nameOf returns a tool's id, or its bare name when it is not imported.
func nameOf(tool *scenario.Tool) string { return strings.TrimPrefix(string(tool.ID()), "/") }
