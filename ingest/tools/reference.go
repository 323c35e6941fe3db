package tools

import (
	"net/url"
	"strconv"
	"strings"
)

// maxReferences is the longest chain of references that is followed.
const maxReferences = 32

// references resolves $ref within one document. It never opens a file or a URL.
type references struct {
	root any
	// named holds the schemas that have an $id, and by "#name" those with an $anchor.
	named map[string]any
}

// find looks in the schema that holds the reference, and then in the document.
func (r *references) find(ref string, schema any) (any, bool) {
	id, fragment, _ := strings.Cut(ref, "#")
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	roots := []any{schema, r.root}
	if id != "" {
		roots = []any{r.byName(id)}
	}
	for _, root := range roots {
		var target any
		switch {
		case root == nil:
		case fragment == "" || fragment[0] == '/':
			target = atPointer(root, fragment)
		default:
			target = r.byName("#" + fragment)
		}
		if target != nil {
			return target, true
		}
	}
	return nil, false
}

func (r *references) byName(name string) any {
	if r.named == nil {
		r.named = map[string]any{}
		r.index(r.root)
	}
	return r.named[name]
}

func (r *references) index(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			r.index(item)
		}
	case object:
		if id := asText(value["$id"]); id != "" {
			r.named[strings.TrimSuffix(id, "#")] = value
		}
		if anchor := asText(value["$anchor"]); anchor != "" {
			r.named["#"+anchor] = value
		}
		for _, key := range sortedKeys(value) {
			r.index(value[key])
		}
	}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func atPointer(value any, pointer string) any {
	for _, token := range strings.Split(pointer, "/")[1:] {
		switch parent := value.(type) {
		case object:
			value = parent[pointerEscapes.Replace(token)]
		case []any:
			index, err := strconv.Atoi(token)
			if err != nil || index < 0 || index >= len(parent) {
				return nil
			}
			value = parent[index]
		default:
			return nil
		}
	}
	return value
}

func (p *parser) warnUnresolved(at node, ref string) {
	// A URL's user and query may hold a secret.
	if address, err := url.Parse(ref); err == nil && address.Host != "" {
		address.User, address.RawQuery = nil, ""
		ref = address.String()
	}
	if strings.HasPrefix(ref, "#") {
		p.warnf(p.line(at), "$ref %.200q leads nowhere, so what it describes is left out", ref)
		return
	}
	p.warnf(p.line(at), "$ref %.200q is outside this file, so what it describes is left out; bundle the files into one", ref)
}
