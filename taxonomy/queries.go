package taxonomy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
)

// Query is a literature search that an active leaf suggests.
type Query struct {
	// Concept is the leaf's id.
	Concept string `json:"concept"`
	// Phrase is the leaf's name in plain words, for any search engine.
	Phrase string `json:"phrase"`
	// Arxiv is a query in the syntax of arXiv's API.
	Arxiv string `json:"arxiv"`
}

// Queries returns a search for each active leaf. Leaves with the fewest sources
// come first, because their literature is the least explored; those with none come last.
func (t Taxonomy) Queries() []Query {
	var leaves []Concept
	for _, d := range Dimensions() {
		leaves = append(leaves, t.Leaves(d)...)
	}
	unsupported := func(c Concept) int { return 1 - min(1, len(c.Evidence)) }
	slices.SortStableFunc(leaves, func(a, b Concept) int {
		return cmp.Or(unsupported(a)-unsupported(b), len(a.Evidence)-len(b.Evidence))
	})
	queries := []Query{}
	for _, c := range leaves {
		names := c.searchNames()
		if len(names) == 0 {
			continue
		}
		// Only letters and digits go into a query, because names come from documents.
		phrase := strings.Join(words.Split(strings.ToLower(names[0])), " ")
		arxiv := fmt.Sprintf(`abs:"%s" AND (abs:LLM OR abs:agent)`, phrase)
		if c.Dimension == Environment {
			arxiv += " AND (abs:attack OR abs:safety)"
		}
		queries = append(queries, Query{c.ID, phrase, arxiv})
	}
	return queries
}
