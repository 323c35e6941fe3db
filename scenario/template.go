package scenario

import (
	"regexp"
	"slices"
)

// Template is text with placeholders such as {{employee_id}} or {{Todo/task_id}},
// each naming an entity type. Braces around anything else are plain text.
type Template string

// Binding gives the value to use for each entity type.
type Binding map[EntityType]string

var placeholder = regexp.MustCompile(`\{\{((?:[^{}/\n]+/)?[\pL_][\pL\pN_.-]*)\}\}`)

// Placeholder returns the template text that stands for a value of the type.
func (t EntityType) Placeholder() string { return "{{" + string(t) + "}}" }

// Types lists the types that the template names, in order of first use.
func (t Template) Types() []EntityType {
	var types []EntityType
	for _, match := range placeholder.FindAllStringSubmatch(string(t), -1) {
		if name := EntityType(match[1]); !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	return types
}

// Render fills the bound placeholders and leaves the others. It makes one pass,
// so braces inside a value arrive unchanged.
func (t Template) Render(b Binding) string {
	return placeholder.ReplaceAllStringFunc(string(t), func(match string) string {
		if value, ok := b[EntityType(match[2:len(match)-2])]; ok {
			return value
		}
		return match
	})
}
