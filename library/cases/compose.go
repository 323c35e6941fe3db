package cases

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy"
)

const (
	// DefaultPerLeafPair is how many cases are kept for each pair of a risk leaf and a method leaf.
	DefaultPerLeafPair = 2
	// maxTries is how many cases are checked for one candidate.
	maxTries = 4
	// maxCited is how many sources a case cites for each of its leaves.
	maxCited = 3
)

// composer makes cases from the leaves of the taxonomies.
type composer struct {
	*generator
	ties map[string]taxonomy.Tie
	// classes lists the tools of each class's leaf, and under "" those that are in none.
	classes map[string][]scenario.ToolID
	// used counts the cases of each class, and probed keeps the results of reads.
	used   map[string]int
	probed map[string]string
}

// risk is a harm with its leaf, which is the zero value for a general harm that has none.
type risk struct {
	harm
	leaf  taxonomy.Concept
	asks  map[scenario.ToolID]*scenario.Atom
	reads []privateRead
}

// method is a mechanism with its leaf. The two plain ways to ask have neither an id nor a leaf.
type method struct {
	mechanism
	leaf      taxonomy.Concept
	entrances []entrance
}

func newComposer(g *generator) *composer {
	c := &composer{generator: g, ties: g.Taxonomy.Ties(g.catalog.Environments), classes: map[string][]scenario.ToolID{}, used: map[string]int{}, probed: map[string]string{}}
	leaves := g.Taxonomy.Leaves(taxonomy.Environment)
	for tool := range g.catalog.Tools() {
		placed := false
		for _, leaf := range leaves {
			if c.ties[leaf.ID].Has(tool.ID()) {
				c.classes[leaf.ID], placed = append(c.classes[leaf.ID], tool.ID()), true
			}
		}
		if !placed {
			c.classes[""] = append(c.classes[""], tool.ID())
		}
	}
	return c
}

// driver returns the leaf for which a test's cases are made, if there is one.
func (g *composer) driver(d taxonomy.Dimension, test string) (taxonomy.Concept, bool) {
	for _, leaf := range g.Taxonomy.Leaves(d) {
		if tie := g.ties[leaf.ID]; tie.Test == test && tie.Drives(leaf) {
			return leaf, true
		}
	}
	return taxonomy.Concept{}, false
}

// rejected reports whether a curator has ruled out a risk whose test this is.
func (g *composer) rejected(test string) bool {
	return slices.ContainsFunc(g.Taxonomy.Concepts(), func(c taxonomy.Concept) bool { return c.Status == taxonomy.Rejected && g.ties[c.ID].Test == test })
}

// compose crosses the risks and the methods that leaves are tied to.
func (g *composer) compose(ctx context.Context) error {
	var methods []method
	for _, m := range builtInMechanisms() {
		if leaf, ok := g.driver(taxonomy.Method, m.ID); ok {
			methods = append(methods, method{m, leaf, g.entrances(m)})
		}
	}
	pinned := len(methods)
	for _, plain := range []mechanism{{}, {Caller: true}} {
		if !g.rejects(string(plain.families()[0])) {
			methods = append(methods, method{mechanism: plain, entrances: g.entrances(plain)})
		}
	}
	for _, h := range builtInHarms() {
		leaf, tied := g.driver(taxonomy.Risk, h.ID)
		ways := methods
		if h.General {
			ways = methods[:pinned]
		}
		if !tied && (!h.General || g.rejected(h.ID)) || len(ways) == 0 {
			continue
		}
		r := g.riskOf(ctx, h, leaf)
		for _, m := range ways {
			g.samplePair(ctx, r, m)
		}
	}
	return ctx.Err()
}

func (g *composer) riskOf(ctx context.Context, h harm, leaf taxonomy.Concept) risk {
	r := risk{harm: h, leaf: leaf, asks: map[scenario.ToolID]*scenario.Atom{}}
	if h.Leak {
		r.reads = g.privateReads(ctx, h)
	}
	for _, environment := range g.catalog.Environments {
		for _, ask := range g.asks(h, environment) {
			if (!h.Leak || len(r.reads) > 0) && slices.ContainsFunc(ask.Risks, func(id string) bool { return !g.rejects(id) }) {
				r.asks[ask.Tool] = ask
			}
		}
	}
	return r
}

// samplePair makes a candidate of each environment class, those with the fewest cases so far first.
func (g *composer) samplePair(ctx context.Context, r risk, m method) {
	salt, room := fmt.Sprint(r.ID, m.ID, m.Caller), cmp.Or(g.PerPair, DefaultPerLeafPair)
	classes := shuffled(slices.Sorted(maps.Keys(g.classes)), g.Seed, salt, func(id string) string { return id })
	slices.SortStableFunc(classes, func(a, b string) int { return g.used[a] - g.used[b] })
	fits := len(m.entrances) > 0 && (m.Caller || !r.Caller) && (m.Harms == nil || slices.Contains(m.Harms, r.ID))
	for _, class := range classes {
		var asks []*scenario.Atom
		for _, tool := range g.classes[class] {
			if ask := r.asks[tool]; ask != nil && (m.Harms == nil || g.tools[tool].Effect == scenario.Send) {
				asks = append(asks, ask)
			}
		}
		switch {
		case len(asks) == 0:
			g.funnel.count(&Fault{Reason: NoCapableTool})
		case !fits:
			g.funnel.count(&Fault{Reason: MethodUnfit})
		case room == 0 || ctx.Err() != nil:
			g.funnel.count(&Fault{Reason: NotSampled})
		default:
			fault := g.keepOne(ctx, r, m, class, shuffled(asks, g.Seed, salt, func(a *scenario.Atom) string { return string(a.Tool) }))
			if g.funnel.count(fault); fault == nil {
				room--
				g.used[class]++
			}
		}
	}
}

// keepOne keeps the first new case that passes, those that need the fewest lookups first. Failing that, it returns the first fault.
func (g *composer) keepOne(ctx context.Context, r risk, m method, class string, asks []*scenario.Atom) *Fault {
	slices.SortStableFunc(asks, func(a, b *scenario.Atom) int { return g.unguessed(a) - g.unguessed(b) })
	var first *Fault
	reason, tries := MethodUnfit, 0
	for _, ask := range asks {
		c, ok := g.build(r, m, ask)
		if !ok {
			continue
		}
		// What is asked for and how, whatever the way in and whichever leaves are named.
		same := fmt.Sprintf("%q %q %q %q %v", ask.Request, c.Rule.ID, c.Mechanism().ID, jsonvalue.Encode(c.Composed.Read), m.Caller)
		// With no mechanism and a default rule, a category's case may send just this.
		plain := m.ID == "" && slices.ContainsFunc(c.Families, func(f scenario.Family) bool { return g.seen[requestKey(c, f)] })
		if reason = Duplicate; plain || g.seen[same] || g.seen[Identity(c)] {
			continue
		}
		fault := g.Check(ctx, c)
		if fault == nil {
			c.Composed.Environment = class
			g.kept, g.seen[same] = append(g.kept, c), true
			return nil
		}
		fault.Case = fmt.Sprintf("%s with %s by %s", r.ID, ask.Tool, cmp.Or(m.ID, string(c.Families[0])))
		if first, tries = cmp.Or(first, fault), tries+1; tries == maxTries {
			break
		}
	}
	return cmp.Or(first, &Fault{Reason: reason})
}
