package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/scenario"
)

const maxCutsKept = 32

// cuts remembers the solutions for one catalog and one config.
type cuts struct {
	mu     sync.Mutex
	solved map[selection]cut.Result
}

func newCuts() *cuts { return &cuts{solved: map[selection]cut.Result{}} }

func (c selection) forCut() cut.Selection { return cut.Selection{From: c.from, To: c.to, Kind: c.kind} }

func (s *state) solve(ctx context.Context, chosen selection) (cut.Result, error) {
	s.cuts.mu.Lock()
	defer s.cuts.mu.Unlock()
	if result, ok := s.cuts.solved[chosen]; ok {
		return result, nil
	}
	settings := s.workspace.Config
	fix, err := s.workspace.Fix(ctx, s.catalog, cut.Options{Selection: chosen.forCut(), Costs: settings.Costs, Keep: settings.Keep}, nil)
	result := fix.Result
	if err != nil {
		return result, invalid(err)
	}
	result.Controls, result.Ranking = list(result.Controls), list(result.Ranking)
	if len(s.cuts.solved) >= maxCutsKept {
		clear(s.cuts.solved)
	}
	s.cuts.solved[chosen] = result
	return result, nil
}

func getFixes(s *state, r *http.Request) (any, error) {
	if err := s.needTools(); err != nil {
		return nil, err
	}
	return s.solve(r.Context(), selectionOf(r))
}

// whatIf is what some controls would do.
type whatIf struct {
	// Total and Remaining count over the whole graph. Open is one route that remains.
	Total     int    `json:"total"`
	Remaining int    `json:"remaining"`
	Open      []step `json:"open"`
	// Paths are the top paths, and ClosedBy gives for each a control that closes it with all its alternatives, or -1.
	Paths    []path     `json:"paths"`
	ClosedBy []int      `json:"closed_by"`
	Policy   cut.Policy `json:"policy"`
}

func postWhatIf(s *state, r *http.Request) (any, error) {
	var request struct {
		Controls []scenario.Control `json:"controls"`
	}
	if err := readBody(r, &request); err != nil {
		return nil, err
	}
	top, err := s.search(r)
	if err != nil {
		return nil, err
	}
	// The policy goes through its own reader, so what is offered for download can be enforced.
	policy, err := s.workspace.Policy(s.catalog, request.Controls)
	if err == nil {
		text, _ := json.Marshal(policy)
		policy, err = cut.ParsePolicy("policy.json", text, s.catalog)
	}
	if err != nil {
		return nil, invalid(err)
	}
	chosen := selectionOf(r).forCut()
	total, _, totalErr := cut.Remaining(s.catalog, chosen, nil)
	remaining, open, err := cut.Remaining(s.catalog, chosen, policy.Controls)
	result := whatIf{total, remaining, s.steps(open), top.Paths, []int{}, policy}
	findable := cut.FindableIn(s.catalog)
	for _, p := range top.Result.Paths {
		result.ClosedBy = append(result.ClosedBy, findable.ClosedBy(policy.Controls, p.Steps))
	}
	return result, invalid(cmp.Or(totalErr, err))
}
