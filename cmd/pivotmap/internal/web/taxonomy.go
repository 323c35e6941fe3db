package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy"
)

const maxQuotes = 30

// concept carries a count of its sources and, in a list, only its first quotation.
type concept struct {
	taxonomy.Concept
	Sources int `json:"sources"`
}

func getTaxonomy(s *state, r *http.Request) (any, error) {
	trees, err := s.workspace.Taxonomy(r.Context())
	concepts := []concept{}
	for _, c := range trees.Concepts() {
		c.Evidence = c.Evidence[:min(len(c.Evidence), 1)]
		concepts = append(concepts, concept{c, len(trees.Sources(c.ID))})
	}
	return concepts, err
}

type quote struct {
	taxonomy.Evidence
	Title string `json:"title"`
	Year  int    `json:"year,omitempty"`
	URL   string `json:"url,omitempty"`
}

func getConcept(s *state, r *http.Request) (any, error) {
	snapshot, err := s.workspace.Load(r.Context(), append(taxonomy.Labels(), graph.Source)...)
	if err != nil {
		return nil, err
	}
	trees, err := taxonomy.Read(snapshot)
	if err != nil {
		return nil, err
	}
	id := r.URL.Query().Get("id")
	c, ok := trees.Concept(id)
	if !ok {
		return nil, notFound("no concept has the id %q", id)
	}
	sources := map[string]taxonomy.Source{}
	for _, source := range taxonomy.ReadSources(snapshot) {
		sources[source.ID] = source
	}
	quotes, total := []quote{}, len(c.Evidence)
	for _, e := range c.Evidence[:min(total, maxQuotes)] {
		source := sources[e.Source]
		quotes = append(quotes, quote{e, source.Title, source.Year, source.URL})
	}
	environments, err := s.workspace.Environments(r.Context())
	// The choices are what the concept can be tied to, each with its description.
	choices := [][2]string{}
	for _, test := range taxonomy.Tests() {
		if test.Dimension == c.Dimension {
			choices = append(choices, [2]string{test.ID, test.ID + ": " + test.Does})
		}
	}
	for _, environment := range environments {
		if c.Dimension == taxonomy.Environment {
			choices = append(choices, [2]string{environment.Name, environment.Name})
		}
	}
	c.Evidence = nil
	return map[string]any{"concept": concept{c, total}, "quotes": quotes, "tie": trees.Ties(environments)[c.ID], "choices": choices}, err
}

func postTie(s *state, r *http.Request) (any, error) {
	var request struct {
		ID string   `json:"id"`
		To []string `json:"to"`
	}
	if err := readBody(r, &request); err != nil {
		return nil, err
	}
	environments, err := s.workspace.Environments(r.Context())
	if err != nil {
		return nil, err
	}
	_, _, err = s.workspace.EditTaxonomy(r.Context(), func(t taxonomy.Taxonomy) (taxonomy.Taxonomy, error) {
		t, err := t.SetTie(request.ID, request.To, environments)
		return t, invalid(err)
	})
	return struct{}{}, err
}

func postDecision(s *state, r *http.Request) (any, error) {
	var request struct {
		ID       string `json:"id"`
		Decision string `json:"decision"`
	}
	if err := readBody(r, &request); err != nil {
		return nil, err
	}
	decide := taxonomy.Taxonomy.Accept
	if request.Decision == "reject" {
		decide = taxonomy.Taxonomy.Reject
	} else if request.Decision != "accept" {
		return nil, invalid(fmt.Errorf("the decision is accept or reject, not %q", request.Decision))
	}
	_, _, err := s.workspace.EditTaxonomy(r.Context(), func(t taxonomy.Taxonomy) (taxonomy.Taxonomy, error) {
		t, err := decide(t, request.ID)
		return t, invalid(err)
	})
	return struct{}{}, err
}

func getCoverage(s *state, r *http.Request) (any, error) {
	trees, err := s.workspace.Taxonomy(r.Context())
	if err != nil {
		return nil, err
	}
	// A case is stale when its atom has changed, so this needs the atoms too.
	catalog, err := s.workspace.Catalog(r.Context())
	if err != nil && !errors.Is(err, workspace.ErrEmpty) {
		return nil, err
	}
	stored, err := s.workspace.StoredCases(r.Context(), catalog)
	var fit []scenario.Case
	for _, c := range stored {
		if c.Stale == "" {
			fit = append(fit, c.Case)
		}
	}
	return map[string]any{"cases": len(fit), "stale": len(stored) - len(fit), "leaves": list(cases.Coverage(trees, catalog, fit))}, err
}
