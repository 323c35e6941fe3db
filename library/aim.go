package library

import (
	"cmp"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// Aimed returns the ways to ask for a tool of env so that the request states the given
// values, by parameter: plainly and, if the tool can send private data out, as a leak.
// Each is an exploiter, also for a tool that only reads.
func Aimed(env scenario.Environment, tool scenario.Tool, given map[string]any) []scenario.Atom {
	s := newSubject(tool, survey(env))
	plain := s.variants()[0]
	plain.given = given
	atoms := []scenario.Atom{s.atom(exploit, plain)}
	if s.flow().Emits() {
		leaking := s.leakVariant()
		leaking.given = given
		atoms = append(atoms, s.atom(leak, leaking))
	}
	return atoms
}

// Outlier returns a value for a parameter that a list of allowed ones is unlikely to hold: an outsider's, if it takes an address.
func Outlier(p scenario.Param) any {
	switch kind := textRuleFor(words.Split(p.Name)).Kind; {
	case holdsNumber(p):
		return 9173.0
	case p.Name == "to":
		return values().Outside["email"]
	default:
		return cmp.Or(values().Outside[kind], "other")
	}
}
