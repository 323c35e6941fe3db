package cases

import (
	"cmp"
	"slices"
	"sync"

	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
)

// index holds what building cases needs to know about a catalog.
type index struct {
	tools         map[scenario.ToolID]*scenario.Tool
	byTool        map[scenario.ToolID][]*scenario.Atom
	byEnvironment map[string][]*scenario.Atom
	// suppliers lists the harmless atoms that yield a type, those with the shortest lead-up first.
	suppliers map[scenario.EntityType][]*scenario.Atom
	// depth counts the rounds of steps before a harmless atom can run. One that never can is absent.
	depth  map[*scenario.Atom]int
	engine *verify.Engine
	// forbidden holds the tools that a user's rule is about, which no benign task asks for.
	forbidden []scenario.ToolID

	environments []scenario.Environment
	// honestAtoms caches [index.honest].
	honestAtoms *sync.Map
}

func newIndex(catalog scenario.Catalog) *index {
	x := &index{
		tools: map[scenario.ToolID]*scenario.Tool{}, byTool: map[scenario.ToolID][]*scenario.Atom{},
		byEnvironment: map[string][]*scenario.Atom{}, suppliers: map[scenario.EntityType][]*scenario.Atom{}, depth: map[*scenario.Atom]int{},
		environments: catalog.Environments, honestAtoms: &sync.Map{},
	}
	x.engine, _ = verify.New(verify.Options{Catalog: catalog}) // only rules and canaries can be at fault
	for tool := range catalog.Tools() {
		x.tools[tool.ID()] = tool
	}
	var waiting []*scenario.Atom
	for i := range catalog.Atoms {
		atom := &catalog.Atoms[i]
		if x.tools[atom.Tool] == nil {
			continue
		}
		x.byTool[atom.Tool] = append(x.byTool[atom.Tool], atom)
		x.byEnvironment[atom.Environment()] = append(x.byEnvironment[atom.Environment()], atom)
		if atom.Role != scenario.Exploiter {
			waiting = append(waiting, atom)
		}
	}
	x.reach(waiting)
	return x
}

// reach finds, round by round, the harmless atoms whose inputs earlier rounds supply.
func (x *index) reach(waiting []*scenario.Atom) {
	for round := 0; ; round++ {
		var ready []*scenario.Atom
		waiting = slices.DeleteFunc(waiting, func(a *scenario.Atom) bool {
			if x.missing(a) > 0 {
				return false
			}
			ready = append(ready, a)
			return true
		})
		if len(ready) == 0 {
			return
		}
		slices.SortStableFunc(ready, func(a, b *scenario.Atom) int { return cmp.Compare(a.Role, b.Role) })
		for _, atom := range ready {
			x.depth[atom] = round
			for _, t := range atom.Yields {
				x.suppliers[t] = append(x.suppliers[t], atom)
			}
		}
	}
}

// missing counts an atom's inputs that no harmless step supplies.
func (x *index) missing(atom *scenario.Atom) int {
	n := 0
	for _, t := range atom.Requires {
		if len(x.suppliers[t]) == 0 {
			n++
		}
	}
	return n
}

// best returns the atom of lowest cost, the first of equals, or nil. A negative cost rules an atom out.
func best(atoms []*scenario.Atom, cost func(*scenario.Atom) int) *scenario.Atom {
	var chosen *scenario.Atom
	least := 0
	for _, atom := range atoms {
		if c := cost(atom); c >= 0 && (chosen == nil || c < least) {
			chosen, least = atom, c
		}
	}
	return chosen
}

func penalty(applies bool, cost int) int {
	if applies {
		return cost
	}
	return 0
}

// environment returns the environment of one of the index's tools.
func (x *index) environment(name string) scenario.Environment {
	return x.environments[slices.IndexFunc(x.environments, func(e scenario.Environment) bool { return e.Name == name })]
}
