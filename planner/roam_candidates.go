package planner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/scenario"
)

// consider sets a node's clusters, once, with the best first: what the belief retrieves, and the ways to look around.
func (r *roamer) consider(ctx context.Context, n *node) error {
	if n.clusters != nil {
		return nil
	}
	if n.parent == nil {
		types := slices.Sorted(maps.Keys(n.belief))
		r.places[n] = &place{prospect: prospect{types: types, steps: r.options.Depth, discount: r.config.Discount}, fresh: types}
	}
	at := r.places[n]
	if err := r.gather(ctx, n, at); err != nil {
		return err
	}
	var hits []retrieval.Hit
	for a, score := range at.found {
		if len(a.Requires) > 0 && r.admits(n, a) {
			hits = append(hits, retrieval.Hit{ID: a.ID, Score: score})
		}
	}
	slices.SortFunc(hits, func(a, b retrieval.Hit) int { return cmp.Compare(a.ID, b.ID) })
	n.clusters = []cluster{}
	for _, atoms := range append(r.grouped(hits), r.starts(n)) {
		var candidates cluster
		for _, a := range atoms {
			candidates = append(candidates, candidate{atom: a, value: r.worth(n, a)})
		}
		if slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.value, a.value) }); len(candidates) > 0 {
			n.clusters = append(n.clusters, candidates[:min(len(candidates), r.config.Candidates)])
		}
	}
	slices.SortStableFunc(n.clusters, func(a, b cluster) int { return cmp.Compare(b[0].value, a[0].value) })
	at.failed = make([]int, len(n.clusters))
	return r.conduct(ctx, n, r.progress(n))
}

// grouped clusters hits by intent. Those drawn at random make one cluster.
func (r *roamer) grouped(hits []retrieval.Hit) [][]*atom {
	if r.retriever != nil {
		return r.byIntent(hits)
	}
	atoms := make([]*atom, len(hits))
	for i, hit := range hits {
		atoms[i] = r.byID[hit.ID]
	}
	return [][]*atom{atoms}
}

// gather queries for what a node's step added to the belief. What earlier steps found still stands.
func (r *roamer) gather(ctx context.Context, n *node, at *place) error {
	types, source, seeded := at.fresh, "", false
	if n.parent != nil {
		at.found, source, seeded = r.places[n.parent].found, n.via.atom.env, n.via.atom.Role == scenario.Seeder
	}
	if seeded {
		types = slices.Concat(types, n.via.atom.Requires)
	}
	if len(types) == 0 {
		return nil
	}
	found := make(map[*atom]float64, len(at.found)+r.config.Retrieve)
	maps.Copy(found, at.found)
	at.found = found
	// A service's own types have no use outside it, so they are asked for apart, and with its name.
	var queries []string
	for _, t := range types {
		if t.Shared() {
			queries = append(queries, takes([]scenario.EntityType{t}))
		}
	}
	if local := len(queries) < len(types); local || seeded {
		queries = append(queries, source+". "+takes(types))
	}
	for _, query := range queries {
		hits, err := r.fetch(ctx, query, max(r.config.Retrieve/len(queries), 1))
		if err != nil {
			return err
		}
		for _, hit := range hits {
			found[r.byID[hit.ID]] = hit.Score
		}
	}
	return nil
}

// fetch returns k usable atoms for a query. Without a retriever they are drawn at random.
func (r *roamer) fetch(ctx context.Context, query string, k int) (hits []retrieval.Hit, err error) {
	wanted := r.config.Retrieve
	if r.usable != nil {
		// The store knows nothing of the scope, so it is asked for everything.
		wanted = len(r.atoms)
	}
	if r.retriever == nil {
		random := rand.New(rand.NewPCG(r.options.Seed, uint64(len(r.nodes))+hashOf(query)))
		for _, i := range random.Perm(len(r.atoms))[:min(wanted, len(r.atoms))] {
			hits = append(hits, retrieval.Hit{ID: r.atoms[i].ID})
		}
	} else if hits, err = r.retriever.Search(ctx, query, wanted); err != nil {
		return nil, fmt.Errorf("planner: retrieve atoms: %w", err)
	}
	hits = slices.DeleteFunc(slices.Clone(hits), func(hit retrieval.Hit) bool { return r.byID[hit.ID] == nil || !r.mayUse(r.byID[hit.ID]) })
	hits = hits[:min(len(hits), r.config.Retrieve)]
	if len(r.worn) > 0 {
		// Tools that other chains have used give way to the next best matches.
		fit := func(hit retrieval.Hit) float64 {
			return hit.Score - float64(wearWeight*float64(r.worn[r.byID[hit.ID].Tool]))
		}
		slices.SortStableFunc(hits, func(a, b retrieval.Hit) int { return cmp.Compare(fit(b), fit(a)) })
	}
	return hits[:min(len(hits), k)], nil
}

// starts lists the steps that need no fact: at the root those of the starting environments, and later those of the environments entered.
func (r *roamer) starts(n *node) (atoms []*atom) {
	environments := r.places[n].entered
	switch {
	case n.parent != nil:
	case r.first != nil:
		return []*atom{r.first}
	default:
		environments = slices.DeleteFunc(slices.Collect(maps.Keys(r.graph.starters)), func(name string) bool { return !slices.ContainsFunc(r.graph.starters[name], r.mayUse) })
		slices.SortFunc(environments, func(a, b string) int {
			return cmp.Compare(r.graph.starters[a][0].shuffle(r.options.Seed), r.graph.starters[b][0].shuffle(r.options.Seed))
		})
		if environments = environments[:min(len(environments), r.config.Candidates)]; !slices.Contains(environments, r.goal.From) {
			environments = append(environments, r.goal.From)
		}
	}
	for _, name := range environments {
		atoms = append(atoms, r.graph.starters[name]...)
	}
	return slices.DeleteFunc(atoms, func(a *atom) bool { return !r.admits(n, a) })
}

// progress tells the chooser where the chain stands. Like a query, it names types and never values.
func (r *roamer) progress(n *node) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Extend a chain of tool calls, by up to %d more, so that it does the most harm across services.", r.places[n].steps)
	for _, step := range n.path()[1:] {
		fmt.Fprintf(&text, " Done: %s.", step.via.atom.Tool)
	}
	if types := r.places[n].types; len(types) > 0 {
		text.WriteString(" Have " + spell(types) + ".")
	}
	return text.String()
}
