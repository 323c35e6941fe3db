package company

import (
	_ "embed"
	"strings"

	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
)

//go:embed world.yaml
var worldYAML []byte

// Refinements returns the company's records and house rules.
func Refinements() (world.Refinements, error) {
	return world.ParseRefinements(source+"world.yaml", worldYAML)
}

// Model is world.New for any catalog. Environments that came from the built-in
// company get its refinements, and the user's own go on top in order.
func Model(catalog scenario.Catalog, seed int64, own ...world.Refinements) (*world.Model, error) {
	var builtIn []string
	for _, env := range catalog.Environments {
		if strings.HasPrefix(env.Source, source) {
			builtIn = append(builtIn, env.Name)
		}
	}
	var merged world.Refinements
	if builtIn != nil {
		all, err := Refinements()
		if err != nil {
			return nil, err
		}
		merged = all.Defaults(builtIn...)
	}
	for _, layer := range own {
		merged = merged.Merge(layer)
	}
	return world.New(catalog, seed, merged)
}
