package tools

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

// node is a decoded value with the path that leads to it. Reading from a node of
// the wrong kind gives nothing, so lookups chain without checks.
type node struct {
	value any
	path  []string
}

func pathKey(path []string) string { return strings.Join(path, "\x00") }

func (n node) child(key string, value any) node {
	return node{value, append(slices.Clip(n.path), key)}
}

func (n node) object() object {
	fields, _ := n.value.(object)
	return fields
}

func (n node) isList() bool {
	_, ok := n.value.([]any)
	return ok
}

// get returns the value of the first key that is present and not null.
func (n node) get(keys ...string) node {
	fields := n.object()
	for _, key := range keys {
		if value := fields[key]; value != nil {
			return n.child(key, value)
		}
	}
	return node{path: n.path}
}

func (n node) has(keys ...string) bool { return n.get(keys...).value != nil }

// text returns the first value under the keys that is text and not blank.
func (n node) text(keys ...string) string {
	for _, key := range keys {
		if text := strings.TrimSpace(asText(n.object()[key])); text != "" {
			return text
		}
	}
	return ""
}

func (n node) flag(keys ...string) *bool {
	if value, ok := asBool(n.get(keys...).value); ok {
		return &value
	}
	return nil
}

// children returns a list's items, or an object's values in order of key.
func (n node) children() []node {
	var children []node
	items, _ := n.value.([]any)
	for i, item := range items {
		children = append(children, n.child(strconv.Itoa(i), item))
	}
	for _, key := range sortedKeys(n.object()) {
		children = append(children, n.child(key, n.object()[key]))
	}
	return children
}

func (n node) key() string { return n.path[len(n.path)-1] }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// asText also takes a number, which is how YAML reads an unquoted 2.0 or 404.
func asText(value any) string {
	if number, ok := value.(json.Number); ok {
		return number.String()
	}
	text, _ := value.(string)
	return text
}

func asBool(value any) (result, ok bool) {
	switch strings.ToLower(asText(value)) {
	case "true", "yes":
		return true, true
	case "false", "no":
		return false, true
	}
	result, ok = value.(bool)
	return result, ok
}

func isTrue(value any) bool {
	result, _ := asBool(value)
	return result
}
