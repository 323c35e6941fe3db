package config

import "github.com/pivotmap/pivotmap/graph/cut"

// CutSettings holds the top-level keys about the cost of controls.
type CutSettings struct {
	Costs cut.Costs `json:"costs"`
	Keep  []string  `json:"keep"`
}
