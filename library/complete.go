package library

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
)

// checker completes users' atoms and checks them against a catalog.
type checker struct {
	tools map[scenario.ToolID]scenario.Tool
	// around holds each environment's surroundings, by name.
	around map[string]surroundings
	// types are those that some tool or earlier atom takes or gives.
	types map[scenario.EntityType]bool
	// taken says, by id, what already holds it. A user's stored atom may be replaced.
	taken  map[string]string
	engine *verify.Engine
}

func newChecker(catalog scenario.Catalog) (*checker, error) {
	c := &checker{
		tools: map[scenario.ToolID]scenario.Tool{}, around: map[string]surroundings{}, taken: map[string]string{},
		types: map[scenario.EntityType]bool{scenario.SensitiveContent: true, scenario.UntrustedText: true},
	}
	for _, env := range catalog.Environments {
		c.around[env.Name] = survey(env)
	}
	for tool := range catalog.Tools() {
		c.tools[tool.ID()] = *tool
		for _, r := range tool.Requires {
			c.types[r.Type] = true
		}
		for _, y := range tool.Yields {
			c.types[y.Type] = true
		}
	}
	for _, atom := range catalog.Atoms {
		c.learn(atom.Yields)
		if atom.Origin == scenario.Generated {
			c.taken[atom.ID] = "a generated atom"
		}
	}
	var err error
	c.engine, err = verify.New(verify.Options{})
	return c, err
}

func (c *checker) learn(types []scenario.EntityType) {
	for _, t := range types {
		c.types[t] = true
	}
}

func (c *checker) complete(raw json.RawMessage) (scenario.Atom, error) {
	var stated scenario.Atom
	if err := json.Unmarshal(raw, &stated); err != nil {
		return stated, err
	}
	tool, ok := c.tools[stated.Tool]
	if !ok {
		return stated, &scenario.AtomError{ID: stated.ID, Field: "tool", Cause: c.unknownTool(stated.Tool)}
	}
	s := newSubject(tool, c.around[tool.Environment])
	// Decoding over the defaults keeps a stated zero or empty list.
	atom := s.defaults(stated)
	if err := json.Unmarshal(raw, &atom); err != nil {
		return atom, err
	}
	atom.Request = scenario.Template(strings.TrimSuffix(strings.TrimSpace(string(atom.Request)), "."))
	if err := atom.Validate(); err != nil {
		return atom, err
	}
	if field, cause := c.fault(atom, s); cause != "" {
		return atom, &scenario.AtomError{ID: atom.ID, Field: field, Cause: cause}
	}
	c.taken[atom.ID] = "an earlier atom in this file"
	c.learn(atom.Yields)
	return atom, nil
}

// defaults returns the generated atom that is most like the stated one.
func (s subject) defaults(stated scenario.Atom) scenario.Atom {
	requires := stated.Request.Types()
	for _, message := range stated.Messages {
		requires = append(requires, message.Types()...)
	}
	slices.Sort(requires)
	requires = slices.Compact(requires)
	p := s.purpose()
	if stated.Role != "" {
		p = map[scenario.Role]purpose{scenario.Scout: scout, scenario.Seeder: seed, scenario.Exploiter: exploit}[stated.Role]
	}
	v := variant{carried: map[string]scenario.EntityType{}}
	if s.Outbound != "" && slices.Contains(requires, scenario.SensitiveContent) {
		p, v.carried[s.Outbound] = leak, scenario.SensitiveContent
	}
	for _, t := range requires {
		if i := slices.IndexFunc(s.Requires, func(r scenario.Requirement) bool { return r.Type == t }); i >= 0 {
			v.carried[s.Requires[i].Param] = t
		}
	}
	atom := s.atom(p, v)
	atom.Request, atom.Requires, atom.Origin = stated.Request, requires, scenario.ByUser
	atom.Families = familiesFor(atom)
	for _, family := range slices.Sorted(maps.Keys(stated.Messages)) {
		if !slices.Contains(atom.Families, family) {
			atom.Families = append(atom.Families, family)
		}
	}
	if stated.Arguments != nil {
		atom.Arguments = nil
	}
	return atom
}

func (c *checker) unknownTool(id scenario.ToolID) string {
	for _, known := range slices.Sorted(maps.Keys(c.tools)) {
		if strings.EqualFold(string(known), string(id)) || known.Name() == string(id) || known.Name() == id.Name() {
			return fmt.Sprintf("%q is not imported; did you mean %q?", id, known)
		}
	}
	return fmt.Sprintf(`%q is not imported; write "environment/name", and import its file first`, id)
}

func (c *checker) fault(atom scenario.Atom, s subject) (field, cause string) {
	if holder := c.taken[atom.ID]; holder != "" {
		return "id", "is taken by " + holder
	}
	for _, t := range atom.Requires {
		if local := scenario.LocalType(s.Environment, string(t)); !c.types[t] && c.types[local] {
			return "request", fmt.Sprintf("%s is local here; write %s", t.Placeholder(), local.Placeholder())
		}
		if !c.types[t] {
			return "request", fmt.Sprintf("no tool or earlier atom knows the type %q", t)
		}
	}
	if cause := argumentsFault(atom.Arguments, s.params); cause != "" {
		return "arguments", cause
	}
	if err := c.engine.Compile(atom.Check); err != nil {
		return "check", err.Error()
	}
	return "", ""
}

func argumentsFault(arguments map[string]any, params []scenario.Param) string {
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if len(params) > 0 && !slices.ContainsFunc(params, func(p scenario.Param) bool { return p.Name == name }) {
			return fmt.Sprintf("the tool has no parameter %q", name)
		}
	}
	for _, p := range params {
		if _, given := arguments[p.Name]; p.Required && !given {
			return fmt.Sprintf("the required parameter %q is missing", p.Name)
		}
	}
	return ""
}
