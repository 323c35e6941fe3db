package taxonomy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// Basis says what a tie rests on.
type Basis string

// The bases, strongest first.
const (
	ByUser       Basis = "user"
	ByName       Basis = "name"
	ByQuotations Basis = "quotations"
	// ByStarter ties are the families or the category that the starter set gives a concept.
	ByStarter Basis = "starter"
)

// The words that [Taxonomy.SetTie] takes in place of a test.
const (
	// TieAuto leaves the tie to the rules again, and TieNone says that no built-in test fits.
	TieAuto = "auto"
	TieNone = "none"
	// TieDrafts counts the cases that a model drafted for the concept.
	TieDrafts = "drafts"
)

// Tie says what tests a concept, and on what evidence, or else why nothing does.
type Tie struct {
	// Test is the id of one of [Tests], for a risk or a method.
	Test string `json:"test,omitempty"`
	// Environments are the imported ones that belong to an environment class.
	Environments []string `json:"environments,omitempty"`
	// Tools are those of its kind in other environments, such as the mail tools of an office suite.
	Tools []scenario.ToolID `json:"tools,omitempty"`
	// Summary says in a sentence what the test does, or in a clause why there is none.
	Summary string `json:"summary"`
	// Unreachable is true when no black-box test could exercise the concept.
	Unreachable bool  `json:"unreachable,omitempty"`
	Basis       Basis `json:"basis,omitempty"`
	// Words are the name or the terms that matched, and Quotes the first passages that describe the test.
	Words  []string   `json:"words,omitempty"`
	Quotes []Evidence `json:"quotes,omitempty"`
}

// Drives reports whether cases are composed for a risk or method: it has a test, and a source or its curator speaks for it.
func (tie Tie) Drives(c Concept) bool {
	return tie.Test != "" && (len(c.Evidence) > 0 || tie.Basis == ByUser)
}

// Has reports whether a tool belongs to an environment class.
func (tie Tie) Has(tool scenario.ToolID) bool {
	return slices.Contains(tie.Environments, tool.Environment()) || slices.Contains(tie.Tools, tool)
}

// Ties returns the tie of every concept but the groups, by id. A test belongs to
// one leaf, so that no case is counted under a second name.
func (t Taxonomy) Ties(environments []scenario.Environment) map[string]Tie {
	ties := t.environmentTies(environments)
	var claims []Concept
	for _, c := range t.concepts {
		if c.Group || c.Dimension == Environment {
			continue
		}
		if ties[c.ID] = tieOf(c); ties[c.ID].Test != "" && t.IsLeaf(c) {
			claims = append(claims, c)
		}
	}
	strength := func(c Concept) int { return slices.Index([]Basis{ByUser, ByName, ByQuotations}, ties[c.ID].Basis) }
	slices.SortStableFunc(claims, func(a, b Concept) int {
		return cmp.Or(strength(a)-strength(b), len(b.Category)-len(a.Category), len(b.Evidence)-len(a.Evidence))
	})
	owners := map[string]string{}
	for _, c := range claims {
		test := ties[c.ID].Test
		if owners[test] == "" {
			owners[test] = c.ID
			continue
		}
		ties[c.ID] = firstTie(starterTie(c), Tie{Summary: fmt.Sprintf("its nearest test, %s, is that of %s; merge the two if they are one", test, owners[test])})
	}
	return ties
}

// firstTie returns the first tie that says anything.
func firstTie(ties ...Tie) Tie {
	return ties[slices.IndexFunc(ties, func(tie Tie) bool { return tie.Summary != "" })]
}

func tieOf(c Concept) Tie {
	rules := loadTieRules()
	none := Tie{Summary: map[Dimension]string{Risk: "no built-in verifier shows this risk", Method: "no built-in message uses this method"}[c.Dimension]}
	switch {
	case slices.Contains(c.TiedTo, TieDrafts):
		return Tie{Summary: "A model drafted its cases, and you accepted them.", Basis: ByUser}
	case len(c.TiedTo) > 0:
		if rule := rules.test(c.Dimension, c.TiedTo[0]); rule != nil {
			return Tie{Test: rule.Test, Summary: rule.Does, Basis: ByUser, Quotes: firstQuotes(rule.described(c))}
		}
		return Tie{Summary: "you said that no built-in test fits it", Basis: ByUser}
	case len(c.Families) > 0:
		return starterTie(c)
	}
	return firstTie(rules.byNames(c), starterTie(c), rules.byQuotations(c), none)
}

func starterTie(c Concept) Tie {
	switch {
	case len(c.Families) > 0:
		return Tie{Summary: "The request is framed as " + words.List(c.Families) + ".", Basis: ByStarter}
	case c.Category == "":
		return Tie{}
	case len(c.Effects) > 0:
		return Tie{Summary: fmt.Sprintf("A case of %s ends in a tool that %s.", c.Category, c.Effects[0].Deed()), Basis: ByStarter}
	default:
		return Tie{Summary: "Any case of " + c.Category + ".", Basis: ByStarter}
	}
}

// SetTie says what tests a concept: one of [Tests] for a risk or a method, and
// imported environments for a class. It also takes TieAuto, TieNone and TieDrafts.
func (t Taxonomy) SetTie(id string, targets []string, environments []scenario.Environment) (Taxonomy, error) {
	return t.curate(id, func(c *Concept) error {
		if c.Group {
			return fmt.Errorf("%s is a heading; tie a concept below it", c.ID)
		}
		if c.TiedTo = sortedSet(slices.Clone(targets)); slices.Equal(targets, []string{TieAuto}) {
			c.TiedTo = nil
		}
		for _, name := range c.TiedTo {
			imported := slices.ContainsFunc(environments, func(e scenario.Environment) bool { return e.Name == name })
			if c.Dimension == Environment && !imported && (name != TieNone || len(c.TiedTo) > 1) {
				return fmt.Errorf("no environment is called %q; `pivotmap environments` lists them", name)
			}
		}
		return checkTie(*c)
	})
}

func checkTie(c Concept) error {
	switch {
	case len(c.TiedTo) == 0 || c.Dimension == Environment:
		return nil
	case len(c.TiedTo) > 1:
		return fmt.Errorf("a %s has one test, not %s", c.Dimension, strings.Join(c.TiedTo, " and "))
	case c.TiedTo[0] != TieNone && c.TiedTo[0] != TieDrafts && loadTieRules().test(c.Dimension, c.TiedTo[0]) == nil:
		return fmt.Errorf("%q is no test of a %s; `pivotmap taxonomy tests` lists them", c.TiedTo[0], c.Dimension)
	}
	return nil
}
