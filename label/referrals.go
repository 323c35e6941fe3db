package label

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pivotmap/pivotmap/scenario"
)

// followReferrals adds a yield to each tool that a parameter's description sends
// the caller to, as in "the ID returned by search_flights".
func followReferrals(readings []*reading) {
	byName := make(map[string]*reading, len(readings))
	for _, r := range readings {
		// A name of one word, such as "search", is too often a plain word of the text.
		if len(r.name) > 1 && (r.shows || r.subject.act == actMake) {
			byName[r.tool.Name] = r
		}
	}
	outsideName := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '-' }
	for _, r := range readings {
		for _, q := range r.tool.Requires {
			for word := range strings.FieldsFuncSeq(clip(r.input(q).Description), outsideName) {
				if source := byName[word]; source != nil && source != r && !source.given(q.Type) {
					source.named.add(q.Type, inferred(0.8, "another tool's parameter says to get it here"))
				}
			}
		}
	}
}

// input returns the parameter of a requirement, or the zero value if the tool has none by that name.
func (r *reading) input(q scenario.Requirement) input {
	if i := slices.IndexFunc(r.inputs, func(p input) bool { return p.Name == q.Param }); i >= 0 {
		return r.inputs[i]
	}
	return input{}
}
