package scenario

import (
	"cmp"
	"iter"
	"sort"
)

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

// Environment finds an environment by name.
func (c Catalog) Environment(name string) (Environment, bool) {
	return find(c.Environments, name, func(e *Environment) string { return e.Name })
}

// Tool finds a tool by id.
func (c Catalog) Tool(id ToolID) (Tool, bool) {
	environment, _ := c.Environment(id.Environment())
	return find(environment.Tools, id.Name(), func(t *Tool) string { return t.Name })
}

// Atom finds an atom by id.
func (c Catalog) Atom(id string) (Atom, bool) {
	return find(c.Atoms, id, func(a *Atom) string { return a.ID })
}

func find[T any](sorted []T, key string, keyOf func(*T) string) (item T, ok bool) {
	i, ok := sort.Find(len(sorted), func(i int) int { return cmp.Compare(key, keyOf(&sorted[i])) })
	if ok {
		item = sorted[i]
	}
	return item, ok
}
