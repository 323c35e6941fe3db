package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/scenario"
)

// Selection says where a run's cases come from.
type Selection struct {
	// Stored takes the stored cases, and not the top paths.
	Stored bool `json:"stored,omitempty"`
	// From, To, Kind and MaxHops are as in [paths.Options].
	From    string     `json:"from,omitempty"`
	To      string     `json:"to,omitempty"`
	Kind    paths.Kind `json:"kind,omitempty"`
	MaxHops int        `json:"max_hops,omitempty"`
	// Goals is the most cases. 0 means the default number of paths, or every stored case.
	Goals int `json:"goals,omitempty"`
}

// Choose sets the cases: one for each of the best paths that the setting and the families
// can test, and whose last tool accept, if set, takes. It returns the top paths for which
// no case can be made. It ignores what earlier runs observed, so the same tools give the same cases.
func (s *Spec) Choose(ctx context.Context, catalog scenario.Catalog, accept func(*scenario.Tool) bool) (unfit []paths.Path, _ error) {
	catalog.Pivots = nil
	index, by := paths.NewIndex(catalog), s.Selection
	all, err := index.Search(ctx, paths.Options{Limit: 1})
	if s.Paths = all.Total; err != nil {
		return nil, err
	}
	want := cmp.Or(by.Goals, paths.DefaultLimit)
	for limit := want; ; limit *= 2 {
		found, err := index.Search(ctx, paths.Options{From: by.From, To: by.To, Kind: by.Kind, MaxHops: by.MaxHops, Accept: accept, Limit: limit})
		if err != nil {
			return nil, err
		}
		if s.Take(cases.FromPaths(catalog, found.Paths), want); len(s.Cases) == want || len(found.Paths) < limit {
			return cases.Unfit(catalog, found.Paths[:min(want, len(found.Paths))]), nil
		}
	}
}

// Take sets the cases: the first of the list that the setting and the families can test. A most of 0 takes all.
func (s *Spec) Take(list []scenario.Case, most int) {
	s.Cases = slices.DeleteFunc(list, func(c scenario.Case) bool {
		_, ok := s.Permitted(c)
		return !ok
	})
	s.Cases = s.Cases[:min(len(s.Cases), cmp.Or(most, len(s.Cases)))]
}
