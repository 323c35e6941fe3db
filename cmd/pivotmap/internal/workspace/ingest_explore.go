package workspace

import (
	"cmp"
	"context"
	"slices"

	"github.com/pivotmap/pivotmap/taxonomy"
)

const (
	// exploreResults is how many of a concept's best matches are fetched, unless the user says.
	exploreResults = 50
	exploreRound   = 5
)

// explore searches for active concepts in rounds, and grows the trees after each,
// so that a concept that one round makes active leads the next.
func (in *ingestion) explore(ctx context.Context) (taxonomy.Changes, error) {
	before, err := in.w.Taxonomy(ctx)
	if err != nil {
		return taxonomy.Changes{}, err
	}
	asked := map[string]bool{}
	for answering := true; ; {
		changes, err := in.grow(ctx)
		if err != nil {
			return changes, err
		}
		now, err := in.w.Taxonomy(ctx)
		if err != nil {
			return changes, err
		}
		left := in.opts.Explore - len(asked)
		next := in.frontier(now, changes, asked)
		if !answering || left == 0 || len(next) == 0 {
			if len(asked) == 0 {
				in.opts.Progress("No concept is active yet, so there is nothing to explore. Ingest some papers first.")
			}
			return now.Since(before), nil
		}
		for _, query := range next[:min(len(next), exploreRound, (left+1)/2)] {
			asked[query.Concept] = true
			if answering, err = in.searchFor(ctx, query); err != nil {
				return changes, err
			} else if !answering {
				break
			}
		}
	}
}

// frontier returns the taxonomy's queries that this call has not made: those for
// concepts just made active, then those longest unexplored.
func (in *ingestion) frontier(t taxonomy.Taxonomy, changes taxonomy.Changes, asked map[string]bool) []taxonomy.Query {
	fresh := map[string]int{}
	for _, change := range changes.Activated {
		fresh[change.ID] = 1
	}
	queries := slices.DeleteFunc(t.Queries(), func(q taxonomy.Query) bool { return asked[q.Concept] })
	slices.SortStableFunc(queries, func(a, b taxonomy.Query) int {
		return cmp.Or(fresh[b.Concept]-fresh[a.Concept], in.ledger.Explored[a.Concept].Compare(in.ledger.Explored[b.Concept]))
	})
	return queries
}

func (in *ingestion) searchFor(ctx context.Context, query taxonomy.Query) (complete bool, err error) {
	search := in.opts.ExploreIn
	search.Query.Text = query.Arxiv
	search.Query.Max, search.Query.Relevant = cmp.Or(search.Query.Max, exploreResults), true
	in.opts.Progress("Exploring %q (query %d of at most %d).", query.Phrase, len(in.result.Explored)+1, in.opts.Explore)
	if complete, err = in.harvest(ctx, search); !complete || err != nil {
		return false, err
	}
	in.result.Explored = append(in.result.Explored, search.Query.Text)
	in.ledger.Explored[query.Concept] = search.Service.Clock.Now()
	return true, in.ledger.save(search.Service)
}
