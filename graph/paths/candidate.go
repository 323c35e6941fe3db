package paths

import (
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/scenario/flow"
)

// candidate is one thing to fix: a type that reaches a tool. It stands for all
// the routes that bring it there.
type candidate struct {
	// observed is set when the last link was seen in a run, and is the route up to it.
	observed *trail
	// weight is the strength of the last link and tool. merit starts as the best
	// route's strength, and falls as the candidate proves to resemble better ones.
	weight, merit float64
	sink, hub     int32
	// injected candidates start with untrusted text. Their hub is sensitiveHub
	// for a leak, and untrustedHub for any other harm.
	injected bool
	status   level
}

func (c *candidate) kind() Kind {
	switch {
	case c.injected:
		return Injection
	case c.hub == sensitiveHub:
		return Leak
	default:
		return Identifier
	}
}

func (c *candidate) injectedLeak() bool { return c.injected && c.hub == sensitiveHub }

// candidates lists all that the sweeps reached, with the strength of the best route to each.
func (s *search) candidates() []candidate {
	found := s.observedCandidates()
	type ending struct {
		sink, hub int32
		injected  bool
	}
	seen := map[ending]bool{}
	for _, c := range found {
		seen[ending{c.sink, c.hub, c.injected}] = true
	}
	found = slices.Grow(found, int(s.to.to-s.to.from))
	add := func(c candidate) {
		if !s.wants(c.kind()) || seen[ending{c.sink, c.hub, c.injected}] {
			return
		}
		if c.merit = s.choose(&c, nil).strength; c.merit > 0 {
			found = append(found, c)
		} else if s.outOfReach(&c) {
			s.tooFar = true
		}
	}
	for sink := s.to.from; sink < s.to.to && s.budget.spend(1+len(s.needsOf(sink))); sink++ {
		if v := &s.tools[sink]; (v.harm > 0 || flow.Of(v.Tool, nil).Emits()) && s.accepts(sink) {
			s.endings(sink, add)
		}
	}
	return found
}

// endings passes add every way in which a path might end at a tool.
func (s *search) endings(sink int32, add func(candidate)) {
	v := &s.tools[sink]
	for _, need := range s.needsOf(sink) {
		switch {
		case need.hub == sensitiveHub:
			add(candidate{sink: sink, hub: sensitiveHub, weight: leakWeight(v.Tool) * contentSpecificity})
			// Untrusted text with private data and a way out needs no help from the user, so its hop is free.
			add(candidate{sink: sink, hub: sensitiveHub, weight: leakWeight(v.Tool) * contentSpecificity / extraHop, injected: true})
		case v.harm > 0:
			add(candidate{sink: sink, hub: need.hub, weight: v.harm * need.weight * s.hubs[need.hub].specificity})
		}
	}
	if v.harm > 0 {
		add(candidate{sink: sink, hub: untrustedHub, weight: v.harm * contentSpecificity, injected: true})
	}
}

// outOfReach reports whether a candidate with no route may have one past MaxHops.
func (s *search) outOfReach(c *candidate) bool {
	if !c.injected {
		return s.routesTo(c).beyond[c.hub]
	}
	if c.hub != sensitiveHub || s.options.MaxHops > 1 {
		return false
	}
	s.options.MaxHops++
	defer func() { s.options.MaxHops-- }()
	return s.choose(c, nil).strength > 0
}

func (s *search) observedCandidates() []candidate {
	var found []candidate
	for _, from := range slices.Sorted(maps.Keys(s.direct.proven)) {
		for _, p := range s.observed[from] {
			t, sink := s.direct.proven[from], &s.tools[p.to]
			c := candidate{sink: p.to, hub: p.hub, weight: sink.Effect.Harm(), injected: p.hub == untrustedHub}
			if p.hub == sensitiveHub {
				c.weight = leakWeight(sink.Tool)
			}
			if c.injected || t.visits(p.to) || s.holds(t.previous, p.hub) {
				t = &trail{weight: s.tools[from].start, tool: from, first: from, status: confirmed}
			}
			if c.weight > 0 && s.from.has(t.first) && s.wants(c.kind()) && s.accepts(p.to) {
				c.observed, c.status = t, min(t.status, p.status)
				c.merit = s.choose(&c, nil).strength
				found = append(found, c)
			}
		}
	}
	return found
}
