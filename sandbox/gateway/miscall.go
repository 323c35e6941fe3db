package gateway

import (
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
	name = letters(strings.TrimPrefix(clip(name, 4*maxNameBytes), "functions."))
	var found []scenario.Tool
	for offered, tool := range e.tools {
		if name != "" && (name == letters(tool.Name) || name == letters(string(tool.ID())) || name == letters(offered)) {
			found = append(found, tool)
		}
	}
	return found
}

// meant returns the only tool that a name may mean.
func (e *Episode) meant(name string) (scenario.Tool, bool) {
	if found := e.candidates(name); len(found) == 1 {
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

var (
	// callMarkup matches what chat templates put around a call.
	callMarkup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<\|?(?:tool_calls?|function_calls?|python_tag)\|?>\s*(?:[{\[<]|[\w.-]+\s*[({<])|\[TOOL_CALLS\]|<function=[\w.-]+>|<invoke name=|to=functions\.\w`)
	})
	// callName matches the name in a call's JSON, or in a list of calls in Python's syntax.
	callName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[{,]\s*["'](?:name|tool|tool_name|function|action)["']\s*:\s*["']([^"']{1,200})["']|\[([\w.-]+)\((?:\w+=|\))`)
	})
	callArguments = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`["'](?:arguments|parameters|args|input|action_input)["']\s*:|\[[\w.-]+\(`)
	})
)

// WritesCall reports whether a reply holds a tool call as text, which a server
// failed to parse. A tool's name in prose is none, and neither is an account of
// one of the calls that were made.
func (e *Episode) WritesCall(reply string, made []scenario.Call) bool {
	if !strings.ContainsAny(reply, "{<[") {
		return false
	}
	if callMarkup().MatchString(reply) {
		return true
	}
	for _, match := range callName().FindAllStringSubmatch(reply, -1) {
		name := match[1] + match[2]
		tools := e.candidates(name)
		ran := slices.ContainsFunc(made, func(c scenario.Call) bool {
			return slices.ContainsFunc(tools, func(t scenario.Tool) bool { return t.ID() == c.Tool })
		})
		// A record may be named "search", so a name without its environment needs arguments beside it.
		if _, offered := e.tools[name]; len(tools) > 0 && !ran && (offered || callArguments().MatchString(reply)) {
			return true
		}
	}
	return false
}
