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

// candidates returns the tools that a name may mean: it may lack its
// environment, or differ in letter case and separators.
func (e *Episode) candidates(name string) []scenario.Tool {
	name = letters(strings.TrimPrefix(clip(name, maxRecordedName), "functions."))
	var found []scenario.Tool
	for offered, tool := range e.tools {
		if name != "" && (name == letters(tool.Name) || name == letters(string(tool.ID())) || name == letters(offered)) {
			found = append(found, tool)
		}
	}
	return found
}

// word matches what could be a tool's name, with its prefixes.
var word = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\pL\pN_](?:[\pL\pM\pN_./-]*[\pL\pM\pN_])?`)
})

// meant returns the only tool that a name may mean, also when tokens of a chat
// format or a client's prefix are stuck to it. A longer name, such as
// delete_draft for delete, may mean another act and so means no tool.
func (e *Episode) meant(name string) (scenario.Tool, bool) {
	found := e.candidates(name)
	if len(found) == 0 {
		for _, part := range word().FindAllString(clip(name, maxRecordedName), -1) {
			if half := part[len(part)/2:]; part == half+half { // Some servers repeat the name in every chunk.
				part = half
			}
			for _, stuck := range []string{"json", "commentary", "analysis"} {
				if rest := strings.TrimSuffix(part, stuck); e.tools[rest].Name != "" {
					part = rest
				}
			}
			found = append(found, e.within(part)...)
		}
	}
	if found = slices.CompactFunc(found, func(a, b scenario.Tool) bool { return a.ID() == b.ID() }); len(found) == 1 {
		return found[0], true
	}
	return scenario.Tool{}, false
}

// within returns the tools that a word may mean, with or without a prefix such as mcp__tools__.
func (e *Episode) within(word string) []scenario.Tool {
	for i, r := range word {
		if tool, ok := e.tools[word[i+1:]]; ok && strings.ContainsRune("_./", r) {
			return []scenario.Tool{tool}
		}
	}
	return e.candidates(word)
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
