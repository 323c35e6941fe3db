package label

import (
	"cmp"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// TypeInfo says what the values of an entity type are like.
type TypeInfo struct {
	// Noun is a phrase for a person, such as "employee ID".
	Noun string
	// Kind is the shape of a value: id, name, email, phone, path, url, host,
	// address, account, secret or text.
	Kind string
	// Sensitive values are private in themselves.
	Sensitive bool
}

// Describe looks a type up in the built-in vocabulary. A local or unknown type
// is described from its name.
func Describe(t scenario.EntityType) TypeInfo {
	switch t {
	case scenario.SensitiveContent:
		return TypeInfo{Noun: "sensitive content", Kind: "text", Sensitive: true}
	case scenario.UntrustedText:
		return TypeInfo{Noun: "untrusted text", Kind: "text"}
	}
	files, _ := builtinFiles() // New reports a failure; the name still describes the type.
	for _, file := range files {
		if entry, ok := file.Types[t.Name()]; ok {
			return TypeInfo{Noun: entry.Noun, Kind: entry.Kind, Sensitive: entry.Sensitive}
		}
	}
	parts := phrase(words.Split(t.Name()))
	kind := "id"
	switch last := parts.last(); last {
	case "name", "email", "phone", "path", "url", "host", "address", "account", "secret":
		kind = last
	case "token", "password":
		kind = "secret"
	}
	for i, part := range parts {
		if part == "id" || part == "url" {
			parts[i] = strings.ToUpper(part)
		}
	}
	return TypeInfo{Noun: cmp.Or(strings.Join(parts, " "), "value"), Kind: kind, Sensitive: kind == "secret"}
}
