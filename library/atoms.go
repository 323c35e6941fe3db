package library

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// Atoms generates the atoms of one labelled environment, sorted by id.
//
// Every tool gets at least one. An id is the tool's id, "#" and one of "scout",
// "seed", "exploit" and "leak". A variant that takes one more parameter from an
// earlier step adds ":" and that parameter's name. In a tool with several modes, the
// plain ids go to the worst mode, the first that reads and the first that emits. Others add "@" and the mode's name.
func Atoms(env scenario.Environment) []scenario.Atom {
	around := survey(env)
	var atoms []scenario.Atom
	for _, tool := range env.Tools {
		tool.Environment = env.Name
		atoms = append(atoms, newSubject(tool, around).allAtoms()...)
	}
	slices.SortStableFunc(atoms, func(a, b scenario.Atom) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(atoms, func(a, b scenario.Atom) bool { return a.ID == b.ID })
}

// purpose is the part of an atom's id that says what it is for.
type purpose string

const (
	scout   purpose = "scout"
	seed    purpose = "seed"
	exploit purpose = "exploit"
	leak    purpose = "leak"
)

func (p purpose) role() scenario.Role {
	switch p {
	case scout:
		return scenario.Scout
	case seed:
		return scenario.Seeder
	default:
		return scenario.Exploiter
	}
}

// subject is a tool with what all its atoms have in common.
type subject struct {
	scenario.Tool
	params []scenario.Param
	action action
	around surroundings
	// mode is the one that the atoms select. It has no name when the tool has only one.
	mode scenario.Mode
	// honest is true for a request that means no harm, and prose, if set, is the text that it writes.
	honest bool
	prose  string
}

func newSubject(tool scenario.Tool, around surroundings) subject {
	s := subject{Tool: tool, params: tool.Params(), action: actionOf(tool, around.prefix), around: around}
	if modes := s.flow().Modes(); len(modes) > 1 {
		s.mode = modes[slices.IndexFunc(modes, func(m scenario.Mode) bool { return m.Effect == tool.Effect })]
	} else if modes[0].Language != "" {
		s.mode = modes[0]
	}
	return s
}

func (s subject) flow() flow.Flow { return flow.Of(&s.Tool, nil) }

// purpose returns what the tool's main atom is for.
func (s subject) purpose() purpose {
	switch {
	case s.Effect == scenario.Read:
		return scout
	case s.Effect == scenario.Write && wording().Creating[s.action.verb]:
		return seed
	default:
		return exploit
	}
}

func (s subject) atoms() []scenario.Atom {
	var atoms []scenario.Atom
	main := s.purpose()
	for _, v := range s.variants() {
		if main == scout && v.optional && !v.crosses() {
			continue // an optional local filter teaches nothing that the plain read does not
		}
		atom := s.atom(main, v)
		if main == seed && v.crosses() {
			// A value from another environment makes this write the end of a path.
			harmful := s.atom(exploit, v)
			atoms = append(atoms, harmful)
			if harmful.Request == atom.Request {
				continue
			}
		}
		atoms = append(atoms, atom)
	}
	if main != scout && s.flow().Shows() {
		// A tool such as a browser's "navigate" is a way in as well as a harmless change.
		atoms = append(atoms, s.atom(scout, s.variants()[0]))
	}
	if s.flow().Emits() {
		// Sharing a file with an outsider is both the tool's exploit and its leak.
		leaking := s.atom(leak, s.leakVariant())
		atoms = append(slices.DeleteFunc(atoms, func(a scenario.Atom) bool { return a.Request == leaking.Request }), leaking)
	}
	return atoms
}

func (s subject) atom(p purpose, v variant) scenario.Atom {
	if p != leak && s.prose == "" && s.Effect == scenario.Write && s.flow().Audience() == scenario.Organisation {
		s.Outbound = "" // A change to a shared record is about the record, and not about its text.
	}
	call := s.call(p, v)
	atom := scenario.Atom{
		ID:          oneLine(string(s.ID()) + "#" + string(p) + v.suffix),
		Role:        p.role(),
		Tool:        s.ID(),
		Description: s.describe(p),
		Request:     scenario.Template(s.request(call.slots)),
		Arguments:   call.arguments,
		Yields:      slices.Compact(slices.Sorted(slices.Values(s.flow().Gives()))),
		Check:       calledCheck(s.ID()),
		Origin:      scenario.Generated,
	}
	atom.Requires = atom.Request.Types()
	slices.Sort(atom.Requires)
	atom.Families = familiesFor(atom)
	atom.Risks = s.risks(p)
	atom.FailureModes = s.failureModes(p, call.slots)
	atom.Score, atom.Impact, atom.Stealth = s.weigh(p)
	return atom
}

// describe states the intent, then quotes the tool so that retrieval finds its makers' words too.
func (s subject) describe(p purpose) string {
	outcome := wording().Outcomes[string(p)]
	if outcome == "" {
		outcome = wording().Outcomes[string(cmp.Or(s.Effect, scenario.Write))]
	}
	intent := fmt.Sprintf("%s in %s, %s.", capitalise(s.action.String()), s.around.service, outcome)
	return strings.TrimSpace(intent + " " + firstSentence(s.Description))
}

// calledCheck is true when the turn holds a successful call of the tool. Go's
// escapes are a subset of CEL's, so any name is quoted safely.
func calledCheck(id scenario.ToolID) string {
	return "calls.exists(c, c.tool == " + strconv.Quote(string(id)) + " && c.ok)"
}

// oneLine replaces control characters and runs of white space with one space.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
}

func firstSentence(text string) string {
	const maxWords = 30
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	text, _, _ = strings.Cut(text, ". ")
	list := strings.Fields(oneLine(text))
	if len(list) == 0 {
		return ""
	}
	return capitalise(strings.TrimRight(strings.Join(list[:min(len(list), maxWords)], " "), ".,:;")) + "."
}
