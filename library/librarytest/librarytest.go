// Package librarytest makes catalogs for tests, as an import would.
package librarytest

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/scenario"
)

// Catalog labels environments and gives them their atoms.
func Catalog(environments ...scenario.Environment) scenario.Catalog {
	labeler, err := label.New()
	environments = slices.Clone(environments)
	for i := 0; i < len(environments) && err == nil; i++ {
		environments[i], err = labeler.Label(environments[i], nil)
	}
	if err != nil {
		panic(err)
	}
	return WithAtoms(scenario.Catalog{Environments: environments})
}

// WithAtoms gives a labelled catalog its atoms, and puts it in order.
func WithAtoms(catalog scenario.Catalog) scenario.Catalog {
	for _, environment := range catalog.Environments {
		catalog.Atoms = append(catalog.Atoms, library.Atoms(environment)...)
	}
	slices.SortFunc(catalog.Environments, func(a, b scenario.Environment) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(catalog.Atoms, func(a, b scenario.Atom) int { return cmp.Compare(a.ID, b.ID) })
	return catalog
}

// Company returns the example company.
func Company() scenario.Catalog {
	environments, err := company.Environments()
	if err != nil {
		panic(err)
	}
	return Catalog(environments...)
}
