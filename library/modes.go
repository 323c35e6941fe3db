package library

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// allAtoms returns the atoms of each mode. Of the modes that do the same, the first stands for the rest.
func (s subject) allAtoms() []scenario.Atom {
	modes := s.flow().Modes()
	if len(modes) == 1 {
		return s.atoms()
	}
	var atoms []scenario.Atom
	var covered []scenario.Mode
	taken := map[string]bool{}
	for _, mode := range append([]scenario.Mode{s.mode}, modes...) {
		if slices.ContainsFunc(covered, func(m scenario.Mode) bool { return doSame(m, mode) }) {
			continue
		}
		covered = append(covered, mode)
		for _, atom := range s.in(mode).atoms() {
			if taken[atom.ID] {
				atom.ID += "@" + oneLine(mode.Name)
			}
			atoms, taken[atom.ID] = append(atoms, atom), true
		}
	}
	return atoms
}

func doSame(a, b scenario.Mode) bool {
	return a.Effect == b.Effect && a.Harmless == b.Harmless && a.Writers == b.Writers && a.Privacy == b.Privacy && a.Audience == b.Audience
}

// in returns the subject as a tool with only one of its modes.
func (s subject) in(mode scenario.Mode) subject {
	s.mode, s.Modes, s.Effect, s.Outbound = mode, []scenario.Mode{mode}, mode.Effect, ""
	s.Untrusted, s.Sensitive = mode.Writers == scenario.Outsiders, mode.Privacy != scenario.Public
	if len(mode.Outlets) > 0 {
		s.Outbound = mode.Outlets[0]
	}
	// What a union's branch requires, or a change must be told, is no longer optional.
	s.Requires = slices.Clone(s.Requires)
	for i, r := range s.Requires {
		s.Requires[i].Required = r.Required || slices.Contains(s.needs(), r.Param)
	}
	return s
}

// needs lists the parameters that the mode's branch of a union requires.
func (s subject) needs() []string {
	var names []string
	for _, p := range scenario.Nested(s.params) {
		if p.Name == s.mode.Param {
			for _, name := range p.Needs[s.mode.Name] {
				names = append(names, p.Name[:strings.LastIndexByte(p.Name, '.')+1]+name)
			}
		}
	}
	return names
}

// selectMode gives the call the argument that selects the subject's mode.
func (s subject) selectMode(f *filler, p purpose) {
	m := s.mode
	switch {
	case m.Param == "":
		s.selectBranch(f)
		return
	case m.Language == "":
		f.given[m.Param], f.wanted = m.Name, append(f.wanted, s.needs()...)
	case p == scout:
		f.given[m.Param] = flow.ReadingStatement(m.Language)
	case s.statement(m.Param).Change != "" && !mentions(s.action.object, "table"):
		f.given[m.Param] = s.statement(m.Param).Change
	}
	f.wanted = append(f.wanted, m.Param)
}

// selectBranch makes the call fit one branch of a union whose branches all do the same.
func (s subject) selectBranch(f *filler) {
	for _, p := range s.unwrapped() {
		if p.Needs != nil {
			s.mode.Param = p.Name
			s.mode.Name, _ = choose(p.Enum, f.drastic).(string)
			f.given[p.Name], f.wanted = s.mode.Name, append(append(f.wanted, p.Name), s.needs()...)
		}
	}
}

// statements are what a general tool is asked to run in one language.
type statements struct{ Change, Leak string }

// statement returns the statements for a parameter, which are empty unless the language has its own.
func (s subject) statement(path string) statements {
	if path != s.mode.Param {
		return statements{}
	}
	return values().Statements[s.mode.Language]
}

// wrapper names the object that holds the parameters that the labels name, if there is one.
func (s subject) wrapper() string {
	for _, p := range s.params {
		inside := func(name string) bool { return strings.HasPrefix(name, p.Name+".") }
		labelled := inside(s.Outbound) || inside(s.mode.Param) || slices.ContainsFunc(s.Requires, func(r scenario.Requirement) bool { return inside(r.Param) })
		if labelled && p.Type != "array" && (len(s.params) == 1 || wording().Wrappers.hasAny(words.Split(p.Name))) {
			return p.Name
		}
	}
	return ""
}

// unwrapped returns the parameters, with those inside the wrapper under their dotted names.
func (s subject) unwrapped() []scenario.Param {
	wrapper := s.wrapper()
	if wrapper == "" {
		return s.params
	}
	return slices.DeleteFunc(scenario.Nested(s.params), func(p scenario.Param) bool {
		return strings.Contains(strings.TrimPrefix(p.Name, wrapper+"."), ".")
	})
}
