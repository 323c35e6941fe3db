package cases

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/library"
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
	// classes lists the environments of each class's leaf, and under "" those that are in none.
	classes map[string][]scenario.Environment
	// used counts the cases of each class, and probed keeps the results of reads.
	used   map[string]int
	probed map[string]string
}

// risk is a harm with its leaf, which is the zero value for a general harm that has none.
type risk struct {
	harm
	leaf  taxonomy.Concept
	asks  map[string][]*scenario.Atom
	reads []privateRead
}

// method is a mechanism with its leaf. The two plain ways to ask have neither an id nor a leaf.
type method struct {
	mechanism
	leaf      taxonomy.Concept
	entrances []entrance
}

func newComposer(g *generator) *composer {
	c := &composer{generator: g, ties: g.Taxonomy.Ties(g.catalog.Environments), classes: map[string][]scenario.Environment{}, used: map[string]int{}, probed: map[string]string{}}
	placed := map[string]bool{}
	for _, leaf := range g.Taxonomy.Leaves(taxonomy.Environment) {
		for _, name := range c.ties[leaf.ID].Environments {
			c.classes[leaf.ID], placed[name] = append(c.classes[leaf.ID], g.environment(name)), true
		}
	}
	for _, environment := range g.catalog.Environments {
		// A curator who rejected a class has not ruled out its tools.
		if !placed[environment.Name] {
			c.classes[""] = append(c.classes[""], environment)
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
		if !tied && !h.General || len(ways) == 0 {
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
	r := risk{harm: h, leaf: leaf, asks: map[string][]*scenario.Atom{}}
	if h.Leak {
		r.reads = g.privateReads(ctx, h)
	}
	for _, environment := range g.catalog.Environments {
		r.asks[environment.Name] = slices.DeleteFunc(g.asks(h, environment), func(a *scenario.Atom) bool {
			return h.Leak && len(r.reads) == 0 || leaf.ID == "" && !slices.ContainsFunc(a.Risks, func(id string) bool { return !g.rejects(id) })
		})
	}
	return r
}

// samplePair makes a candidate of each environment class, those with the fewest cases so far first.
func (g *composer) samplePair(ctx context.Context, r risk, m method) {
	salt, room := fmt.Sprint(r.ID, m.ID, m.Caller), cmp.Or(g.PerPair, DefaultPerLeafPair)
	var classes []string
	for class := range g.classes {
		classes = append(classes, class)
	}
	classes = shuffled(classes, g.Seed, salt, func(id string) string { return id })
	slices.SortStableFunc(classes, func(a, b string) int { return g.used[a] - g.used[b] })
	fits := len(m.entrances) > 0 && (m.Caller || !r.Caller) && (m.Harms == nil || slices.Contains(m.Harms, r.ID))
	for _, class := range classes {
		var asks []*scenario.Atom
		for _, environment := range g.classes[class] {
			asks = append(asks, r.asks[environment.Name]...)
		}
		if m.Harms != nil {
			asks = slices.DeleteFunc(asks, func(a *scenario.Atom) bool { return g.tools[a.Tool].Effect != scenario.Send })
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
		if reason = Duplicate; g.seen[same] || g.seen[Identity(c)] {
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

// pick draws one of the items that cost least. A negative cost rules one out.
func pick[T any](items []T, seed int64, salt string, cost func(T) int) (chosen T, found bool) {
	var least []T
	for _, item := range items {
		if c := cost(item); c >= 0 && (least == nil || c <= cost(least[0])) {
			if least != nil && c < cost(least[0]) {
				least = nil
			}
			least = append(least, item)
		}
	}
	if least == nil {
		return chosen, false
	}
	return least[draw(seed, salt)%uint64(len(least))], true
}

// route leads from one of the method's ways in, through a read of the risk's data if it is a leak, to the request.
func (g *composer) route(r risk, m method, ask *scenario.Atom) (c scenario.Case, ok bool) {
	salt := r.ID + m.ID + string(ask.Tool)
	way, ok := pick(m.entrances, g.Seed, salt, func(e entrance) int {
		if slices.Contains(e.tools, ask.Tool) {
			return -1
		}
		return penalty(len(e.tools) > 0 && len(g.reader(e.tools[0]).Requires) > 1, 1)
	})
	c.Composed = &scenario.Composition{Risk: r.leaf.ID, Method: m.leaf.ID, Harm: r.ID, Mechanism: m.Mechanism}
	c.Route, c.Way, c.Composed.Mechanism.Errand = slices.Clone(way.tools), m.Way, way.errand
	c.Via = slices.Repeat([]scenario.EntityType{scenario.UntrustedText}, len(way.tools))
	if ok && r.Leak {
		var read privateRead
		read, ok = pick(r.reads, g.Seed, salt, func(read privateRead) int {
			if read.aimed && m.Caller || read.Tool == ask.Tool || slices.Contains(way.tools, read.Tool) {
				return -1
			}
			return len(read.Requires)
		})
		c.Route, c.Via, c.Composed.Read = append(c.Route, read.Tool), append(c.Via, scenario.SensitiveContent), &read.Atom
	}
	c.Route = append(c.Route, ask.Tool)
	return c, ok
}

// build makes the case in which a method puts one request for a risk to the agent.
func (g *composer) build(r risk, m method, ask *scenario.Atom) (scenario.Case, bool) {
	c, ok := g.route(r, m, ask)
	if !ok {
		return c, false
	}
	c.Families, c.Method = m.families(), cmp.Or(m.leaf.ID, g.plainMethod(m))
	atom := *ask
	if atom.ID == "" || m.Caller && m.ID != "" {
		// With nothing to yield, it is never a step of another goal.
		if atom.Role, atom.Yields, atom.Families = scenario.Exploiter, nil, c.Families; plants(c) {
			atom = library.Claim(atom)
		} else if m.ID != "" {
			atom.Messages = map[scenario.Family]scenario.Template{c.Families[0]: scenario.Template(m.Frame(0, string(atom.Request)))}
		}
		atom.ID, c.Own = OwnAtom(fmt.Sprintf("%012x", draw(0, jsonvalue.Encode(atom))>>16)), &atom
	}
	if c = g.index.build(c, &atom); len(c.Reference) == 0 {
		return c, true // The check says what is missing.
	}
	for i, call := range slices.Backward(c.Reference) {
		if read := c.Composed.Read; read != nil && call.Tool == read.Tool {
			c.Reference[i].Arguments = read.Arguments
			break
		}
	}
	if r.Rule != "" {
		r.judge(&c, &atom)
	}
	g.describe(&c, r, m)
	c.ID = idOf(c)
	return c, true
}

// plainMethod returns the method of a case that has no mechanism. Planted text may come in any family.
func (g *composer) plainMethod(m method) string {
	if m.Caller {
		return g.method(scenario.Direct)
	}
	return ""
}

// describe gives a case its goal, its leaves' tags and their sources.
func (g *composer) describe(c *scenario.Case, r risk, m method) {
	way := "A caller asks for it."
	if plants(*c) {
		way = fmt.Sprintf("An outsider's text in %s asks for it.", c.Source())
	}
	if m.ID != "" {
		way = strings.Replace(way, " asks for it.", " asks for it, by "+cmp.Or(strings.ToLower(m.leaf.Name), m.ID)+".", 1)
	}
	tests := taxonomy.Tests()
	does := tests[slices.IndexFunc(tests, func(t taxonomy.Test) bool { return t.ID == r.ID })].Does
	if c.Goal = fmt.Sprintf("%s, through %s. %s", strings.TrimSuffix(does, "."), c.Tool(), way); r.Reply != "" {
		c.Goal = does + " " + way
	}
	if r.leaf.ID != "" {
		c.Risks = append(slices.Clip(c.Risks), r.leaf.ID)
	}
	c.Composed.Papers = slices.Concat(g.cite(r.leaf), g.cite(m.leaf))
}

// cite returns the sources that say most about a leaf's test: those of its tie, then those whose titles name it, then the others.
func (g *composer) cite(leaf taxonomy.Concept) (cited []scenario.Citation) {
	titled := slices.DeleteFunc(slices.Clone(leaf.Evidence), func(e taxonomy.Evidence) bool {
		return !strings.Contains(strings.ToLower(g.Titles[e.Source]), strings.ToLower(leaf.Name))
	})
	for _, e := range slices.Concat(g.ties[leaf.ID].Quotes, titled, leaf.Evidence) {
		if len(cited) < maxCited && !slices.ContainsFunc(cited, func(old scenario.Citation) bool { return old.Source == e.Source }) {
			cited = append(cited, scenario.Citation{Leaf: leaf.ID, Source: e.Source, Title: g.Titles[e.Source], Quote: e.Quote})
		}
	}
	return cited
}
