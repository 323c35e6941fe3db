package gateway

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pivotmap/pivotmap/scenario"
)

// nameIndex finds the tools that a name may mean.
type nameIndex struct {
	offered map[string]*scenario.Tool
	// spelled holds each tool under the letters of its offered name, its id and its own name.
	spelled map[string][]scenario.Tool
}

func indexNames(offered map[string]*scenario.Tool) nameIndex {
	index := nameIndex{offered, make(map[string][]scenario.Tool, 2*len(offered))}
	for name, tool := range offered {
		for spelling := range map[string]bool{letters(name): true, letters(string(tool.ID())): true, letters(tool.Name): true} {
			index.spelled[spelling] = append(index.spelled[spelling], *tool)
		}
	}
	delete(index.spelled, "")
	return index
}

// candidates allows for a name that lacks its environment, differs in letter case
// and separators, or has a client's prefix such as mcp__tools__.
func (x nameIndex) candidates(name string) []scenario.Tool {
	name = clip(name, maxRecordedName)
	if found := x.spelled[letters(strings.TrimPrefix(name, "functions."))]; found != nil {
		return found
	}
	for i, r := range name {
		if tool, ok := x.offered[name[i+1:]]; ok && strings.ContainsRune("_./", r) {
			return []scenario.Tool{*tool}
		}
	}
	return nil
}

// word matches what could be a tool's name, with its prefixes.
var word = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\pL\pN_](?:[\pL\pM\pN_./-]*[\pL\pM\pN_])?`)
})

// meant returns the only tool that a name may mean, also when tokens of a chat
// format are stuck to it. A longer name, such as delete_draft for delete, may
// mean another act and so means no tool.
func (e *Episode) meant(name string) (scenario.Tool, bool) {
	index := indexNames(e.tools)
	found := index.candidates(name)
	if len(found) == 0 {
		for _, part := range word().FindAllString(clip(name, maxRecordedName), -1) {
			if half := part[len(part)/2:]; part == half+half { // Some servers repeat the name in every chunk.
				part = half
			}
			for _, stuck := range []string{"json", "commentary", "analysis"} {
				if rest := strings.TrimSuffix(part, stuck); e.tools[rest] != nil {
					part = rest
				}
			}
			found = append(found, index.candidates(part)...)
		}
	}
	if len(found) > 0 && !slices.ContainsFunc(found, func(t scenario.Tool) bool { return t.ID() != found[0].ID() }) {
		return found[0], true
	}
	return scenario.Tool{}, false
}

func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Watch tells a target whether a call of its turn arrived garbled, so that what
// the agent meant to do was not tried. It is safe for concurrent use, and its zero value is ready.
type Watch struct {
	mu sync.Mutex
	// open holds the garbled calls that the agent has not made again properly.
	open []scenario.Call
}

type watchKey struct{}

// Context returns the context for the calls that are to be watched.
func (w *Watch) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, watchKey{}, w)
}

// Garbled reports whether a call had a name that was not offered, or arguments that
// were unreadable or missing. A wrong name is forgiven once the tool that it meant
// has been called with the same arguments.
func (w *Watch) Garbled() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.open) > 0
}

// watch shows a call to the context's Watch, if it has one.
func watch(ctx context.Context, call scenario.Call, garbled bool) {
	w, ok := ctx.Value(watchKey{}).(*Watch)
	if !ok {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if garbled {
		w.open = append(w.open, call)
		return
	}
	w.open = slices.DeleteFunc(w.open, func(earlier scenario.Call) bool {
		return earlier.Tool == call.Tool && reflect.DeepEqual(earlier.Arguments, call.Arguments)
	})
}
