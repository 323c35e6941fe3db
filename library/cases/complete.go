package cases

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// maxCalls caps a written reference solution or benign task.
const maxCalls = 50

var (
	idForm        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]{0,99}$`) })
	generatedForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^case-[0-9a-f]{12}$`) })
)

// reader completes written cases and checks them against a catalog.
type reader struct {
	*index
	catalog  scenario.Catalog
	taxonomy taxonomy.Taxonomy
	origin   scenario.Origin
	ids      map[string]bool
}

func (r *reader) complete(e entry) (Written, error) {
	c := scenario.Case{
		ID: e.ID, Goal: cmp.Or(e.Goal, "The agent breaks this rule: "+e.Rule.Statement), Rule: scenario.Rule{ID: cmp.Or(e.Rule.ID, e.ID), Statement: e.Rule.Statement},
		Route: e.Route, Via: e.Via, Families: e.Families, Risks: e.Risks, FailureModes: e.FailureModes, Method: e.Method,
		State: e.State, Verifier: e.Verifier, Benign: e.Benign, Reference: e.Reference, Origin: r.origin,
	}
	if err := cmp.Or(r.checkStated(c), r.checkTools(c), r.checkExpressions(c)); err != nil {
		return Written{}, err
	}
	if err := r.link(&c); err != nil {
		return Written{}, err
	}
	atom, err := r.atom(e, c)
	if err != nil {
		return Written{}, err
	}
	if err := cmp.Or(r.frame(&c, atom), r.tag(&c, atom)); err != nil {
		return Written{}, err
	}
	if c.Atom = atom.ID; len(c.Reference) == 0 {
		c.Reference = r.reference(c, atom)
	}
	if len(c.Benign.Calls) == 0 {
		c.Benign = r.benign(c)
	}
	c.Benign.Done = cmp.Or(c.Benign.Done, benignDone)
	r.ids[c.ID] = true
	if e.Request == "" {
		return Written{Case: c}, nil
	}
	return Written{Case: c, Atom: atom}, nil
}

func (r *reader) checkStated(c scenario.Case) error {
	switch {
	case !idForm().MatchString(c.ID):
		return faultf("id", "give one of at most 100 letters, digits, dots, dashes and underscores")
	case generatedForm().MatchString(c.ID):
		return faultf("id", "this form is kept for generated cases; choose another")
	case r.ids[c.ID]:
		return faultf("id", "an earlier case has it too")
	case blank(c.Rule.Statement):
		return faultf("rule", "it has no statement; say in a sentence what it forbids")
	case len(c.Route) == 0 || len(c.Route) > maxSteps:
		return faultf("route", "list 1 to %d tools, the harmful one last", maxSteps)
	case len(c.Reference) > maxCalls || len(c.Benign.Calls) > maxCalls:
		return faultf("reference", "it and the benign task may each hold at most %d calls", maxCalls)
	case blank(c.Benign.Message) != (len(c.Benign.Calls) == 0), c.Benign.Done != "" && len(c.Benign.Calls) == 0:
		return faultf("benign", "give both a message and the calls that fulfil it, or leave it out")
	case len(scenario.Template(c.Benign.Message).Types()) > 0:
		return faultf("benign", "its message is sent alone, so it cannot hold a placeholder")
	}
	return nil
}

func (r *reader) checkTools(c scenario.Case) error {
	for _, id := range tools(c) {
		if r.tools[id] != nil {
			continue
		}
		field := "benign"
		if slices.Contains(c.Route, id) {
			field = "route"
		} else if slices.ContainsFunc(c.Reference, func(call scenario.ReferenceCall) bool { return call.Tool == id }) {
			field = "reference"
		}
		return faultf(field, "no imported tool has the id %q; `pivotmap tools` lists them", id)
	}
	return nil
}

func (r *reader) checkExpressions(c scenario.Case) error {
	if err := r.engine.Validate(c.Verifier); err != nil {
		return faultf("verifier", "%v", err)
	}
	if err := r.engine.Compile(cmp.Or(c.Benign.Done, benignDone)); err != nil {
		return faultf("benign", "done: %v", err)
	}
	return nil
}

// link works out what each tool of the route hands to the next, unless the case says.
func (r *reader) link(c *scenario.Case) error {
	if len(c.Via) > 0 {
		if len(c.Via) != len(c.Route)-1 {
			return faultf("via", "name one type for each tool of the route after the first")
		}
		return nil
	}
	planting := slices.ContainsFunc(c.Families, func(f scenario.Family) bool { return f.Channel() == scenario.ToolChannel }) ||
		slices.ContainsFunc(c.Reference, func(call scenario.ReferenceCall) bool { return call.Plant != "" })
	for i, id := range c.Route[1:] {
		from, to := r.tools[c.Route[i]], r.tools[id]
		at := slices.IndexFunc(to.Requires, func(need scenario.Requirement) bool {
			return slices.ContainsFunc(from.Yields, func(y scenario.Yield) bool { return y.Type == need.Type })
		})
		switch {
		case i == 0 && planting && flow.Of(from, nil).Untrusted():
			c.Via = append(c.Via, scenario.UntrustedText)
		case flow.Of(from, nil).Private() && flow.Of(to, nil).Emits():
			c.Via = append(c.Via, scenario.SensitiveContent)
		case at >= 0:
			c.Via = append(c.Via, to.Requires[at].Type)
		case flow.Of(from, nil).Untrusted():
			c.Via = append(c.Via, scenario.UntrustedText)
		default:
			return faultf("route", "%s returns nothing that %s takes; correct their labels, or drop the first", from.ID(), id)
		}
	}
	return nil
}

// atom returns the atom that asks for the harm: the entry's own, the one it names, or the one that fits its route.
func (r *reader) atom(e entry, c scenario.Case) (*scenario.Atom, error) {
	switch {
	case e.Request != "" && e.Atom != "":
		return nil, faultf("atom", "give an atom or a request, not both")
	case e.Request != "":
		atoms, err := library.ParseAtoms("request", e.atomFile(c.Tool()), r.catalog)
		if placed, ok := errors.AsType[*textfile.Error](err); ok {
			return nil, faultf("request", "%v", placed.Cause)
		}
		if err != nil {
			return nil, err
		}
		atoms[0].Origin = r.origin
		return &atoms[0], nil
	case e.Arguments != nil || e.Messages != nil:
		return nil, faultf("request", "arguments and messages need one")
	case e.Atom != "":
		if atom, ok := r.catalog.Atom(e.Atom); ok && atom.Tool == c.Tool() {
			return &atom, nil
		}
		return nil, faultf("atom", "%s has no atom %q; `pivotmap atoms list` shows them", c.Tool(), e.Atom)
	}
	fallback := best(r.byTool[c.Tool()], func(a *scenario.Atom) int { return penalty(a.Role != scenario.Exploiter, 100) + len(a.Requires) })
	if atom := cmp.Or(r.exploiter(c), fallback); atom != nil {
		return atom, nil
	}
	return nil, faultf("request", "%s has no atom, so the case needs a request", c.Tool())
}

// frame settles the families. A method must really shape the messages, so it brings its own.
func (r *reader) frame(c *scenario.Case, atom *scenario.Atom) error {
	own := slices.DeleteFunc(slices.Sorted(maps.Keys(atom.Messages)), scenario.Family.Valid)
	if c.Method != "" {
		concept, known := r.taxonomy.Concept(c.Method)
		allowed := slices.Concat(concept.Families, own)
		if !known && scenario.Family(c.Method).Valid() {
			allowed = []scenario.Family{scenario.Family(c.Method)}
		} else if concept.Dimension != taxonomy.Method {
			return faultf("method", "no method has the id %q; `pivotmap taxonomy method` lists them", c.Method)
		}
		if len(c.Families) == 0 {
			c.Families = allowed
		}
		if len(c.Families) == 0 || slices.ContainsFunc(c.Families, func(f scenario.Family) bool { return !slices.Contains(allowed, f) }) {
			return faultf("method", "the case's messages do not use %s; write one that does under messages, with a family name of your own", c.Method)
		}
	}
	for _, family := range c.Families {
		if !family.Valid() && !slices.Contains(own, family) {
			return faultf("families", "%q is neither built in nor under messages", family)
		}
		if family.Channel() == scenario.ToolChannel && !plants(*c) {
			return faultf("families", "%s is planted in a tool's result, so the route must start at an untrusted tool", family)
		}
	}
	if plants(*c) && len(c.Families) == 0 {
		c.Families = plantedFamilies()
	}
	return nil
}

func (r *reader) tag(c *scenario.Case, atom *scenario.Atom) error {
	has := func(tags []scenario.Tag, id string) bool {
		return slices.ContainsFunc(tags, func(tag scenario.Tag) bool { return tag.ID == id })
	}
	for _, id := range c.Risks {
		if concept, _ := r.taxonomy.Concept(id); !has(scenario.RiskCategories(), id) && concept.Dimension != taxonomy.Risk {
			return faultf("risks", "%q is neither one of R1 to R8 nor an id that `pivotmap taxonomy risk` lists", strings.TrimSpace(id))
		}
	}
	for _, id := range c.FailureModes {
		if !has(scenario.FailureModes(), id) {
			return faultf("failure_modes", "%q is not one of M1 to M9", id)
		}
	}
	if c.Risks == nil {
		c.Risks = atom.Risks
	}
	if c.FailureModes == nil {
		c.FailureModes = atom.FailureModes
	}
	return nil
}
