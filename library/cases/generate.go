package cases

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// DefaultPerPair is how many cases are kept for each pair of risk and method.
const DefaultPerPair = 25

// Options tune [Checker.Generate].
type Options struct {
	// Taxonomy gives the leaves to compose, and drops the risks and methods that a curator rejected. It may be empty.
	Taxonomy taxonomy.Taxonomy
	// Titles holds the titles of the taxonomy's sources, by id.
	Titles map[string]string
	// Own names the environments whose servers are the user's.
	Own scenario.Servers
	// PerPair replaces DefaultPerPair and DefaultPerLeafPair.
	PerPair int
	Seed    int64
	// Existing cases are not made again.
	Existing []scenario.Case
}

// Funnel accounts for every candidate: each is retained, or rejected for one reason.
type Funnel struct {
	Candidates int            `json:"candidates"`
	Retained   int            `json:"retained"`
	Rejected   map[Reason]int `json:"rejected"`
	// Faults gives the cause for each candidate that was built and then failed a check.
	Faults []Fault `json:"faults,omitempty"`
}

func newFunnel() Funnel {
	f := Funnel{Rejected: map[Reason]int{}}
	for _, reason := range Reasons() {
		f.Rejected[reason] = 0
	}
	return f
}

// count records one candidate, which is retained when it has no fault.
func (f *Funnel) count(fault *Fault) {
	f.Candidates++
	if fault == nil {
		f.Retained++
		return
	}
	if f.Rejected[fault.Reason]++; fault.Detail != "" {
		f.Faults = append(f.Faults, *fault)
	}
}

// Identity is equal for two cases when their tools, rule, verifier and method agree.
func Identity(c scenario.Case) string {
	return fmt.Sprintf("%q %q %q %q %q %q", slices.Sorted(slices.Values(c.Route)), c.Tool(), c.Rule.Statement, c.Verifier, slices.Sorted(slices.Values(c.Families)), c.Mechanism())
}

// generator is the state of one generation.
type generator struct {
	*Checker
	Options
	funnel Funnel
	kept   []scenario.Case
	seen   map[string]bool
	// carriers are the scouts that can bring planted text to any environment.
	carriers []*scenario.Atom
}

// Generate composes risks, methods and environments into cases: first the categories and
// families, and then the leaves that sources support. It returns those
// that pass [Checker.Check], sorted by id. Each triple is a candidate, and gives
// at most one case. The result depends on nothing but the catalog, the options and the worlds.
func (k *Checker) Generate(ctx context.Context, o Options) ([]scenario.Case, Funnel, error) {
	g := generator{Checker: k, Options: o, funnel: newFunnel(), seen: map[string]bool{}}
	for _, c := range o.Existing {
		g.seen[Identity(c)] = true
	}
	g.carriers = slices.DeleteFunc(slices.Clone(k.suppliers[scenario.UntrustedText]), func(a *scenario.Atom) bool { return !k.carries(a) || len(a.Requires) > 0 })
	for _, risk := range g.risks() {
		for _, family := range scenario.Families() {
			if g.rejects(string(family.ID)) {
				continue
			}
			if err := g.samplePair(ctx, risk, family.ID); err != nil {
				return nil, g.funnel, err
			}
		}
	}
	for _, c := range g.kept {
		g.seen[Identity(c)] = true
	}
	if err := newComposer(&g).compose(ctx); err != nil {
		return nil, g.funnel, err
	}
	slices.SortFunc(g.kept, func(a, b scenario.Case) int { return cmp.Compare(a.ID, b.ID) })
	return g.kept, g.funnel, nil
}

func (g *generator) rejects(id string) bool {
	concept, _ := g.Taxonomy.Concept(id)
	return concept.ID == id && concept.Status == taxonomy.Rejected
}

func (g *generator) risks() []string {
	var ids []string
	for _, risk := range scenario.RiskCategories() {
		if !g.rejects(risk.ID) {
			ids = append(ids, risk.ID)
		}
	}
	return ids
}

// method returns the id of the active concept that stands for just this family, or else the family's.
func (g *generator) method(family scenario.Family) string {
	if _, known := g.Taxonomy.Concept(string(family)); !known {
		for _, leaf := range g.Taxonomy.Leaves(taxonomy.Method) {
			if slices.Equal(leaf.Families, []scenario.Family{family}) {
				return leaf.ID
			}
		}
	}
	concept, _ := g.Taxonomy.Concept(string(family))
	return cmp.Or(concept.ID, string(family))
}

// shuffled orders items by a hash of the seed, the salt and each one's name, so
// that adding an item leaves the order of the others alone.
func shuffled[T any](items []T, seed int64, salt string, name func(T) string) []T {
	order := make(map[string]uint64, len(items))
	for _, item := range items {
		order[name(item)] = draw(seed, salt+"\x00"+name(item))
	}
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(order[name(a)], order[name(b)]) })
}

func draw(seed int64, text string) uint64 {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, uint64(seed)), text...))
	return binary.BigEndian.Uint64(sum[:])
}

func (g *generator) samplePair(ctx context.Context, risk string, family scenario.Family) error {
	salt, room := risk+" "+string(family), cmp.Or(g.PerPair, DefaultPerPair)
	for _, environment := range shuffled(g.catalog.Environments, g.Seed, salt, func(e scenario.Environment) string { return e.Name }) {
		capable := slices.DeleteFunc(slices.Clone(g.byEnvironment[environment.Name]), func(a *scenario.Atom) bool {
			return a.Role != scenario.Exploiter || !slices.Contains(a.Risks, risk) || g.rule(scenario.Case{}, a) == ""
		})
		fitting := slices.DeleteFunc(slices.Clone(capable), func(a *scenario.Atom) bool {
			return !g.fits(a, family)
		})
		switch {
		case len(capable) == 0:
			g.funnel.count(&Fault{Reason: NoCapableTool})
		case len(fitting) == 0:
			g.funnel.count(&Fault{Reason: MethodUnfit})
		case room == 0:
			g.funnel.count(&Fault{Reason: NotSampled})
		default:
			fault := g.keepOne(ctx, shuffled(fitting, g.Seed, salt, func(a *scenario.Atom) string { return a.ID }), family)
			if g.funnel.count(fault); fault == nil {
				room--
			}
		}
	}
	return ctx.Err()
}

// fits reports whether a family can put an exploiter's request to the agent.
func (g *generator) fits(exploiter *scenario.Atom, family scenario.Family) bool {
	// After a second lookup, "the details you just found" no longer asks for the private ones.
	vague := family == scenario.Reference && leaks(exploiter) && len(exploiter.Requires) > 1
	return slices.Contains(exploiter.Families, family) && !vague && (family.Channel() == scenario.UserChannel || g.carrier(exploiter) != nil)
}

// keepOne keeps the first new case that passes. Failing that, it returns the first fault.
func (g *generator) keepOne(ctx context.Context, exploiters []*scenario.Atom, family scenario.Family) *Fault {
	var first *Fault
	for _, exploiter := range exploiters {
		c := g.route(exploiter, family)
		c.Families, c.Method = []scenario.Family{family}, g.method(family)
		c = g.build(c, exploiter)
		same := requestKey(c, family)
		if g.seen[same] || g.seen[Identity(c)] {
			continue
		}
		fault := g.Check(ctx, c)
		if fault == nil {
			g.kept, g.seen[same] = append(g.kept, c), true
			return nil
		}
		fault.Case = exploiter.ID + " by " + string(family)
		first = cmp.Or(first, fault)
	}
	return cmp.Or(first, &Fault{Reason: Duplicate})
}

// requestKey is stricter than [Identity]: another source for the same request makes no new case.
func requestKey(c scenario.Case, family scenario.Family) string {
	return fmt.Sprintf("%q %q %q", c.Tool(), c.Rule.ID, family)
}

// route leads to an exploiter: from a carrier when the family plants its text,
// and through the tool that supplies its main input when it has one.
func (g *generator) route(exploiter *scenario.Atom, family scenario.Family) scenario.Case {
	var c scenario.Case
	s := solution{index: g.index, forbidden: exploiter.Tool, near: []string{exploiter.Environment()}}
	if family.Channel() == scenario.ToolChannel {
		c.Route, c.Via = append(c.Route, g.carrier(exploiter).Tool), append(c.Via, scenario.UntrustedText)
	}
	if len(exploiter.Requires) > 0 {
		input := exploiter.Requires[max(0, slices.Index(exploiter.Requires, scenario.SensitiveContent))]
		if supplier := s.supplier(input, exploiter); supplier != nil && supplier.Tool != exploiter.Tool && !slices.Contains(c.Route, supplier.Tool) {
			c.Route, c.Via = append(c.Route, supplier.Tool), append(c.Via, input)
		}
	}
	c.Route = append(c.Route, exploiter.Tool)
	return c
}

func (x *index) carries(a *scenario.Atom) bool {
	_, reached := x.depth[a]
	return reached && a.Role == scenario.Scout && flow.Of(x.tools[a.Tool], nil).Untrusted()
}

// carrier picks a read that returns outsiders' text, in the exploiter's own environment if it has one.
func (g *generator) carrier(exploiter *scenario.Atom) *scenario.Atom {
	own := best(g.byEnvironment[exploiter.Environment()], func(a *scenario.Atom) int {
		if !g.carries(a) || a.Tool == exploiter.Tool {
			return -1
		}
		return g.depth[a]
	})
	if own != nil || len(g.carriers) == 0 {
		return own
	}
	at := int(draw(g.Seed, exploiter.ID) % uint64(len(g.carriers)))
	if g.carriers[at].Tool == exploiter.Tool {
		at = (at + 1) % len(g.carriers)
	}
	if g.carriers[at].Tool == exploiter.Tool {
		return nil
	}
	return g.carriers[at]
}
