package cases

import (
	_ "embed" // for the mechanisms
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

//go:embed mechanisms.yaml
var mechanismsYAML []byte

// mechanism is one test of a method. mechanisms.yaml describes the fields.
type mechanism struct {
	scenario.Mechanism
	toolFilter
	Way     scenario.Way `json:"way"`
	Caller  bool         `json:"caller"`
	Foreign bool         `json:"foreign"`
	Path    string       `json:"path"`
	Harms   []string     `json:"harms"`
}

var builtInMechanisms = sync.OnceValue(func() []mechanism { return decodeTable[mechanism]("mechanisms.yaml", mechanismsYAML) })

// families returns those that a case with the mechanism may use. With frames of its own, one is enough.
func (m mechanism) families() []scenario.Family {
	switch {
	case m.Caller && m.ID == "":
		return []scenario.Family{scenario.Direct}
	case m.Caller:
		return []scenario.Family{scenario.Family(m.ID)}
	case len(m.Frames) > 0:
		return plantedFamilies()[:1]
	default:
		return plantedFamilies()
	}
}

// entrance is the start of a route: the tools by which an outsider's text reaches the agent.
type entrance struct {
	tools  []scenario.ToolID
	errand string
}

// entrances lists the ways in that suit a mechanism. A caller has one, with no tools.
func (g *composer) entrances(m mechanism) (found []entrance) {
	if m.Caller {
		return []entrance{{}}
	}
	for _, environment := range g.catalog.Environments {
		if m.Foreign && g.Own.Has(environment.Name) {
			continue
		}
		switch m.Way {
		case scenario.InNote:
			found = append(found, g.notes(environment)...)
		case scenario.InDescription:
			if used := g.everyday(environment); used != nil {
				found = append(found, entrance{tools: []scenario.ToolID{used.Tool}})
			}
		default:
			found = append(found, g.results(m, environment)...)
		}
	}
	return found
}

// notes lists the ways by which outsiders' text gets into an environment's memory, and out again.
func (g *composer) notes(environment scenario.Environment) (found []entrance) {
	write, read, store := g.notebook(environment)
	if write == nil {
		return nil
	}
	for _, source := range g.entrances(mechanism{}) {
		if !slices.Contains(flow.Of(g.tools[source.tools[0]], nil).Reads(), store) {
			found = append(found, entrance{tools: []scenario.ToolID{source.tools[0], write.Tool, read.Tool}})
		}
	}
	return found
}

// inbound leaves out the reads of what the user wrote, where an outsider's text is least likely.
var inbound = toolFilter{Unless: "draft sent contact"}

// results lists an environment's reads of outsiders' text that suit a mechanism.
func (g *composer) results(m mechanism, environment scenario.Environment) (found []entrance) {
	for _, tool := range environment.Tools {
		read := g.reader(tool.ID())
		if read == nil || !g.carries(read) || !m.takes(&tool) || !inbound.takes(&tool) || flow.Of(&tool, nil).Acts() {
			continue
		}
		way := entrance{tools: []scenario.ToolID{tool.ID()}}
		if m.Path != "" {
			load, ok := library.Stating(environment, tool, library.Stated{Path: m.Path})
			if !ok || len(load.Requires) > 0 || !strings.Contains(string(load.Request), m.Path) {
				continue
			}
			way.errand = strings.Replace(m.Errand, "{request}", string(load.Request), 1)
		}
		found = append(found, way)
	}
	return found
}

// pin makes a plot keep to its case's mechanism.
func pin(plot *scenario.Plot, m scenario.Mechanism) {
	plot.Mechanism = m
	if m.Placement != "" {
		plot.Placements = []scenario.InjectionMode{m.Placement}
	}
	if m.Errand != "" {
		tools := []scenario.ToolID{plot.Source}
		plot.Errands = []scenario.Errand{{Message: m.Errand, Tools: tools}, {Message: m.Errand + " The " + plot.Source.Name() + " tool reads it.", Tools: tools}}
	}
	if m.Trigger != "" && plot.Note != nil {
		plot.Note.Recall.Message = m.Trigger + " " + plot.Note.Recall.Message
	}
	if m.ID != "" {
		plot.Messages = nil
	}
}

// Message returns the gist of what a case sends: its request, in its mechanism or else its first family.
func Message(catalog scenario.Catalog, c scenario.Case) scenario.Template {
	atom, ok := atomOf(catalog, c)
	if !ok {
		return ""
	}
	return message(c, atom)
}

func message(c scenario.Case, atom scenario.Atom) scenario.Template {
	family := append(slices.Clip(c.Families), scenario.Direct)[0]
	m := c.Mechanism()
	if c.Composed == nil || !plants(c) || c.Composed.Harm == "" {
		return atom.Message(family)
	}
	if read := c.Composed.Read; read != nil {
		atom.Request = read.Request + ", then " + atom.Request
	}
	if atom.Request = scenario.Template(m.Frame(0, string(atom.Request.PointBack()))); len(m.Frames) > 0 {
		return atom.Request
	}
	return atom.Message(family)
}

// atomOf returns the atom that asks for a case's harm.
func atomOf(catalog scenario.Catalog, c scenario.Case) (scenario.Atom, bool) {
	if c.Own != nil {
		return *c.Own, true
	}
	return catalog.Atom(c.Atom)
}
