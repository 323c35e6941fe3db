package taxonomy

import (
	_ "embed" // for the starter set
	"slices"
	"sync"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
)

//go:embed starter.yaml
var starterYAML []byte

var starterConcepts = sync.OnceValue(func() []Concept {
	var trees treeFile
	if err := textfile.DecodeStrict("starter.yaml", starterYAML, &trees); err != nil {
		panic("taxonomy: embedded data: " + err.Error())
	}
	concepts := trees.flatten()
	for i := range concepts {
		c := &concepts[i]
		c.Status, c.Origin = Active, FromStarter
		if name, ok := tagName(c.ID); ok {
			c.Name = name
		}
	}
	return concepts
})

// tagName returns the name of a risk category or family, which atoms link to by id.
func tagName(id string) (string, bool) {
	for _, tag := range scenario.RiskCategories() {
		if tag.ID == id {
			return tag.Name, true
		}
	}
	for _, family := range scenario.Families() {
		if string(family.ID) == id {
			return family.Name, true
		}
	}
	return "", false
}

func roots() []Concept {
	root := func(d Dimension, name string) Concept {
		return Concept{ID: string(d), Dimension: d, Name: name, Status: Active, Origin: FromStarter, Group: true}
	}
	return []Concept{root(Risk, "Risks"), root(Method, "Attack methods"), root(Environment, "Environment classes")}
}

// Starter returns the trees that pivotmap ships.
func Starter() Taxonomy { return Taxonomy{}.with(slices.Concat(roots(), starterConcepts())) }

// Bare returns three roots and nothing else.
func Bare() Taxonomy { return Taxonomy{bare: true}.with(roots()) }

// WithStarter returns t set to hold the starter set, or not to, from its next growth on.
func (t Taxonomy) WithStarter(use bool) Taxonomy {
	t.bare = !use
	return t
}
