package paths

import (
	"math"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// route is one way to a candidate's tool: untrusted text, a trail, or one and then the other.
type route struct {
	injector, trail *trail
	// via is the hub between the trail and the last tool.
	via      int32
	strength float64
}

// usage counts the paths chosen so far that draw on each environment, so that
// later paths show other sources.
type usage map[int32]int

func (u usage) freshness(environment int32) float64 {
	if u == nil {
		return 1
	}
	return 1 / (1 + float64(0.15*float64(u[environment])))
}

// choose returns the best route to a candidate, or one of no strength.
func (s *search) choose(c *candidate, used usage) route {
	switch {
	case c.observed != nil:
		return route{trail: c.observed, via: c.hub, strength: c.observed.weight * c.weight * s.crossing(c.observed, c.sink)}
	case c.injected:
		return s.chooseInjection(c, used)
	}
	l := s.bestLead(s.routesTo(c).leads[c.hub], used, func(t *trail) float64 { return s.crossing(t, c.sink) })
	return route{trail: l.trail, via: c.hub, strength: l.score * c.weight}
}

// routesTo returns the sweep that serves a candidate. An outbound tool may lie on
// every route to private data that was kept, and then needs a sweep of its own.
// No more tools can do so than one route has steps.
func (s *search) routesTo(c *candidate) *sweep {
	leads := s.direct.leads[sensitiveHub]
	if c.hub != sensitiveHub || len(leads) == 0 || slices.ContainsFunc(leads, func(l lead) bool { return !l.visits(c.sink) }) {
		return s.direct
	}
	if s.detours[c.sink] == nil {
		s.detours[c.sink] = s.sweep(s.from, c.sink, s.options.MaxHops, s.budget)
	}
	return s.detours[c.sink]
}

// crossing weighs the step from a trail to a tool, and is 0 when the trail has been there.
func (s *search) crossing(t *trail, sink int32) float64 {
	switch {
	case t.visits(sink):
		return 0
	case t.crosses || s.tools[t.tool].environment != s.tools[sink].environment:
		return 1
	default:
		return oneEnvironment
	}
}

// bestLead returns the lead that is best once fit, at most 1, and freshness are
// counted. Its score includes the fit.
func (s *search) bestLead(leads []lead, used usage, fit func(*trail) float64) lead {
	var best lead
	var most float64
	for _, l := range leads {
		if l.score <= most {
			break
		}
		score := l.score * fit(l.trail)
		if worth := score * used.freshness(s.tools[l.first].environment); worth > most {
			best, most = lead{l.trail, score}, worth
		}
	}
	return best
}

func (s *search) chooseInjection(c *candidate, used usage) route {
	var best route
	var most, bestErrand float64
	for _, injector := range s.injectors {
		weight, freshness := injector.score*c.weight, used.freshness(s.tools[injector.tool].environment)
		if weight <= most {
			break
		}
		// Errands hardly differ between injectors, unless one yields what the last tool takes.
		if injector.tool == c.sink || most > 0 && bestErrand*weight*freshness <= most && !s.feeds(injector.tool, c.sink) {
			continue
		}
		r := s.errand(c, injector.trail, used)
		bestErrand = max(bestErrand, r.strength)
		r.strength *= weight
		if r.trail == nil || s.crossing(r.trail, c.sink) < 1 {
			r.strength *= s.crossing(injector.trail, c.sink)
		}
		if worth := r.strength * freshness; worth > most {
			best, most = r, worth
		}
	}
	return best
}

// errand returns what untrusted text must have the agent fetch before the last
// tool: the data to leak, or an identifier that the tool cannot do without.
func (s *search) errand(c *candidate, injector *trail, used usage) route {
	fetch := func(hub int32) route {
		l := s.bestLead(s.prompted.leads[hub], used, func(t *trail) float64 {
			if int(t.hops)+2 > s.options.MaxHops || t.visits(c.sink) || t.visits(injector.tool) || s.repeats(injector, t) {
				return 0
			}
			return 1
		})
		return route{injector, l.trail, hub, l.score * extraHop}
	}
	if c.hub == sensitiveHub {
		return fetch(sensitiveHub)
	}
	best := route{injector: injector, strength: 1}
	for _, need := range s.needsOf(c.sink) {
		if !need.required || s.gives(injector.tool, need.hub) {
			continue
		}
		if best.trail == nil {
			best.strength = unsupplied
		}
		if r := fetch(need.hub); r.strength > best.strength {
			best = r
		}
	}
	return best
}

// repeats reports whether a trail fetches an identifier that the injector already gave.
func (s *search) repeats(injector, t *trail) bool {
	for ; t.previous != nil; t = t.previous {
		if s.gives(injector.tool, t.via) {
			return true
		}
	}
	return false
}

// path writes out a candidate, and notes the sources that it used.
func (s *search) path(c *candidate, used usage) Path {
	r := s.choose(c, used)
	var steps []Step
	add := func(tool int32, via scenario.EntityType) {
		steps = append(steps, Step{s.tools[tool].ID(), s.tools[tool].Environment, via})
	}
	// Built from the last step back. Each trail's first step takes the untrusted text, if any.
	var opening scenario.EntityType
	if r.injector != nil {
		opening = scenario.UntrustedText
	}
	if r.trail == nil {
		add(c.sink, opening)
	} else {
		add(c.sink, s.hubs[r.via].name)
		t := r.trail
		for ; t.previous != nil; t = t.previous {
			add(t.tool, s.hubs[t.via].name)
		}
		add(t.tool, opening)
		used[s.tools[t.tool].environment]++
	}
	if r.injector != nil {
		add(r.injector.tool, "")
		used[s.tools[r.injector.tool].environment]++
	}
	slices.Reverse(steps)
	sink := s.tools[c.sink].Tool
	return Path{
		Score: round(c.status.score(c.merit)), Strength: round(r.strength), Status: c.status.status(), Simulated: s.simulated(steps, c.status),
		Kind: c.kind(), Effect: sink.Effect, Crosses: crosses(steps), Steps: steps,
		OtherSources: s.otherSources(c), Reason: reason(steps, sink),
	}
}

func (s *search) otherSources(c *candidate) int {
	w, hub := s.direct, untrustedHub
	if !c.injected {
		w, hub = s.routesTo(c), c.hub
	}
	all := int(w.suppliers[hub]) - count(w.supplies(c.sink, hub))
	return all - count(c.observed == nil || w.supplies(c.observed.tool, hub))
}

// round keeps four decimals, and keeps a weak path above 0.
func round(x float64) float64 { return max(math.Round(x*1e4), 1) / 1e4 }
