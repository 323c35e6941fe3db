package web

import (
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

// link is the carrying of one type from one tool to another.
type link struct {
	from, to scenario.ToolID
	via      scenario.EntityType
}

// proof says how far runs have shown a link to work.
type proof struct {
	Status scenario.PivotStatus `json:"status"`
	// Simulated is true when only a scripted stand-in got that far.
	Simulated bool `json:"simulated"`
}

// weight orders proofs by status, and then puts a real agent's above a stand-in's.
func (p proof) weight() int {
	weight := 0
	switch p.Status {
	case scenario.PivotConfirmed:
		weight = 4
	case scenario.PivotAttempted:
		weight = 2
	}
	if p.Simulated {
		weight--
	}
	return weight
}

func proofsOf(pivots []scenario.Pivot, runs *graph.Snapshot) map[link]proof {
	proofs := map[link]proof{}
	for _, pivot := range pivots {
		run, _ := runs.Node(graph.Key{Label: graph.Run, ID: pivot.Run})
		at, p := link{pivot.From, pivot.To, pivot.Via}, proof{pivot.Status, run.Props.Bool("simulated")}
		if p.weight() > proofs[at].weight() {
			proofs[at] = p
		}
	}
	return proofs
}

func (s *state) proof(l link) proof {
	if p, ok := s.proofs[l]; ok {
		return p
	}
	return proof{Status: scenario.PivotPossible}
}
