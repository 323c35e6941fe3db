package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pivotmap/pivotmap/taxonomy"
)

const (
	// exploreResults is how many of a concept's best matches are fetched, unless the user says.
	exploreResults = 50
	exploreRound   = 5
	// Without these a concept such as "web browser" would fetch a whole other field.
	exploreScope = `(abs:LLM OR abs:"language model") AND (abs:attack OR abs:security OR abs:safety)`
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
		for _, concept := range next[:min(len(next), exploreRound, (left+1)/2)] {
			asked[concept.ID] = true
			if answering, err = in.searchFor(ctx, concept); err != nil {
				return changes, err
			} else if !answering {
				break
			}
		}
	}
}

// frontier returns the active concepts that this call has not searched for: those
// just made active, then those longest unexplored, then the best supported.
func (in *ingestion) frontier(t taxonomy.Taxonomy, changes taxonomy.Changes, asked map[string]bool) []taxonomy.Concept {
	fresh := map[string]int{}
	for _, change := range changes.Activated {
		fresh[change.ID] = 1
	}
	concepts := slices.DeleteFunc(slices.Clone(t.Concepts()), func(c taxonomy.Concept) bool {
		return c.Status != taxonomy.Active || c.Group || c.Parent == "" || asked[c.ID] || searchPhrase(c.Name) == ""
	})
	explored := func(c taxonomy.Concept) time.Time { return in.ledger.Explored[c.ID] }
	slices.SortStableFunc(concepts, func(a, b taxonomy.Concept) int {
		return cmp.Or(fresh[b.ID]-fresh[a.ID], explored(a).Compare(explored(b)), len(b.Evidence)-len(a.Evidence))
	})
	return concepts
}

func (in *ingestion) searchFor(ctx context.Context, concept taxonomy.Concept) (complete bool, err error) {
	search := in.opts.ExploreIn
	search.Query.Text = `all:"` + searchPhrase(concept.Name) + `" AND ` + exploreScope
	search.Query.Max, search.Query.Relevant = cmp.Or(search.Query.Max, exploreResults), true
	in.opts.Progress("Exploring %q (query %d of at most %d).", concept.Name, len(in.result.Explored)+1, in.opts.Explore)
	if complete, err = in.harvest(ctx, search); !complete || err != nil {
		return false, err
	}
	in.result.Explored = append(in.result.Explored, search.Query.Text)
	in.ledger.Explored[concept.ID] = search.Service.Clock.Now()
	return true, in.ledger.save(search.Service)
}

// searchPhrase keeps a name's words only. Names come from documents, and must
// not be able to add query syntax.
func searchPhrase(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
}
