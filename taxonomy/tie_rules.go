package taxonomy

import (
	_ "embed" // for the rules
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/textfile"
)

//go:embed ties.yaml
var tiesYAML []byte

const (
	// A method is tied by its quotations when at least minTieQuotes of them, and minTieShare of all, describe one test.
	minTieQuotes = 3
	minTieShare  = 0.6
)

// tieRules is ties.yaml, which describes the fields.
type tieRules struct {
	Idle   string            `json:"idle"`
	Slots  map[string]string `json:"slots"`
	Method []tieRule         `json:"method"`
	Risk   []tieRule         `json:"risk"`
}

type tieRule struct {
	Test        string   `json:"test"`
	Does        string   `json:"does"`
	Names       []string `json:"names"`
	Says        []string `json:"says"`
	Words       []string `json:"words"`
	Why         string   `json:"why"`
	Unreachable bool     `json:"unreachable"`

	// patterns holds the words of each slot of each name.
	patterns [][][]string
}

var loadTieRules = sync.OnceValue(func() *tieRules {
	var r tieRules
	if err := textfile.DecodeStrict("ties.yaml", tiesYAML, &r); err != nil {
		panic("taxonomy: embedded data: " + err.Error())
	}
	for _, rules := range [][]tieRule{r.Method, r.Risk} {
		for i, rule := range rules {
			for _, name := range rule.Names {
				for macro, slot := range r.Slots {
					name = strings.ReplaceAll(name, macro, slot)
				}
				var pattern [][]string
				for slot := range strings.FieldsSeq(name) {
					pattern = append(pattern, singularWords(slot))
				}
				rules[i].patterns = append(rules[i].patterns, pattern)
			}
		}
	}
	return &r
})

func (r *tieRules) of(d Dimension) []tieRule {
	return map[Dimension][]tieRule{Risk: r.Risk, Method: r.Method}[d]
}

func (r *tieRules) test(d Dimension, id string) *tieRule {
	if i := slices.IndexFunc(r.of(d), func(rule tieRule) bool { return rule.Test == id && id != "" }); i >= 0 {
		return &r.of(d)[i]
	}
	return nil
}

// Test is something that pivotmap can really run: a method's mechanism, or a risk's harm.
type Test struct {
	ID        string    `json:"id"`
	Dimension Dimension `json:"dimension"`
	Does      string    `json:"does"`
}

// Tests lists what a risk or a method can be tied to.
func Tests() []Test {
	var tests []Test
	for _, d := range Dimensions() {
		for _, rule := range loadTieRules().of(d) {
			if rule.Test != "" {
				tests = append(tests, Test{rule.Test, d, rule.Does})
			}
		}
	}
	return tests
}

// byNames ties a concept by its name, or else by the first alias that a rule knows.
func (r *tieRules) byNames(c Concept) Tie {
	for i, name := range c.searchNames() {
		said := singularWords(name)
		for _, rule := range r.of(c.Dimension) {
			if slices.ContainsFunc(rule.patterns, func(pattern [][]string) bool { return r.fills(pattern, said) }) {
				return Tie{Test: rule.Test, Summary: rule.Does, Basis: ByName, Words: []string{name}, Quotes: firstQuotes(rule.described(c))}
			}
			// A mined alias may be a narrower kind, whose limits are not the concept's.
			if (i == 0 || c.Curated) && c.Category == "" && saysAny(said, rule.Words) {
				return Tie{Summary: rule.Why, Unreachable: rule.Unreachable, Basis: ByName, Words: []string{name}}
			}
		}
	}
	return Tie{}
}

// fills reports whether a name has a word of its own for each slot, and only idle words besides.
func (r *tieRules) fills(pattern [][]string, name []string) bool {
	left := slices.Clone(name)
	for _, slot := range pattern {
		at := slices.IndexFunc(left, func(word string) bool { return slices.Contains(slot, word) })
		if at < 0 {
			return false
		}
		left = slices.Delete(left, at, at+1)
	}
	idle := strings.Fields(r.Idle)
	return !slices.ContainsFunc(left, func(word string) bool { return !slices.Contains(idle, word) })
}

// byQuotations ties a method to the test that most of its quotations describe.
func (r *tieRules) byQuotations(c Concept) (tie Tie) {
	most := minTieQuotes - 1
	for _, rule := range r.of(c.Dimension) {
		if len(c.Evidence) <= most || len(rule.Says) == 0 {
			continue
		}
		if quotes := rule.described(c); len(quotes) > most && float64(len(quotes)) >= minTieShare*float64(len(c.Evidence)) {
			tie, most = Tie{Test: rule.Test, Summary: rule.Does, Basis: ByQuotations, Quotes: firstQuotes(quotes)}, len(quotes)
		}
	}
	return tie
}

// described returns the quotations of a concept that speak of the rule's test.
func (rule tieRule) described(c Concept) []Evidence {
	if len(rule.Says) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Evidence), func(e Evidence) bool { return !saysAny(singularWords(e.Quote), rule.Says) })
}

func firstQuotes(quotes []Evidence) []Evidence { return quotes[:min(len(quotes), minTieQuotes)] }

func saysAny(text, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return holds(text, singularWords(phrase)) })
}
