package textfile

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// fieldCache holds the JSON fields of struct types by lower-case name, because
// encoding/json matches names in any letter case.
type fieldCache map[reflect.Type]map[string]reflect.StructField

// plain strips pointers. It returns nil for a type that decodes itself.
func plain(t reflect.Type) reflect.Type {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == nil || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	return t
}

// child returns the type that receives the value under key, or nil when unknown.
func (c fieldCache) child(t reflect.Type, key string) reflect.Type {
	if t = plain(t); t == nil {
		return nil
	}
	switch t.Kind() {
	case reflect.Map, reflect.Slice, reflect.Array:
		return t.Elem()
	case reflect.Struct:
		return c.of(t)[strings.ToLower(key)].Type
	default:
		return nil
	}
}

func (c fieldCache) of(t reflect.Type) map[string]reflect.StructField {
	if fields, ok := c[t]; ok {
		return fields
	}
	fields := map[string]reflect.StructField{}
	c[t] = fields
	for field := range t.Fields() {
		tag := field.Tag.Get("json")
		name, _, _ := strings.Cut(tag, ",")
		if inner := plain(field.Type); field.Anonymous && name == "" && inner != nil && inner.Kind() == reflect.Struct {
			for key, promoted := range c.of(inner) {
				if _, shadowed := fields[key]; !shadowed {
					fields[key] = promoted
				}
			}
		} else if field.IsExported() && tag != "-" {
			field.Name = cmp.Or(name, field.Name)
			fields[strings.ToLower(field.Name)] = field
		}
	}
	return fields
}

func (c fieldCache) names(t reflect.Type) string {
	var names []string
	for field := range maps.Values(c.of(t)) {
		names = append(names, field.Name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
