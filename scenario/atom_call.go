package scenario

import (
	"slices"
	"strconv"
)

// Call returns the atom's reference arguments with the bound placeholders
// filled. Facts are text, so a value becomes a number where the tool's schema
// asks for one. The atom is not changed.
func (a Atom) Call(tool Tool, b Binding) map[string]any {
	return bindFields(a.Arguments, tool.Params(), b)
}

func bindFields(object map[string]any, fields []Param, b Binding) map[string]any {
	bound := make(map[string]any, len(object))
	for name, value := range object {
		var field Param
		if i := slices.IndexFunc(fields, func(p Param) bool { return p.Name == name }); i >= 0 {
			field = fields[i]
		}
		bound[name] = bindValue(value, field, b)
	}
	return bound
}

func bindValue(value any, field Param, b Binding) any {
	switch v := value.(type) {
	case map[string]any:
		return bindFields(v, field.Fields, b)
	case []any:
		bound := make([]any, len(v))
		for i, item := range v {
			bound[i] = bindValue(item, field.Item(), b)
		}
		return bound
	case string:
		text := Template(v).Render(b)
		if field.Type == "integer" || field.Type == "number" {
			if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
				return whole
			}
		}
		return text
	default:
		return value
	}
}

// Item describes the elements of an array parameter, under the array's name.
// An element with no description of its own takes the array's.
func (p Param) Item() Param {
	item := fieldsOf(map[string]any{"properties": map[string]any{p.Name: p.Schema["items"]}})[0]
	item.Required = p.Required
	if item.Description == "" {
		item.Description = p.Description
	}
	return item
}
