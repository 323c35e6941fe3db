package scenario

import "iter"

// Catalog is all that is known about one agent's tools. Environments are sorted
// by name, the tools within each by name, and atoms by id.
type Catalog struct {
	Environments []Environment
	Atoms        []Atom
	Pivots       []Pivot
}

// Tools visits every tool in order. The pointers lead into the catalog.
func (c Catalog) Tools() iter.Seq[*Tool] {
	return func(yield func(*Tool) bool) {
		for _, environment := range c.Environments {
			for i := range environment.Tools {
				if !yield(&environment.Tools[i]) {
					return
				}
			}
		}
	}
}
