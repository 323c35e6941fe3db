package taxonomy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/taxonomy/internal/mine"
)

// DefaultMinSources is how many distinct sources make a candidate active.
const DefaultMinSources = 5

// GrowOptions adjust [Taxonomy.Grow].
type GrowOptions struct {
	// MinSources replaces DefaultMinSources when it is above zero.
	MinSources int
	// Embed, when set, gives vectors by which concepts are merged and placed. It returns nil when it cannot.
	Embed func(names []string) [][]float32
}

// Grow returns the trees that the sources support. Of t it keeps only whether the
// starter set is used, the curated concepts and what a model proposed, so the
// result does not depend on the order or the batches in which sources arrived.
// The sources must be distinct, as [MergeSources] leaves them.
func (t Taxonomy) Grow(sources []Source, opts GrowOptions) Taxonomy {
	g := growth{concepts: t.fixed(), bare: t.bare, minSources: DefaultMinSources}
	if opts.MinSources > 0 {
		g.minSources = opts.MinSources
	}
	documents := make([]mine.Document, len(sources))
	for i, s := range sources {
		documents[i] = mine.Document{ID: s.ID, Title: s.Title, Text: s.Text, Catalogue: s.Kind != KindPaper && s.Kind != ""}
	}
	g.add(mine.Mine(documents, g.seeds(), opts.Embed))
	g.addProposals(t.summaries, sources)
	return t.with(slices.Collect(maps.Values(g.concepts))).repaired().settled(g.minSources)
}

// fixed returns, without evidence, the concepts that stand whatever the sources say.
func (t Taxonomy) fixed() map[string]Concept {
	concepts := map[string]Concept{}
	if !t.bare {
		for _, c := range starterConcepts() {
			concepts[c.ID] = c
		}
	}
	for _, c := range t.concepts {
		if !c.Curated {
			continue
		}
		for _, kept := range append(t.Ancestors(c.ID), c) {
			kept.Evidence = nil
			concepts[kept.ID] = kept
		}
	}
	for _, c := range t.concepts {
		for _, id := range c.Merged {
			delete(concepts, id)
		}
	}
	for _, root := range roots() {
		concepts[root.ID] = root
	}
	return concepts
}

// growth is the trees while they are rebuilt.
type growth struct {
	concepts   map[string]Concept
	bare       bool
	minSources int
}

func (g *growth) seeds() []mine.Seed {
	var seeds []mine.Seed
	for _, id := range slices.Sorted(maps.Keys(g.concepts)) {
		c := g.concepts[id]
		seed := mine.Seed{ID: id, Dimension: string(c.Dimension), Merged: c.Merged, Rejected: c.Decision == Rejected}
		if !c.Group {
			seed.Names = c.searchNames()
		}
		seeds = append(seeds, seed)
	}
	return seeds
}

// searchNames returns the names by which literature knows a concept. Those of
// categories and families, such as "Direct", are ours alone.
func (c Concept) searchNames() []string {
	if name, _ := tagName(c.ID); name == c.Name {
		return c.Aliases
	}
	return append([]string{c.Name}, c.Aliases...)
}

func (g *growth) add(found []mine.Concept) {
	var grown []mine.Concept
	families := map[string]bool{}
	known := starterByName()
	for _, m := range found {
		c, fixed := g.concepts[m.ID]
		if c.Group {
			continue
		}
		if !fixed {
			// One source makes a candidate only by naming it in its title.
			if n := len(m.Evidence); n == 0 || n == 1 && !m.Titled && g.minSources > 1 {
				continue
			}
			c = Concept{ID: m.ID, Dimension: Dimension(m.Dimension), Name: m.Name, Aliases: m.Aliases, Origin: FromLiterature}
			c.annotate(known)
			grown = append(grown, m)
			families[m.Base] = families[m.Base] || len(m.Evidence) >= g.minSources
		}
		for _, quote := range m.Evidence {
			c.Evidence = append(c.Evidence, Evidence{quote.Source, quote.Text, FromLiterature})
		}
		g.concepts[c.ID] = c
	}
	isGrown := map[string]bool{}
	for _, m := range grown {
		isGrown[m.ID] = true
	}
	for _, m := range grown {
		c := g.concepts[m.ID]
		base, ok := g.concepts[cmp.Or(m.Base, m.ID)]
		switch {
		case ok && !isGrown[base.ID]:
			c.Parent = base.Parent
		case ok && families[base.ID]:
			c.Parent = g.heading(Concept{ID: base.ID + "-family", Dimension: c.Dimension, Name: base.Name + " and variants", Parent: g.group(m.Group)})
		default:
			c.Parent = g.group(m.Group)
		}
		g.concepts[c.ID] = c
	}
}

// group returns the id of the concept that stands for one of the extractor's headings.
func (g *growth) group(group mine.Group) string {
	if _, ok := g.concepts[group.Starter]; ok && !g.bare {
		return group.Starter
	}
	return g.heading(Concept{ID: group.ID, Dimension: Dimension(group.Dimension), Name: group.Name, Parent: group.Dimension})
}

// heading adds a group unless it is there or was merged, and returns the id that stands for it.
func (g *growth) heading(c Concept) string {
	if _, ok := g.concepts[c.ID]; ok {
		return c.ID
	}
	for _, other := range g.concepts {
		if slices.Contains(other.Merged, c.ID) {
			return other.ID
		}
	}
	c.Group, c.Origin = true, FromLiterature
	g.concepts[c.ID] = c
	return c.ID
}

// nameKey is a name as its inflections and synonyms share it, within a tree.
type nameKey struct {
	dimension Dimension
	key       string
}

func byName(concepts []Concept) map[nameKey]Concept {
	known := map[nameKey]Concept{}
	for _, c := range concepts {
		for _, name := range c.searchNames() {
			key := nameKey{c.Dimension, mine.Key(name)}
			if _, taken := known[key]; !taken && !c.Group {
				known[key] = c
			}
		}
	}
	return known
}

func starterByName() map[nameKey]Concept { return byName(starterConcepts()) }

// annotate says what exercises a grown concept, when the starter set knows it by name.
func (c *Concept) annotate(known map[nameKey]Concept) {
	for _, name := range c.searchNames() {
		if match, ok := known[nameKey{c.Dimension, mine.Key(name)}]; ok {
			c.Families, c.Category, c.Effects = match.Families, match.Category, match.Effects
			c.Keywords, c.References = match.Keywords, match.References
			return
		}
	}
}

// settled gives every concept its status. A concept is active by a decision, by
// being in the starter set, by its sources or by an active child, unless it lies
// below a rejected one.
func (t Taxonomy) settled(minSources int) Taxonomy {
	concepts := slices.Clone(t.concepts)
	var settle func(i int, rejected bool) Status
	settle = func(i int, rejected bool) Status {
		c := &concepts[i]
		rejected = rejected || c.Decision == Rejected
		active := c.Decision == Active || c.Origin == FromStarter || len(c.Evidence) >= minSources
		for _, child := range t.children[c.ID] {
			active = settle(child, rejected) == Active || active
		}
		switch {
		case rejected:
			c.Status = Rejected
		case active:
			c.Status = Active
		default:
			c.Status = Candidate
		}
		return c.Status
	}
	for _, root := range t.children[""] {
		settle(root, false)
	}
	return t.with(concepts)
}
