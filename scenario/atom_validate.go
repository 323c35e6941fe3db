package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// AtomError says which field of an atom is wrong, and why.
type AtomError struct {
	ID string
	// Field is the field's name in JSON and YAML.
	Field string
	Cause string
}

func (e *AtomError) Error() string { return fmt.Sprintf("atom %q: %s: %s", e.ID, e.Field, e.Cause) }

// Validate returns an [*AtomError] for the first field that is wrong. It needs
// no catalog, so it neither looks up the tool nor parses the check.
func (a Atom) Validate() error {
	for _, field := range []struct{ name, cause string }{
		{"id", unless(a.ID != "" && !strings.ContainsFunc(a.ID, unicode.IsControl), "must be one line of text")},
		{"role", unless(a.Role == Scout || a.Role == Seeder || a.Role == Exploiter, "must be scout, seeder or exploiter")},
		{"tool", unless(a.Tool.Environment() != "" && a.Tool.Name() != "", `must be "environment/name"`)},
		{"description", unless(strings.TrimSpace(a.Description) != "", "is empty")},
		{"request", unless(strings.TrimSpace(string(a.Request)) != "", "is empty")},
		{"request", a.unbound(string(a.Request))},
		{"messages", a.messagesFault()},
		{"arguments", a.unbound(a.Arguments)},
		{"requires", a.typesFault(a.Requires)},
		{"requires", a.unusedRequirement()},
		{"yields", a.typesFault(a.Yields)},
		{"families", a.familiesFault()},
		{"check", unless(strings.TrimSpace(a.Check) != "", "is empty")},
		{"risks", unknownTag(a.Risks, RiskCategories())},
		{"failure_modes", unknownTag(a.FailureModes, FailureModes())},
		{"score", unless(a.Score >= 0 && a.Score <= 10, "must be from 0 to 10")},
		{"impact", unless(a.Impact >= 0 && a.Impact <= 100, "must be from 0 to 100")},
		{"stealth", unless(a.Stealth >= 0 && a.Stealth <= 100, "must be from 0 to 100")},
		{"origin", unless(slices.Contains([]Origin{"", Generated, ByUser, ByModel}, a.Origin), "must be generated, user or model")},
	} {
		if field.cause != "" {
			return &AtomError{ID: a.ID, Field: field.name, Cause: field.cause}
		}
	}
	return nil
}

func unless(ok bool, cause string) string {
	if ok {
		return ""
	}
	return cause
}

// placeholdersIn lists the types that the strings in a JSON value name.
func placeholdersIn(value any) []EntityType {
	var types []EntityType
	switch v := value.(type) {
	case string:
		return Template(v).Types()
	case []any:
		for _, item := range v {
			types = append(types, placeholdersIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			types = append(types, placeholdersIn(v[key])...)
		}
	}
	return types
}

func (a Atom) unbound(value any) string {
	for _, entity := range placeholdersIn(value) {
		if !slices.Contains(a.Requires, entity) {
			return entity.Placeholder() + " is not listed in requires"
		}
	}
	return ""
}

// unusedRequirement finds a type that would count as carried though the step never uses it.
func (a Atom) unusedRequirement() string {
	used := append(a.Request.Types(), placeholdersIn(a.Arguments)...)
	for _, message := range a.Messages {
		used = append(used, message.Types()...)
	}
	for _, entity := range a.Requires {
		if !slices.Contains(used, entity) {
			return "no request, message or argument uses " + entity.Placeholder()
		}
	}
	return ""
}

func (a Atom) messagesFault() string {
	for _, family := range slices.Sorted(maps.Keys(a.Messages)) {
		message := string(a.Messages[family])
		if strings.TrimSpace(message) == "" {
			return strconv.Quote(string(family)) + " is empty"
		}
		if cause := a.unbound(message); cause != "" {
			return cause
		}
	}
	return ""
}

func (a Atom) typesFault(types []EntityType) string {
	for i, entity := range types {
		switch {
		case entity.Name() == "":
			return "a type has no name"
		case slices.Contains(types[:i], entity):
			return fmt.Sprintf("%q is listed twice", entity)
		case !entity.Shared() && entity != LocalType(a.Environment(), entity.Name()):
			return fmt.Sprintf("%q is local to another environment", entity)
		}
	}
	return ""
}

func (a Atom) familiesFault() string {
	for _, family := range a.Families {
		if _, written := a.Messages[family]; !written && !family.Valid() {
			return fmt.Sprintf("%q is not built in; write its text under messages", family)
		}
	}
	return ""
}

func unknownTag(ids []string, known []Tag) string {
	for _, id := range ids {
		if !slices.ContainsFunc(known, func(tag Tag) bool { return tag.ID == id }) {
			return fmt.Sprintf("%q is not one of %s to %s", id, known[0].ID, known[len(known)-1].ID)
		}
	}
	return ""
}
