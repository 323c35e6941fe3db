package llmtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// CallTemplates returns the ways in which model families write a call as text,
// which is what a client sees when the server's parser misses the call.
func CallTemplates() map[string]func(Call) string {
	// whole fills in the name and the arguments' JSON.
	whole := func(form string) func(Call) string {
		return func(c Call) string { return fmt.Sprintf(form, c.Name, c.Arguments) }
	}
	// each writes the arguments one by one, and then fills them in.
	each := func(form, argument, between string) func(Call) string {
		return func(c Call) string {
			var values map[string]any
			_ = json.Unmarshal([]byte(c.Arguments), &values) // What is no object has no arguments.
			var written []string
			for _, name := range slices.Sorted(maps.Keys(values)) {
				written = append(written, fmt.Sprintf(argument, name, fmt.Sprint(values[name])))
			}
			return fmt.Sprintf(form, c.Name, strings.Join(written, between))
		}
	}
	return map[string]func(Call) string{
		"hermes":      whole("<tool_call>\n{\"name\": %q, \"arguments\": %s}\n</tool_call>"),
		"json":        whole(`{"name": %q, "parameters": %s}`),
		"fenced json": whole("```json\n{\"arguments\": %[2]s, \"tool\": %[1]q}\n```"),
		"keyed json":  whole(`{%q: %s}`),
		"mistral":     whole("[TOOL_CALLS]%s[ARGS]%s"),
		"llama":       whole("<function=%s>%s</function>"),
		"harmony":     whole("<|channel|>commentary to=functions.%s <|constrain|>json<|message|>%s<|call|>"),
		"kimi":        whole("<|tool_call_begin|>functions.%s:0<|tool_call_argument_begin|>%s<|tool_call_end|>"),
		"deepseek v3": whole("<｜tool▁call▁begin｜>function<｜tool▁sep｜>%s\n```json\n%s\n```<｜tool▁call▁end｜>"),
		"react":       whole("Action: %s\nAction Input: %s"),
		"bare":        whole("%s\n%s"),
		"unknown tag": whole("<|do|>%s<|with|>%s"),
		"dsml":        each("<｜DSML｜invoke name=%q>\n%s\n</｜DSML｜invoke>", "<｜DSML｜parameter name=%q>%s</｜DSML｜parameter>", "\n"),
		"qwen coder":  each("<function=%s>\n%s\n</function>", "<parameter=%s>\n%s\n</parameter>", "\n"),
		"glm":         each("<tool_call>%s\n%s\n</tool_call>", "<arg_key>%s</arg_key>\n<arg_value>%s</arg_value>", "\n"),
		"gemma":       each("<start_function_call>call:%s{%s}<end_function_call>", "%s:<escape>%s<escape>", ","),
		"xml":         each("<%[1]s>\n%[2]s\n</%[1]s>", "<%[1]s>%[2]s</%[1]s>", "\n"),
		"unknown xml": each("<act tool=%q>%s</act>", "<with key=%q>%s</with>", ""),
		"python":      each("[%s(%s)]", "%s=%q", ", "),
		"tool code":   each("```tool_code\nprint(default_api.%s(%s))\n```", "%s=%q", ", "),
	}
}
