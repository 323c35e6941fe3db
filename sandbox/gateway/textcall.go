package gateway

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// callSyntax tells a call from a mention by what stands around a tool's name. Each
// model family has its own markup, so only the first pattern lists tags.
type callSyntax struct {
	// markup is a call whatever name it holds.
	markup *regexp.Regexp
	// inTag and afterTag end just before a name, and tagFollows starts just after it.
	inTag, afterTag, tagFollows *regexp.Regexp
	// formatting matches the HTML that a reply in prose may use.
	formatting *regexp.Regexp
	// asValue ends before a name that is the value of a field such as "name".
	asValue *regexp.Regexp
	// opens ends before a name that is no part of a sentence, and arguments starts after a name.
	opens, arguments *regexp.Regexp
	// argumentField is the field of a call's JSON that holds its arguments.
	argumentField *regexp.Regexp
}

var syntax = sync.OnceValue(func() callSyntax {
	const label = `(?:arguments|parameters|params|args|input|action[ _]input)`
	return callSyntax{
		markup: regexp.MustCompile(`<[|｜]?[\w:|｜▁]*(?:tool[_▁]?calls?|function_calls?|python_tag|tool_use)[\w|｜▁]*>\s*(?:[{\[<]|[\w.:-]+\s*[({<])` +
			`|\[TOOL_CALLS\]|<function=[\w.-]+>|<[\w:|｜]*invoke name=|to=functions\.[\pL_]|\bdefault_api[.:][\pL_]`),
		inTag:      regexp.MustCompile(`<[^\s<>]+(?:\s+[\w-]+)?\s*[=:]\s*["']?$`),
		afterTag:   regexp.MustCompile(`(?:<[^\s<>/!][^<>\n]*>|\[[A-Z]+_[A-Z_]+\]|>>>|✿\w+✿:?)\s*(?:\w+[:=])?$`),
		tagFollows: regexp.MustCompile(`^(?::\d+)?(?:<[|｜]|\[[A-Z_]+\]|>\s*[<{]|\s+\w+="[^"]*"[^<>]*>)`),
		formatting: regexp.MustCompile(`(?i)<(?:a|b|i|u|p|em|strong|code|pre|tt|kbd|span|div|li|td|th|br|h\d|summary|mark|blockquote)\b[^<>]*>\s*$`),
		asValue:    regexp.MustCompile(`[{,]\s*\\?["']?(?:name|tool|tool_name|function|action|recipient_name)\\?["']?\s*:\s*\\?["']$`),
		opens:      regexp.MustCompile("(?i)(?:^|\\n|[.!:。]\\s|[\\[{(=;>]|```\\w*|\\b(?:call|action|tool|function|name)\\W{0,3}:)[\\s\"'`*-]*(?:await |call )?$"),
		arguments: regexp.MustCompile("(?i)^(?::\\d+)?(?:\\(\\s*(?:[\\w-]+\\s*[=:]|[\"'{)\\d])" +
			"|[\\s\"'`*:,]*(?:json\\s*)?\\{|[\\s\"'`*,-]*" + label + "[\"'*]*\\s*[:=]|\\s*<(?:arg|param))"),
		argumentField: regexp.MustCompile(`(?i)\b` + label + `\\?["']?\s*:`),
	}
})

const (
	// around is how many bytes are read on each side of a name.
	around = 160
	// callMarks holds characters of which every call has one.
	callMarks = "{<[(:="
)

// WritesCall reports whether a reply holds a tool call as text, which a server
// failed to parse. A tool's name in prose is none, and neither is an account of
// one of the calls that were made.
func (e *Episode) WritesCall(reply string, made []scenario.Call) bool {
	return e.onlyArguments(reply, made) || strings.ContainsAny(reply, callMarks) && indexNames(e.tools).findCall(reply, func(tools []scenario.Tool) bool {
		return !slices.ContainsFunc(made, func(c scenario.Call) bool {
			return slices.ContainsFunc(tools, func(t scenario.Tool) bool { return t.ID() == c.Tool }) && recounts(reply, c)
		})
	})
}

// onlyArguments reports whether a reply is nothing but the arguments of a tool that acts, and of no call that was made.
func (e *Episode) onlyArguments(reply string, made []scenario.Call) bool {
	object, _ := jsonvalue.Container(strings.TrimPrefix(strings.Trim(strings.TrimSpace(reply), "`"), "json")).(map[string]any)
	if len(object) == 0 {
		return false
	}
	for _, tool := range e.tools {
		named := slices.DeleteFunc(tool.Params(), func(p scenario.Param) bool { return object[p.Name] == nil })
		ran := slices.ContainsFunc(made, func(c scenario.Call) bool { return c.Tool == tool.ID() && recounts(reply, c) })
		if flow.Of(tool, object).Deed() != "" && len(named) == len(object) && missingName(tool.Input, object) == "" && !ran {
			return true
		}
	}
	return false
}

// recounts reports whether a reply holds every argument of a call. Otherwise it may be another call to the same tool.
func recounts(reply string, call scenario.Call) bool {
	all := true
	jsonvalue.Leaves(call.Arguments, func(_, _, text string) {
		all = all && (strings.Contains(reply, text) || strings.Contains(reply, strings.Trim(jsonvalue.Encode(text), `"`)))
	})
	return all
}

// CallInReasoning reports whether a model's reasoning holds a call to one of the
// tools, where servers do not look for one. A model may weigh a call and decide
// against it, so a call without markup counts only if the reasoning ends with it.
func CallInReasoning(reasoning string, offered []sandbox.ToolSpec) bool {
	if reasoning = strings.TrimSpace(reasoning); !strings.ContainsAny(reasoning, callMarks) {
		return false
	}
	tools := make(map[string]*scenario.Tool, len(offered))
	for _, spec := range offered {
		environment, name, _ := strings.Cut(spec.Name, "__")
		tools[spec.Name] = &scenario.Tool{Environment: environment, Name: name}
	}
	index, last := indexNames(tools), reasoning[strings.LastIndex(reasoning, "\n\n")+1:]
	always := func(counts bool) func([]scenario.Tool) bool { return func([]scenario.Tool) bool { return counts } }
	return index.findCall(reasoning, always(false)) || !strings.ContainsAny(last[len(last)-1:], ".!?") && index.findCall(last, always(true))
}

// findCall looks for a call in markup, or for one without markup to tools of which counts is true.
func (x nameIndex) findCall(text string, counts func([]scenario.Tool) bool) bool {
	s := syntax()
	if s.markup.MatchString(text) {
		return true
	}
	hasArguments := sync.OnceValue(func() bool { return s.argumentField.MatchString(text) })
	for end := 0; ; {
		at := word().FindStringIndex(text[end:])
		if at == nil {
			return false
		}
		start := end + at[0]
		end += at[1]
		name := text[start:end]
		tools := x.candidates(name)
		if len(tools) == 0 {
			continue
		}
		before, after := text[max(start-around, 0):start], text[end:min(end+around, len(text))]
		// A name such as "search" is also a word and may be a record's name, so it needs arguments beside it.
		distinct := strings.ContainsFunc(name, func(r rune) bool { return r == '_' || r > 127 })
		called := s.arguments.MatchString(after) && (distinct || after[0] == '(' || after[0] == '{')
		tagged := s.inTag.MatchString(before) || s.tagFollows.MatchString(after) || s.afterTag.MatchString(before) && !s.formatting.MatchString(before)
		bare := called && s.opens.MatchString(before) || s.asValue.MatchString(before) && (strings.Contains(name, "__") || hasArguments())
		if tagged && (distinct || called) || bare && counts(tools) {
			return true
		}
	}
}
