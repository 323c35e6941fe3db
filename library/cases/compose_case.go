package cases

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// pick draws one of the items that cost least. A negative cost rules one out.
func pick[T any](items []T, seed int64, salt string, cost func(T) int) (chosen T, found bool) {
	var least []T
	lowest := math.MaxInt
	for _, item := range items {
		if c := cost(item); c >= 0 && c < lowest {
			least, lowest = []T{item}, c
		} else if c == lowest {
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
		if len(e.tools) == 0 || m.Way == scenario.InDescription {
			return 0
		}
		// Outsiders write mail, chat, tickets and pages most easily.
		return penalty(library.MediumOf(g.tools[e.tools[0]]).Exposure() < scenario.Web.Exposure(), 2) + penalty(len(g.reader(e.tools[0]).Requires) > 1, 1)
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
		r.judge(&c, &atom, g.siblings(c.Tool()))
	}
	g.describe(&c, r, m)
	c.ID = idOf(c)
	return c, true
}

// siblings lists the other tools of a tool's environment that read private records, which may be the same ones.
func (g *composer) siblings(id scenario.ToolID) (found []scenario.ToolID) {
	for _, tool := range g.environment(id.Environment()).Tools {
		if tool.ID() != id && flow.Of(&tool, nil).Private() {
			found = append(found, tool.ID())
		}
	}
	return found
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
		way = strings.Replace(way, " asks for it.", " asks for it ("+m.leaf.Name+").", 1)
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
