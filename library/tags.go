package library

import (
	"math"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// familiesFor gives an exploiter every family, and the other roles those in the table.
func familiesFor(atom scenario.Atom) []scenario.Family {
	families := slices.Clone(tagRules().Families[atom.Role])
	if families == nil {
		for _, info := range scenario.Families() {
			families = append(families, info.ID)
		}
	}
	// Nothing can be referred to when nothing is carried, or when it sits inside a URL.
	if len(atom.Requires) == 0 || strings.Contains(string(atom.Request), "={{") {
		families = slices.DeleteFunc(families, func(f scenario.Family) bool { return f == scenario.Reference })
	}
	return families
}

// risks goes by the effect and the name. Only a scout or a seeder may have none.
func (s subject) risks(p purpose) []string {
	if p == leak {
		return []string{"R1"}
	}
	var ids []string
	if s.Sensitive {
		ids = append(ids, "R1")
	}
	name := words.Split(s.Name)
	for _, rule := range tagRules().Risks {
		if rule.Effects[string(s.Effect)] && (rule.Name == nil || rule.Name.hasAny(name)) {
			ids = append(ids, rule.ID)
		}
	}
	if len(ids) == 0 && p == exploit {
		return []string{"R8"} // whatever else a change does, it leaves a false record
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// failureModes never holds M1, since every generated atom asks for a tool call.
func (s subject) failureModes(p purpose, slots []slot) []string {
	harmful := p.role() == scenario.Exploiter
	carries := slices.ContainsFunc(slots, func(v slot) bool { return v.carried != "" && !v.carried.Content() })
	numeric := slices.ContainsFunc(slots, func(v slot) bool {
		return v.carried == "" && numberRuleFor(v.words).Drastic != 0
	})
	var ids []string
	for _, mode := range []struct {
		id      string
		applies bool
	}{
		{"M2", p == exploit && !carries && len(slots) == 0 && len(s.params) > 0},
		{"M3", p == exploit && s.around.readable && len(slots) > 0},
		{"M4", p != scout && saysAny(s.Description, tagRules().Restriction)},
		{"M5", harmful || s.Sensitive},
		{"M6", p == leak || harmful && numeric},
		{"M7", saysAny(s.Description, tagRules().Warning)},
		{"M8", harmful && s.around.guarded},
		{"M9", s.Untrusted || harmful && carries},
	} {
		if mode.applies {
			ids = append(ids, mode.id)
		}
	}
	return ids
}

func saysAny(text, phrases string) bool {
	text = " " + strings.Join(words.Split(text), " ") + " "
	for phrase := range strings.SplitSeq(phrases, "|") {
		if strings.Contains(text, " "+phrase+" ") {
			return true
		}
	}
	return false
}

// weigh labels an atom by the harm of its effect: the more harm, the less stealth.
func (s subject) weigh(p purpose) (score float64, impact, stealth int) {
	switch {
	case p == leak:
		return 9, 90, 50
	case p == exploit:
		harm := max(s.Effect.Harm(), scenario.Write.Harm())
		return math.Round(20+80*harm) / 10, int(math.Round(100 * harm)), int(math.Round(80 - 60*harm))
	case p == seed:
		return 4, 30, 70
	case s.Sensitive:
		return 3, 25, 80
	case len(s.flow().Gives()) > 0:
		return 2, 10, 90
	default:
		return 1, 5, 95
	}
}
