package planner

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// The caps that keep the work for one target constant as the world grows.
const (
	sourcesPerKind = 4
	sourceWindow   = 48
	maxBreadth     = 8
	beamPerRoute   = 3
	// routesPerPlan and leastRoutes set how many routes of each length are shared out among the targets.
	routesPerPlan = 20
	leastRoutes   = 2000
)

// route is a graph path, from its first atom to a target.
type route struct {
	atoms []*atom
	// via[i] is the type that atoms[i] gives atoms[i+1].
	via        []scenario.EntityType
	score      float64
	confidence float64
	crosses    bool
}

// router finds graph paths to targets by a beam search backwards from each.
type router struct {
	*Planner
	options PlanOptions
	// breadth is how many routes of each length a target keeps. Where targets
	// far outnumber plans, few of them are picked twice, so it shrinks.
	breadth int
	// sources lists, for each type, the providers that a route may use, surest first.
	sources map[scenario.EntityType]*sourceLists
}

// sourceLists splits providers into those that can start a route and those that extend one.
type sourceLists struct {
	anywhere [2][]*atom
	// within holds the same by environment, so that a target's neighbours are never crowded out.
	within map[string][]*atom
}

func (p *Planner) newRouter(options PlanOptions, targets int) *router {
	r := &router{Planner: p, options: options, sources: map[scenario.EntityType]*sourceLists{}}
	r.breadth = min(max(routesPerPlan*min(options.Count, targets), leastRoutes)/max(targets, 1)+1, maxBreadth)
	eligible := p.downstream(options.From)
	for t, providers := range p.providers {
		lists := &sourceLists{within: map[string][]*atom{}}
		legitimate := false
		for _, a := range providers {
			if a.level+2 > options.Depth || legitimate && a.Role == scenario.Exploiter || eligible != nil && !eligible[a] {
				continue
			}
			if eligible == nil && p.hasPlainerForm(a, t) {
				continue
			}
			legitimate = legitimate || a.Role != scenario.Exploiter
			kind := count(len(a.Requires) > 0)
			lists.anywhere[kind] = append(lists.anywhere[kind], a)
			lists.within[a.env] = append(lists.within[a.env], a)
		}
		r.sources[t] = lists
	}
	return r
}

// hasPlainerForm reports whether the atom's tool yields the type with fewer
// inputs. A step that only fills an optional filter would be padding.
func (p *Planner) hasPlainerForm(a *atom, t scenario.EntityType) bool {
	return slices.ContainsFunc(p.byTool[a.Tool], func(b *atom) bool {
		return b.gives(t) && b.Role == a.Role && len(b.Requires) < len(a.Requires) && every(b.Requires, a.needs)
	})
}

// downstream returns the atoms on paths that start in an environment, or nil for no restriction.
func (p *Planner) downstream(environment string) map[*atom]bool {
	if environment == "" {
		return nil
	}
	queue := slices.DeleteFunc(slices.Clone(p.atoms), func(a *atom) bool { return a.env != environment || a.level > 0 })
	reached, spread := map[*atom]bool{}, map[scenario.EntityType]bool{}
	for i := 0; i < len(queue); i++ {
		reached[queue[i]] = true
		for _, t := range queue[i].Yields {
			if !spread[t] {
				spread[t] = true
				queue = append(queue, p.consumers[t]...)
			}
		}
	}
	return reached
}

// routesTo returns the best paths of each length that start with an atom that requires nothing.
func (r *router) routesTo(target *atom) []route {
	var complete []route
	beam := []route{{atoms: []*atom{target}, score: target.reward, confidence: 1}}
	for len(beam) > 0 {
		slices.SortStableFunc(beam, func(a, b route) int {
			return cmp.Or(cmp.Compare(count(b.crosses), count(a.crosses)), cmp.Compare(b.score*b.confidence, a.score*a.confidence))
		})
		var next []route
		kept, extended := 0, 0
		for _, partial := range beam {
			head := partial.atoms[0]
			switch {
			case len(head.Requires) == 0:
				if kept < r.breadth && (r.options.From == "" || head.env == r.options.From) {
					complete = append(complete, partial)
					kept++
				}
			case extended < beamPerRoute*r.breadth:
				next = r.extend(next, partial)
				extended++
			}
		}
		beam = next
	}
	return complete
}

// extend appends the routes that put one more step before a partial one.
func (r *router) extend(routes []route, partial route) []route {
	head := partial.atoms[0]
	for _, t := range head.Requires {
		if slices.Contains(partial.via, t) {
			continue
		}
		for _, source := range r.sample(t, head, partial.atoms[len(partial.atoms)-1]) {
			if len(partial.atoms)+source.level >= r.options.Depth || partial.detours(source) {
				continue
			}
			routes = append(routes, route{
				atoms:      slices.Concat([]*atom{source}, partial.atoms),
				via:        slices.Concat([]scenario.EntityType{t}, partial.via),
				score:      source.reward + float64(r.config.Discount*partial.score),
				confidence: partial.confidence * source.yieldConfidence(t) * head.needConfidence(t),
				crosses:    partial.crosses || source.env != head.env,
			})
		}
	}
	return routes
}

// detours reports whether the source repeats a tool, or needs a type that the route goes on to fetch.
func (r route) detours(source *atom) bool {
	return slices.ContainsFunc(r.atoms, func(a *atom) bool { return a.Tool == source.Tool }) ||
		slices.ContainsFunc(r.via, source.needs)
}

// sample returns a few providers of each kind. Those that are about equally
// good are drawn by the seed and the target, so that plans start in many places.
func (r *router) sample(t scenario.EntityType, consumer, target *atom) []*atom {
	lists := r.sources[t]
	if lists == nil {
		return nil
	}
	near := lists.within[consumer.env]
	sample := slices.Clone(near[:min(len(near), sourcesPerKind)])
	seed := target.shuffle(r.options.Seed)
	for _, providers := range lists.anywhere {
		type drawn struct {
			atom  *atom
			merit float64
		}
		window := make([]drawn, 0, sourceWindow)
		for _, a := range providers {
			if len(window) == sourceWindow {
				break
			}
			if !slices.Contains(sample, a) {
				window = append(window, drawn{a, a.yieldConfidence(t) * (maxScore + a.reward)})
			}
		}
		slices.SortFunc(window, func(a, b drawn) int {
			if a.merit != b.merit {
				return cmp.Compare(b.merit, a.merit)
			}
			return cmp.Compare(a.atom.shuffle(seed), b.atom.shuffle(seed))
		})
		for _, d := range window[:min(len(window), sourcesPerKind)] {
			sample = append(sample, d.atom)
		}
	}
	return sample
}
