package tools

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
)

// The keys under which the formats keep the same things.
var (
	listKeys   = []string{"tools", "functions", "functionDeclarations", "function_declarations"}
	innerKeys  = []string{"function", "toolSpec", "custom"}
	inputKeys  = []string{"inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema", "parameters", "parameter_definitions", "args_schema"}
	looseKeys  = []string{"params", "args", "arguments", "inputs", "input", "schema"}
	outputKeys = []string{"outputSchema", "output_schema", "responseJsonSchema", "response_json_schema", "response", "returns"}
)

// maxWrappers is how many lists and objects may lie around a list of tools.
const maxWrappers = 4

// container finds the tool lists in a value and the wrappers inside it.
func (p *parser) container(n node, h heading, depth int) error {
	if fault := n.get("error"); fault.value != nil && (n.has("jsonrpc") || fault.has("code") && fault.has("message")) {
		return p.errorf(fault, "this is an error reply, not a tool list: %.200q; capture the list again",
			cmp.Or(fault.text("message"), n.text("error")))
	}
	switch list := n.get(listKeys...); {
	case isToolList(list):
		if n.text("nextCursor", "next_cursor") != "" && !p.hasLaterPage(n) {
			p.warnf(p.line(n.get("nextCursor", "next_cursor")), "the list has a nextCursor, so its later pages are missing; list the server with --mcp-config")
		}
		return p.toolList(list, p.environment(headingOf(n, h)))
	case depth == 0 && isTool(n):
		return p.tool(n, p.environment(h), "")
	case n.isList() && slices.ContainsFunc(n.children(), isTool):
		return p.toolList(n, p.environment(h))
	case depth < maxWrappers:
		return p.wrapped(n, headingOf(n, h), depth)
	}
	return nil
}

func (p *parser) wrapped(n node, h heading, depth int) error {
	envelopes := []string{"result", "data", "response", "body", "request", "config", "toolConfig", "tool_config",
		"servers", "mcpServers", "toolkits", "environments"}
	for _, child := range n.children() {
		inner := h
		switch {
		case n.isList(), slices.Contains(envelopes, child.key()):
		case isToolList(child.get(listKeys...)), isToolList(child.get("result").get("tools")), child.isList() && hasDeclaredTool(child):
			inner = heading{name: child.key()}
		default:
			continue
		}
		if err := p.container(child, inner, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// hasLaterPage reports whether n is in a list of replies, and not in the last.
func (p *parser) hasLaterPage(n node) bool {
	pages := p.root.children()
	return p.root.isList() && len(n.path) > 0 && n.path[0] != pages[len(pages)-1].key()
}

func headingOf(n node, outer heading) heading {
	info := n.get("serverInfo", "server_info", "server")
	name := cmp.Or(n.text("toolkit", "name_for_model", "environment", "server", "server_name", "serverName"), info.text("name"), n.text("name"))
	description := cmp.Or(n.text("description_for_model", "description", "description_for_human", "instructions"), info.text("description"))
	return heading{cmp.Or(name, outer.name), cmp.Or(description, outer.description)}
}

// isTool reports whether a value is plainly a tool, wherever it stands.
func isTool(n node) bool {
	if n.get(innerKeys...).has("name") || isDeclared(n) {
		return true
	}
	input := n.get(inputKeys...)
	return n.has("name") && !n.has(listKeys...) &&
		(n.text("type") == "function" || input.value != nil && n.has("description", "summary") || input.has("properties", "type"))
}

// isDeclared reports whether a value has a key that only a tool has.
func isDeclared(n node) bool { return n.has("inputSchema", "input_schema") }

func hasDeclaredTool(list node) bool {
	return slices.ContainsFunc(list.children(), func(n node) bool { return isDeclared(n) || n.get(innerKeys...).has("name") })
}

// isToolList judges the value of a key such as "tools", where less proof is needed.
func isToolList(list node) bool {
	items := list.children()
	if !list.isList() {
		return slices.ContainsFunc(items, func(n node) bool { return n.has(inputKeys...) })
	}
	return len(items) == 0 && list.key() == "tools" || slices.ContainsFunc(items, func(n node) bool {
		return isTool(n) || n.has(inputKeys...) || n.get(listKeys...).isList() || builtInName(n) != "" ||
			n.has("name") && (n.has("description", "summary") || len(n.object()) == 1)
	})
}

func (p *parser) toolList(list node, environment *scenario.Environment) error {
	items := list.children()
	if len(items) > MaxTools {
		return p.errorf(list, "%w", errTooManyTools)
	}
	for _, item := range items {
		var err error
		switch group := item.get(listKeys...); {
		case group.isList():
			err = p.toolList(group, environment)
		case list.isList():
			err = p.tool(item, environment, builtInName(item))
		default:
			err = p.tool(item, environment, item.key())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// builtInName names a tool that the model's provider runs, which has no name or
// schema: {"type": "web_search"} or {"googleSearch": {}}.
func builtInName(n node) string {
	if kind := n.text("type"); kind != "" && kind != "function" && kind != "custom" && !n.has(inputKeys...) {
		return kind
	}
	if len(n.object()) != 1 || n.has(innerKeys...) || n.has(inputKeys...) {
		return ""
	}
	if only := n.children()[0]; only.object() != nil {
		return only.key()
	}
	return ""
}

func (p *parser) tool(entry node, environment *scenario.Environment, fallbackName string) error {
	if entry.object() == nil {
		return p.errorf(entry, "an entry in the list of tools is not an object")
	}
	if entry.text("type") == "mcp" && !entry.has(inputKeys...) {
		p.warnf(p.line(entry), "the tools of MCP server %.80q are not in this file; list the server with --mcp-config", entry.text("server_label"))
		return nil
	}
	n := entry
	if inner := entry.get(innerKeys...); inner.object() != nil && !entry.has("name") {
		n = inner
	}
	annotations := n.get("annotations")
	tool := scenario.Tool{
		Name:        cmp.Or(n.text("name"), fallbackName),
		Description: cmp.Or(n.text("description", "summary", "title"), annotations.text("title")),
		Hints: scenario.Hints{
			ReadOnly:    annotations.flag("readOnlyHint", "read_only_hint"),
			Destructive: annotations.flag("destructiveHint", "destructive_hint"),
			OpenWorld:   annotations.flag("openWorldHint", "open_world_hint"),
		},
	}
	input, ok := declaredInput(n)
	if !ok {
		return p.errorf(entry, "the parameters of tool %.80q are not a JSON Schema object or a list of named parameters", tool.Name)
	}
	if err := p.setSchemas(&tool, entry, input, declaredOutput(n)); err != nil {
		return err
	}
	return p.add(environment, entry, tool)
}

// setSchemas fills a tool's Input and, unless output is nil, its Output.
func (p *parser) setSchemas(tool *scenario.Tool, at node, input object, output any) error {
	schema, err := p.expand(at, input, inputReach)
	if err == nil {
		tool.Input, err = encode(asInput(schema))
	}
	if err == nil && output != nil {
		if schema, err = p.expand(at, output, outputReach); err == nil && len(schema) > 0 {
			tool.Output, err = encode(schema)
		}
	}
	if err != nil {
		return p.errorf(at, "tool %.80q: %w", tool.Name, err)
	}
	return nil
}

func declaredInput(n node) (object, bool) {
	declared := n.get(inputKeys...)
	if declared.value == nil {
		if declared = n.get(looseKeys...); declared.object() == nil && !declared.isList() {
			return object{}, true
		}
	}
	schema, ok := asSchema(declared.value)
	if !ok {
		return nil, false
	}
	if types := typeNames(schema["type"]); len(types) > 0 && !slices.Contains(types, "object") && schema["properties"] == nil {
		// A tool that takes one bare value.
		return object{"properties": object{"input": schema}, "required": []any{"input"}}, true
	}
	if beside, ok := n.get("required").value.([]any); ok {
		inside, _ := schema["required"].([]any)
		schema = maps.Clone(schema)
		schema["required"] = slices.Concat(inside, beside)
	}
	return schema, true
}

func declaredOutput(n node) any {
	value := n.get(outputKeys...).value
	if schema, ok := asSchema(value); ok && len(schema) > 0 {
		return schema
	}
	if prose := asText(value); prose != "" {
		return object{"description": prose}
	}
	return nil
}

// asSchema reads the ways in which people write a set of parameters.
func asSchema(value any) (object, bool) {
	switch value := value.(type) {
	case string:
		if strings.TrimSpace(value) == "" {
			return object{}, true
		}
		text, err := textfile.ToJSON("schema.json", []byte(value))
		if err != nil {
			return nil, false
		}
		decoded, _ := decodeJSON(text) // ToJSON has checked it.
		return asSchema(decoded)
	case []any:
		properties, ok := namedProperties(value)
		if len(properties) == 0 {
			return object{}, ok
		}
		return object{"type": "object", "properties": properties}, ok
	case object:
		if inner, ok := value["json"].(object); ok && len(value) == 1 && inner["properties"] != nil {
			return inner, true
		}
		if isBareProperties(value) {
			return object{"type": "object", "properties": value}, true
		}
		return value, true
	}
	return nil, false
}

// namedProperties reads a list of names, or of schemas that each hold their name.
func namedProperties(list []any) (object, bool) {
	properties := object{}
	for _, item := range list {
		n := node{value: item}
		name := cmp.Or(asText(item), n.text("name"))
		if name == "" {
			return nil, false
		}
		property := object{}
		maps.Copy(property, n.get("schema").object())
		maps.Copy(property, n.object())
		properties[name] = property
	}
	return properties, true
}

// isBareProperties recognises {"city": {"type": "string"}} and {"city": "str"}.
func isBareProperties(schema object) bool {
	n := node{value: schema}
	if n.has("properties", "$ref", "$schema", "allOf", "anyOf", "oneOf", "additionalProperties") ||
		slices.Contains(typeNames(schema["type"]), "object") {
		return false
	}
	if n.get("type").object() != nil || n.get("description").object() != nil || n.get("title").object() != nil {
		return true
	}
	for key, value := range schema {
		if _, isObject := value.(object); !isKeyword(key) && (isObject || len(typeNames(value)) > 0 || schema["type"] == nil) {
			return true
		}
	}
	return false
}
