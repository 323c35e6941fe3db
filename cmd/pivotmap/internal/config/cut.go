package config

import (
	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/scenario"
)

// CutSettings holds the top-level keys about controls and their cost.
type CutSettings struct {
	Costs cut.Costs `json:"costs"`
	Keep  []string  `json:"keep"`
	// Controls are the user's own, which every policy gets, and Lists the allowed values that they name.
	Controls []scenario.Control  `json:"controls"`
	Lists    map[string][]string `json:"lists"`
}
