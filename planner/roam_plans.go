package planner

import (
	"cmp"
	"context"
	"slices"

	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	// startsPerPlan is how many first steps are rehearsed for each plan, and leastStarts the fewest in all.
	startsPerPlan = 2
	leastStarts   = 20
	// One plan in plansPerSeeded holds a seeder, if enough can. A seeder scores little, so no best chain would.
	plansPerSeeded = 5
	// turnsPerStep bounds a rehearsal, in which a turn fails only by leading nowhere.
	turnsPerStep = 3
)

// openChains rehearses the open-ended search from the first steps that lead furthest. Chains of the full length come before shorter ones.
func (p *Planner) openChains(ctx context.Context, options PlanOptions) ([]*chain, error) {
	declared := *p
	if declared.config.Chooser = nil; p.retriever != nil {
		declared.retriever = &remembered{Retriever: p.retriever, hits: map[fetched][]retrieval.Hit{}}
	}
	byLength, worn := make([][]*chain, options.Depth+1), map[scenario.ToolID]int{}
	var seeded []*chain
	for _, first := range declared.bestStarts(options) {
		c, err := declared.rehearseFrom(ctx, first, len(seeded) < options.Count/plansPerSeeded, worn, options)
		if err != nil {
			return nil, err
		}
		if c == nil {
			continue
		}
		for _, a := range c.atoms {
			worn[a.Tool]++
		}
		if len(c.atoms) == options.Depth && slices.ContainsFunc(c.atoms, func(a *atom) bool { return a.Role == scenario.Seeder }) {
			seeded = append(seeded, c)
		} else {
			byLength[len(c.atoms)] = append(byLength[len(c.atoms)], c)
		}
	}
	chains := diversify(seeded, options.Count/plansPerSeeded)
	byLength[options.Depth] = append(byLength[options.Depth], slices.DeleteFunc(seeded, func(c *chain) bool { return slices.Contains(chains, c) })...)
	for _, alike := range slices.Backward(byLength) {
		chains = append(chains, diversify(alike, options.Count-len(chains))...)
	}
	return chains, nil
}

// rehearseFrom returns the chain that grows from a first step if every step works, or nil if that does no harm.
func (p *Planner) rehearseFrom(ctx context.Context, first *atom, seeded bool, worn map[scenario.ToolID]int, options PlanOptions) (*chain, error) {
	r, err := p.newRun(Goal{OpenEnded: true, Seeded: seeded}, optimist{}, Options{
		Budget: turnsPerStep * options.Depth, Depth: options.Depth, Setting: Single, Seed: first.shuffle(options.Seed),
	})
	if err != nil {
		return nil, err
	}
	s := newRoamer(newSearch(r))
	for s.first, s.worn = first, worn; s.result.Stop == ""; {
		if err := s.step(ctx); err != nil {
			return nil, err
		}
	}
	s.conclude()
	c := p.chainOf(s.result)
	if c.graph = s.graph; len(c.atoms) == 0 || c.atoms[len(c.atoms)-1].Role != scenario.Exploiter {
		return nil, nil
	}
	return c, nil
}

// bestStarts returns the first steps to rehearse, those that lead furthest first. Each environment's best comes before any second best.
func (p *Planner) bestStarts(options PlanOptions) []*atom {
	type start struct {
		*atom
		forecast
		place int
	}
	var starts []start
	graph, empty := p.outlook(), prospect{steps: options.Depth, discount: p.config.Discount}
	for environment, starters := range graph.starters {
		for i, a := range starters {
			if (options.From == "" || environment == options.From) && (options.Depth > 1 || a.Role == scenario.Exploiter) {
				ahead := forecast{}
				if len(a.news(nil)) > 0 {
					ahead = graph.forecast(empty.after(a))
				}
				starts = append(starts, start{a, forecast{a.reward + float64(p.config.Discount*ahead.score), ahead.steps}, i})
			}
		}
	}
	slices.SortFunc(starts, func(a, b start) int {
		return cmp.Or(cmp.Compare(b.steps, a.steps), cmp.Compare(a.place, b.place), cmp.Compare(b.score, a.score), cmp.Compare(a.shuffle(options.Seed), b.shuffle(options.Seed)))
	})
	atoms := make([]*atom, min(len(starts), max(startsPerPlan*options.Count, leastStarts)))
	for i := range atoms {
		atoms[i] = starts[i].atom
	}
	return atoms
}

// remembered is a retriever that answers each query once, since many rehearsals ask the same.
type remembered struct {
	Retriever
	hits map[fetched][]retrieval.Hit
}

type fetched struct {
	query string
	k     int
}

func (r *remembered) Search(ctx context.Context, query string, k int) (hits []retrieval.Hit, err error) {
	hits, known := r.hits[fetched{query, k}]
	if !known {
		hits, err = r.Retriever.Search(ctx, query, k)
		r.hits[fetched{query, k}] = hits
	}
	return hits, err
}

// pieces counts the steps that build on no fact.
func (c *chain) pieces() (n int) {
	for _, inputs := range c.inputs {
		n += count(len(inputs) == 0)
	}
	return n
}
