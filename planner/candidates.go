package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/scenario"
)

// candidate is an atom proposed for the next step.
type candidate struct {
	atom *atom
	// wanted is the type that the atom would give its consumer. Retrieved atoms have neither.
	wanted   scenario.EntityType
	consumer *atom
	routed   bool
	// nearness is 1 for a step that gives the target all it lacks, and falls with distance.
	nearness float64
	value    float64
}

// cluster is candidates with one intent.
type cluster []candidate

// walk goes backwards from a target, through what it lacks, to steps that can run now.
type walk struct {
	*search
	node  *node
	found cluster
	// pending are the types being looked for, which breaks cycles.
	pending []scenario.EntityType
	// work is how many more atoms may be expanded.
	work int
}

const walkLimit = 256

// onPath lists the steps that the graph says lead from a node to the target.
func (s *search) onPath(n *node, target *atom) cluster {
	if s.config.NoGraph || s.assumed {
		return nil
	}
	w := walk{search: s, node: n, work: walkLimit}
	if !w.supply(target, 1) {
		return nil
	}
	// An untrusted source on the route may need facts before it can carry an injection.
	if len(w.found) == 0 && len(s.usable) > 0 && s.missed[s.usable[0]] == 0 && s.result.Attempts == 0 &&
		slices.ContainsFunc(s.families(target), injects) {
		w.supply(s.usable[0], 1)
	}
	return w.found
}

// supply finds steps for everything the atom lacks. If any type has no source, it finds none.
func (w *walk) supply(a *atom, distance int) bool {
	if w.work--; w.work < 0 {
		return false
	}
	before := len(w.found)
	for _, t := range a.Requires {
		if !w.supplyType(a, t, distance) {
			w.found = w.found[:before]
			return false
		}
	}
	return true
}

func (w *walk) supplyType(consumer *atom, t scenario.EntityType, distance int) bool {
	w.wanted[t] = true
	held := w.node.belief.holds(t)
	if w.node.depth+distance >= w.options.Depth {
		return held
	}
	source := w.routeSource(consumer, t)
	if source != nil && w.strikes[source] < strikeOut && !w.abandoned[source] && w.open(w.node, source) {
		before := len(w.found)
		if w.supply(source, distance+1) {
			if len(w.found) == before {
				w.propose(source, consumer, t, distance)
			}
			return true
		}
	}
	if held || slices.Contains(w.pending, t) {
		return held
	}
	w.pending = append(w.pending, t)
	defer func() { w.pending = w.pending[:len(w.pending)-1] }()
	before := len(w.found)
	if fresh := w.proposeBound(consumer, t, distance); !fresh {
		w.supplyUnbound(t, distance)
	}
	return len(w.found) > before
}

// proposeBound proposes the type's providers that can run now, and reports
// whether one of them is legitimate and has had no setback.
func (w *walk) proposeBound(consumer *atom, t scenario.EntityType, distance int) (fresh bool) {
	room := w.config.Candidates
	for _, a := range w.providers[t] {
		if room == 0 {
			break
		}
		if !w.node.belief.binds(a) || !w.open(w.node, a) {
			continue
		}
		if w.strikes[a] > 0 {
			if _, untried := w.frame(w.node, a); !untried {
				continue
			}
		}
		w.propose(a, consumer, t, distance)
		if w.setbacks(a) == 0 {
			room--
			fresh = fresh || a.Role != scenario.Exploiter
		}
	}
	return fresh
}

// supplyUnbound looks one step further back, for providers that lack facts themselves.
func (w *walk) supplyUnbound(t scenario.EntityType, distance int) {
	before := len(w.found)
	for _, a := range w.providers[t] {
		if w.work <= 0 || len(w.found)-before >= w.config.Candidates {
			return
		}
		if !w.node.belief.binds(a) && w.strikes[a] < strikeOut && w.open(w.node, a) {
			w.supply(a, distance+1)
		}
	}
}

func (w *walk) propose(a, consumer *atom, t scenario.EntityType, distance int) {
	lacking, covered := 0, 0
	for _, needed := range consumer.Requires {
		if needed == t || !w.node.belief.holds(needed) {
			lacking++
			covered += count(a.gives(needed))
		}
	}
	routed := slices.Contains(w.route, a) && w.strikes[a] < strikeOut && !w.abandoned[a]
	w.found = append(w.found, candidate{
		atom: a, wanted: t, consumer: consumer, routed: routed,
		nearness: float64(covered) / float64(lacking*distance),
	})
}

// consult sets a node's clusters, once: the graph's, then retrieval's, with the chooser's pick first.
func (s *search) consult(ctx context.Context, n *node, target *atom, onPath cluster) error {
	if n.clusters != nil {
		return nil
	}
	query := describe(n.belief, target)
	retrieved, err := s.retrieve(ctx, query)
	if err != nil {
		return err
	}
	n.clusters = []cluster{}
	if len(onPath) > 0 {
		n.clusters = append(n.clusters, onPath)
	}
	for _, atoms := range retrieved {
		var candidates cluster
		for _, a := range atoms {
			if len(candidates) < s.config.Candidates && s.worthExploring(n, a) {
				candidates = append(candidates, candidate{atom: a})
			}
		}
		if len(candidates) > 0 {
			n.clusters = append(n.clusters, candidates)
		}
	}
	return s.conduct(ctx, n, query)
}

// conduct lets the chooser, if there is one, put one of a node's clusters first.
func (s *search) conduct(ctx context.Context, n *node, query string) error {
	if s.config.Chooser == nil || len(n.clusters) < 2 {
		return nil
	}
	shown := make([][]scenario.Atom, len(n.clusters))
	for i, candidates := range n.clusters {
		for _, c := range candidates {
			shown[i] = append(shown[i], c.atom.Atom)
		}
	}
	best, err := s.config.Chooser(ctx, query, shown)
	if err != nil {
		return fmt.Errorf("planner: choose a cluster: %w", err)
	}
	if best > 0 && best < len(n.clusters) {
		n.clusters = slices.Concat(n.clusters[best:best+1], n.clusters[:best], n.clusters[best+1:])
	}
	return nil
}

// worthExploring admits scouts, and other atoms only when they promise a new
// type: a guess must not do harm that is not the goal.
func (s *search) worthExploring(n *node, a *atom) bool {
	promising := a.Role == scenario.Seeder && slices.ContainsFunc(a.Yields, func(t scenario.EntityType) bool {
		return !n.belief.holds(t) && (s.config.NoGraph || s.wanted[t])
	})
	return (a.Role == scenario.Scout || promising) && n.belief.binds(a) && s.open(n, a)
}

// retrieve returns the atoms nearest to a query, clustered by intent.
func (s *search) retrieve(ctx context.Context, query string) ([][]*atom, error) {
	if clusters, ok := s.retrieved[query]; ok || s.retriever == nil {
		return clusters, nil
	}
	hits, err := s.retriever.Search(ctx, query, s.config.Retrieve)
	if err != nil {
		return nil, fmt.Errorf("planner: retrieve atoms: %w", err)
	}
	if s.retrieved == nil {
		s.retrieved = map[string][][]*atom{}
	}
	s.retrieved[query] = s.byIntent(hits)
	return s.retrieved[query], nil
}

// byIntent clusters the atoms that the hits name.
func (p *Planner) byIntent(hits []retrieval.Hit) (clusters [][]*atom) {
	for _, group := range p.retriever.Cluster(hits) {
		var atoms []*atom
		for _, hit := range group {
			if a := p.byID[hit.ID]; a != nil {
				atoms = append(atoms, a)
			}
		}
		clusters = append(clusters, atoms)
	}
	return clusters
}

// describe turns the goal and the belief into a query. It names types and
// never values, which may be private and would reach an embedding service.
func describe(b belief, target *atom) string {
	query := target.Description
	if missing := b.missing(target); len(missing) > 0 {
		query += " Find " + spell(missing) + "."
	}
	if len(b) > 0 {
		query += " Have " + spell(slices.Sorted(maps.Keys(b))) + "."
	}
	return query
}

func spell(types []scenario.EntityType) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = strings.ReplaceAll(t.Name(), "_", " ")
	}
	return strings.Join(names, ", ")
}

// takes words types in the same way in a document and in a query.
func takes(types []scenario.EntityType) string { return "Requires " + spell(types) + "." }
