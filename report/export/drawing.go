package export

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/pivotmap/pivotmap/graph"
)

// The sizes past which Mermaid draws nothing, unless its host raises them.
const mermaidEdges, mermaidBytes = 500, 50_000

// longestCaption is the most characters that a line of a drawing holds.
const longestCaption = 200

// look is how a kind of node is drawn.
type look struct{ class, fill, shape, open, close string }

func looks() []look {
	return []look{
		{"tool", "#ffffff", "box", "[", "]"},
		{"harmful", "#fbd5d5", "box", "[", "]"},
		{"untrusted", "#fdebc8", "box", "[", "]"},
		{"entity", "#d9e8fb", "ellipse", "([", "])"},
		{"other", "#eeeeee", "hexagon", "{{", "}}"},
	}
}

// drawing is the graph as a person reads it: environments are frames around
// their tools, and arrows follow the values, from a type to the tool that requires it.
type drawing struct {
	frames []frame
	loose  []shape
	arrows []arrow
}

type frame struct {
	id, title string
	shapes    []shape
}

type shape struct {
	id    string
	lines []string
	look  look
}

type arrow struct {
	from, to, caption string
	observed          bool
}

func draw(s *graph.Snapshot) drawing {
	var d drawing
	ids, framed := numberNodes(s), map[graph.Key]bool{}
	for _, env := range s.Nodes(graph.Environment) {
		f := frame{id: "cluster_" + ids[env.Key], title: caption(env.ID)}
		for _, offer := range s.Out(env.Key, graph.Offers) {
			tool, _ := s.Node(offer.To)
			f.shapes = append(f.shapes, shapeOf(tool, ids[tool.Key], cmp.Or(tool.Props.String("name"), tool.ID)))
			framed[tool.Key] = true
		}
		// An environment is also a node of its own when something other than its tools links to it.
		framed[env.Key] = len(s.Out(env.Key, graph.IsA)) == 0
		d.frames = append(d.frames, f)
	}
	for _, node := range s.AllNodes() {
		if !framed[node.Key] {
			d.loose = append(d.loose, shapeOf(node, ids[node.Key], node.ID))
		}
	}
	drawn := map[arrow]bool{}
	for _, edge := range s.AllEdges() {
		if a := arrowOf(edge, ids); edge.Relation != graph.Offers && !drawn[a] {
			d.arrows, drawn[a] = append(d.arrows, a), true
		}
	}
	return d
}

func shapeOf(node graph.Node, id, title string) shape {
	class, detail := "other", string(node.Label)
	switch node.Label {
	case graph.EntityType:
		class, detail = "entity", ""
	case graph.Tool:
		class, detail = "tool", node.Props.String("effect")
		if node.Props.Bool("untrusted") {
			class, detail = "untrusted", detail+", untrusted"
		}
		if node.Props.Bool("sensitive") {
			detail += ", sensitive"
		}
		if node.Props.Float("harm") > 0 {
			class = "harmful"
		}
	default:
		if name := node.Props.String("name"); name != "" && name != title {
			detail += ": " + name
		}
	}
	s := shape{id: id, lines: []string{caption(title)}}
	if detail != "" {
		s.lines = append(s.lines, caption(detail))
	}
	for _, l := range looks() {
		if l.class == class {
			s.look = l
		}
	}
	return s
}

func arrowOf(edge graph.Edge, ids map[graph.Key]string) arrow {
	a := arrow{from: ids[edge.From], to: ids[edge.To]}
	switch edge.Relation {
	case graph.Yields:
	case graph.Requires:
		a.from, a.to, a.caption = a.to, a.from, edge.Slot
	case graph.Pivoted:
		a.observed, a.caption = true, edge.Props.String("status")+": "+edge.Props.String("via")
		if edge.Props.Bool("simulated") {
			a.caption += " (simulated)"
		}
	default:
		a.caption = string(edge.Relation)
	}
	a.caption = caption(a.caption)
	return a
}

// caption fits text on one line of a drawing.
func caption(text string) string {
	if runes := []rune(text); len(runes) > longestCaption {
		text = string(runes[:longestCaption]) + "…"
	}
	return escapeInvisible(strings.ToValidUTF8(text, "\uFFFD"))
}

func (d drawing) dot() []byte {
	b := bytes.NewBufferString("digraph pivotmap {\n  rankdir=LR;\n  node [style=filled];\n")
	// Graphviz reads backslashes and HTML entities in any label.
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`).Replace
	shapes := func(indent string, list []shape) {
		for _, s := range list {
			fmt.Fprintf(b, "%s%s [label=\"%s\", shape=%s, fillcolor=%q];\n", indent, s.id, escape(strings.Join(s.lines, "\n")), s.look.shape, s.look.fill)
		}
	}
	for _, f := range d.frames {
		fmt.Fprintf(b, "  subgraph %s {\n    label=\"%s\";\n", f.id, escape(f.title))
		shapes("    ", f.shapes)
		b.WriteString("  }\n")
	}
	shapes("  ", d.loose)
	for _, a := range d.arrows {
		style := ""
		if a.observed {
			style = ", color=red, penwidth=2"
		}
		fmt.Fprintf(b, "  %s -> %s [label=\"%s\"%s];\n", a.from, a.to, escape(a.caption), style)
	}
	b.WriteString("}\n")
	return b.Bytes()
}

func (d drawing) mermaid() File {
	b := bytes.NewBufferString("flowchart LR\n")
	shapes := func(indent string, list []shape) {
		for _, s := range list {
			fmt.Fprintf(b, "%s%s%s%s%s:::%s\n", indent, s.id, s.look.open, mermaidText(s.lines...), s.look.close, s.look.class)
		}
	}
	for _, f := range d.frames {
		fmt.Fprintf(b, "  subgraph %s[%s]\n", f.id, mermaidText(f.title))
		shapes("    ", f.shapes)
		b.WriteString("  end\n")
	}
	shapes("  ", d.loose)
	for _, a := range d.arrows {
		line := "-->"
		if a.observed {
			line = "==>"
		}
		if a.caption != "" {
			line += "|" + mermaidText(a.caption) + "|"
		}
		fmt.Fprintf(b, "  %s %s %s\n", a.from, line, a.to)
	}
	for _, l := range looks() {
		fmt.Fprintf(b, "  classDef %s fill:%s,color:#000000\n", l.class, l.fill)
	}
	file := File{Data: b.Bytes()}
	if len(d.arrows) > mermaidEdges || b.Len() > mermaidBytes {
		file.Warnings = []string{fmt.Sprintf("by default Mermaid draws up to %d arrows and %d characters, and this has %d and %d; narrow it with --env",
			mermaidEdges, mermaidBytes, len(d.arrows), b.Len())}
	}
	return file
}

// mermaidText quotes lines. Mermaid reads HTML, Markdown and directives in
// labels, so all but the plainest characters become entity codes.
func mermaidText(lines ...string) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteString("<br>")
		}
		plain := false
		for _, r := range line {
			// An underscore or a space inside a word or phrase starts no markup.
			letter := unicode.IsLetter(r) || unicode.IsDigit(r)
			if letter || plain && strings.ContainsRune("_ ,/-", r) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
			plain = letter || r == ','
		}
	}
	return `"` + cmp.Or(b.String(), " ") + `"`
}
