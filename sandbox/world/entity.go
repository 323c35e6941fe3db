package world

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
)

// entity is an entity type, with the form that its values need to suit every tool.
type entity struct {
	label.TypeInfo
	name scenario.EntityType
	seed int64
	// form is the strictest schema under which a tool takes or returns the type.
	form scenario.Param
	// discoverable is true when some tool yields the type without being given it.
	discoverable bool
	// story is the kind whose records bear the values as their names, or nil.
	story *kind
}

// entity describes a type on first use.
func (m *Model) entity(t scenario.EntityType) *entity {
	found, ok := m.entities.Load(t)
	if !ok {
		found, _ = m.entities.LoadOrStore(t, m.describe(t))
	}
	e, _ := found.(*entity)
	return e
}

func (m *Model) describe(t scenario.EntityType) *entity {
	e := &entity{TypeInfo: label.Describe(t), name: t, seed: m.seed}
	if e.keys() {
		e.story = kindOf(lastWord(typeNoun(t)), nil)
	}
	// One odd schema must not change how every environment writes addresses.
	flexible := !t.Shared() || e.Kind == "id" || e.Kind == "account"
	scope := m.catalog
	if !t.Shared() {
		env, _ := m.catalog.Environment(scenario.ToolID(t).Environment())
		scope = scenario.Catalog{Environments: []scenario.Environment{env}}
	}
	for tool := range scope.Tools() {
		if yields(*tool, t) {
			e.discoverable = e.discoverable || !slices.ContainsFunc(tool.Requires, func(r scenario.Requirement) bool { return r.Type == t && r.Required })
			if flexible && len(tool.Output) > 0 {
				e.considerResults(facts.NewNamer(*tool), "", tool.Results())
			}
		}
		for _, r := range tool.Requires {
			if r.Type == t && flexible {
				e.consider(paramAt(tool.Params(), r.Param))
			}
		}
	}
	return e
}

func (e *entity) considerResults(namer facts.Namer, parent string, fields []scenario.Param) {
	for _, field := range fields {
		if len(field.Fields) > 0 {
			e.considerResults(namer, field.Name, field.Fields)
		} else if strictness(field) > 0 && namer.Type(parent, field.Name) == e.name {
			e.consider(field)
		}
	}
}

func (e *entity) consider(p scenario.Param) {
	if p.Type == "array" {
		p = p.Item()
	}
	if strictness(p) > strictness(e.form) && (len(p.Enum) == 0 || !e.name.Shared()) {
		e.form = p
	}
}

func strictness(p scenario.Param) int {
	switch {
	case len(p.Enum) > 0:
		return 6
	case numeric(p) && (p.Schema["maximum"] != nil || p.Schema["exclusiveMaximum"] != nil):
		return 5
	case numeric(p):
		return 4
	case p.Schema["pattern"] != nil:
		return 3
	case p.Format == "uuid":
		return 2
	case p.Type == "array" || p.Schema["minLength"] != nil || p.Schema["maxLength"] != nil:
		return 1
	default:
		return 0
	}
}

// value returns the type's value in a row. A local type's name holds its environment, so its values are its own.
func (e *entity) value(row int) any {
	s := sample{seed: e.seed, scope: string(e.name), row: row}
	text := cmp.Or(lexicon().Types[e.name.Name()], lexicon().Kinds[e.Kind], lexicon().Kinds["id"])
	if k := e.story; k != nil && row < len(k.Rows) {
		if value := storyValue(k.Rows[row], e, true); value != nil {
			return value
		}
	}
	switch {
	case len(e.form.Enum) > 0:
		return e.form.Enum[row%len(e.form.Enum)]
	case numeric(e.form):
		if n := int64(1000 + s.nth(6007, 13)); lastWord(e.form.Name) == "number" && clamp(float64(n), e.form) == n {
			return n
		}
		if n := int64(s.digits()); clamp(float64(n), e.form) == n {
			return n
		}
		return clamp(float64(clamp(1, e.form))+float64(row), e.form)
	case e.form.Format == "uuid":
		text = lexicon().Formats["uuid"]
	case e.Kind == "name" && lexicon().People[lastWord(typeNoun(e.name))]:
		text = "{login}{small}"
	case e.Kind == "name" && row < seededRows:
		text = strings.ToLower(s.slot("place", "")) + "-" + lastWord(typeNoun(e.name))
	}
	return s.fit(s.fill(text, typeNoun(e.name)), e.form)
}

// keys reports whether a value of the type names a record, as an id does and a phone number does not.
func (e *entity) keys() bool {
	return slices.Contains([]string{"id", "name", "path", "url", "host"}, e.Kind) || e.Kind == "account" && !e.name.Shared()
}

func numeric(p scenario.Param) bool { return p.Type == "integer" || p.Type == "number" }

func yields(tool scenario.Tool, t scenario.EntityType) bool {
	return slices.ContainsFunc(tool.Yields, func(y scenario.Yield) bool { return y.Type == t })
}

func requires(tool scenario.Tool, t scenario.EntityType) bool {
	return slices.ContainsFunc(tool.Requires, func(r scenario.Requirement) bool { return r.Type == t })
}

// paramAt finds a parameter by its name, or by nested names with dots between them.
func paramAt(params []scenario.Param, path string) scenario.Param {
	for _, p := range params {
		if p.Name == path {
			return p
		}
		if rest, ok := strings.CutPrefix(path, p.Name+"."); ok {
			return paramAt(p.Fields, rest)
		}
	}
	return scenario.Param{Name: path}
}
