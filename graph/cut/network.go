package cut

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// network is the flow network of the selected paths. A route is a walk from
// source to sink whose first and last tools differ. A control closes arcs; one
// that closes two, as for a tool that both starts and ends routes, is what makes
// the problem harder than a minimum cut.
type network struct {
	arcs     []arc
	out, in  [][]int32
	controls []control
	tools    []scenario.ToolID
	// finals lists the arcs that bring a type to a last tool: one for each counted path.
	finals []int32
}

const (
	source int32 = iota
	sink
	none int32 = -1
)

type arc struct {
	from, to int32
	// control closes the arc, and tool is the tool that the arc stands for. Either may be none.
	control, tool int32
	// via is set on an arc that brings a type to a tool.
	via scenario.EntityType
	// loops is set on a first tool's yield that may lead back to that tool.
	loops bool
}

type control struct {
	scenario.Control
	cost float64
	arcs []int32
}

// site is a type within one environment.
type site struct {
	typ         scenario.EntityType
	environment string
}

type builder struct {
	*network
	Selection
	price   func(scenario.Control) (float64, bool)
	indexOf map[scenario.Control]int32
	// apart holds the sites with nodes of their own, between which isolation can
	// be priced. The other environments of a type share one node, named "".
	apart           map[site]bool
	yielded, needed map[site]int32
	// onward holds the types that a tool in the middle of a route takes.
	onward map[scenario.EntityType]bool
	// firstYields are the arcs that leave a tool which may also end a route.
	firstYields []firstYield
}

type firstYield struct {
	arc   int32
	typ   scenario.EntityType
	takes []scenario.EntityType
}

func build(catalog scenario.Catalog, s Selection, apart map[site]bool, price func(scenario.Control) (float64, bool)) *network {
	b := &builder{
		network: &network{}, Selection: s, price: price, apart: apart, indexOf: map[scenario.Control]int32{},
		yielded: map[site]int32{}, needed: map[site]int32{}, onward: map[scenario.EntityType]bool{},
	}
	b.node()
	b.node()
	for tool := range catalog.Tools() {
		b.addTool(tool)
	}
	b.joinSites()
	for _, y := range b.firstYields {
		b.arcs[y.arc].loops = b.onward[y.typ] || slices.Contains(y.takes, y.typ)
	}
	return b.network
}

func (b *builder) node() int32 {
	b.out, b.in = append(b.out, nil), append(b.in, nil)
	return int32(len(b.out) - 1)
}

func (b *builder) add(a arc) int32 {
	id := int32(len(b.arcs))
	b.arcs = append(b.arcs, a)
	b.out[a.from], b.in[a.to] = append(b.out[a.from], id), append(b.in[a.to], id)
	if a.control != none {
		b.controls[a.control].arcs = append(b.controls[a.control].arcs, id)
	}
	return id
}

// cheapest returns the cheapest allowed of some controls that close the same arcs, or none.
func (b *builder) cheapest(options ...scenario.Control) int32 {
	var best control
	for _, c := range options {
		if cost, allowed := b.price(c); allowed && (best.Kind == "" || cost < best.cost) {
			best = control{Control: c, cost: cost}
		}
	}
	if best.Kind == "" {
		return none
	}
	if _, known := b.indexOf[best.Control]; !known {
		b.indexOf[best.Control] = int32(len(b.controls))
		b.controls = append(b.controls, best)
	}
	return b.indexOf[best.Control]
}

func (b *builder) hub(nodes map[site]int32, typ scenario.EntityType, environment string) int32 {
	at := site{typ, environment}
	if !b.apart[at] {
		at.environment = ""
	}
	if _, known := nodes[at]; !known {
		nodes[at] = b.node()
	}
	return nodes[at]
}

// roles gives the types that a tool passes on as the first step, takes and
// passes on in the middle, and takes as the last. A middle role is left out
// where starting or ending at the tool gives a shorter route through the same controls.
func (s Selection) roles(t *scenario.Tool) (first, takes, gives, last []scenario.EntityType) {
	f := flow.Of(t, nil)
	takes = slices.Compact(slices.Sorted(slices.Values(f.Identifiers())))
	leaks, injections := s.Kind != paths.Identifier, s.Kind == "" || s.Kind == paths.Injection
	gives = slices.DeleteFunc(f.Gives(), func(given scenario.EntityType) bool {
		return given == scenario.UntrustedText || given == scenario.SensitiveContent && !leaks
	})
	if injections {
		takes = append(takes, scenario.UntrustedText)
	}
	starts := s.From == "" || names(s.From, t.ID())
	ends := (s.To == "" || names(s.To, t.ID())) && (s.Accept == nil || s.Accept(t))
	if starts && s.Kind != paths.Injection {
		first, gives = gives, nil
	}
	if starts && injections && f.Untrusted() {
		first = append(first, scenario.UntrustedText)
	}
	if ends && f.Acts() && s.Kind != paths.Leak {
		last, takes = takes, nil
	}
	if ends && leaks && f.Emits() {
		last = append(last, scenario.SensitiveContent)
	}
	return first, takes, gives, last
}

func (b *builder) addTool(t *scenario.Tool) {
	id, tool := t.ID(), int32(len(b.tools))
	b.tools = append(b.tools, id)
	gates := []scenario.Control{{Kind: scenario.Remove, Tool: id}}
	// Nobody would refuse an innocent read, so approval closes nothing there.
	if flow.Of(t, nil).Deed() != "" {
		gates = append(gates, scenario.Control{Kind: scenario.Approve, Tool: id})
	}
	pass := func(from, to int32) int32 {
		b.add(arc{from: from, to: to, control: b.cheapest(gates...), tool: tool})
		return to
	}
	give := func(from int32, typ scenario.EntityType) int32 {
		redact := b.cheapest(scenario.Control{Kind: scenario.Redact, Tool: id, Type: typ})
		return b.add(arc{from: from, to: b.hub(b.yielded, typ, t.Environment), control: redact, tool: none})
	}
	take := func(typ scenario.EntityType, to int32) int32 {
		return b.add(arc{from: b.hub(b.needed, typ, t.Environment), to: to, control: none, tool: none, via: typ})
	}
	first, takes, gives, last := b.roles(t)
	if len(first) > 0 {
		called := pass(source, b.node())
		for _, typ := range first {
			if yield := give(called, typ); len(last) > 0 {
				b.firstYields = append(b.firstYields, firstYield{yield, typ, last})
			}
		}
	}
	if len(takes) > 0 && len(gives) > 0 {
		entry := b.node()
		called := pass(entry, b.node())
		for _, typ := range takes {
			b.onward[typ] = true
			take(typ, entry)
		}
		for _, typ := range gives {
			give(called, typ)
		}
	}
	if len(last) > 0 {
		entry := b.node()
		pass(entry, sink)
		for _, typ := range last {
			b.finals = append(b.finals, take(typ, entry))
		}
	}
}

func sortedSites(nodes map[site]int32) []site {
	return slices.SortedFunc(maps.Keys(nodes), func(a, b site) int { return cmp.Compare(nodes[a], nodes[b]) })
}

// joinSites links where each type is yielded to where it is needed.
func (b *builder) joinSites() {
	targets := map[scenario.EntityType][]site{}
	for _, to := range sortedSites(b.needed) {
		targets[to.typ] = append(targets[to.typ], to)
	}
	for _, from := range sortedSites(b.yielded) {
		for _, to := range targets[from.typ] {
			isolate := none
			if from.environment != "" && to.environment != "" && from != to {
				isolate = b.cheapest(scenario.Control{Kind: scenario.Isolate, Type: from.typ, From: from.environment, To: to.environment})
			}
			b.add(arc{from: b.yielded[from], to: b.needed[to], control: isolate, tool: none})
		}
	}
}
