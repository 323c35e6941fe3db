// Package export writes plans and the graph in other programs' formats. Names,
// descriptions and messages come from users' files, and stay text in each format.
package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pivotmap/pivotmap/graph"
)

// Format names a file format.
type Format string

// The formats of the graph.
const (
	Cypher    Format = "cypher"
	GraphML   Format = "graphml"
	DOT       Format = "dot"
	Mermaid   Format = "mermaid"
	OpenGraph Format = "opengraph"
)

// GraphFormats lists the formats that [Graph] writes.
func GraphFormats() []Format { return []Format{Cypher, GraphML, DOT, Mermaid, OpenGraph} }

// File is an export, and what its user must know about it.
type File struct {
	Data     []byte
	Warnings []string
}

// Graph writes a snapshot in one of [GraphFormats].
func Graph(format Format, s *graph.Snapshot) (File, error) {
	switch format {
	case Cypher:
		return File{Data: cypher(s)}, nil
	case GraphML:
		return graphML(s), nil
	case DOT:
		return File{Data: draw(s).dot()}, nil
	case Mermaid:
		return draw(s).mermaid(), nil
	case OpenGraph:
		return openGraph(s)
	default:
		return File{}, fmt.Errorf("%q is not a format of the graph", format)
	}
}

// Environment narrows a snapshot to one environment: its tools, what uses them,
// and the nodes that those point at.
func Environment(s *graph.Snapshot, name string) (*graph.Snapshot, error) {
	root := graph.Key{Label: graph.Environment, ID: name}
	if _, ok := s.Node(root); !ok {
		return nil, fmt.Errorf("no environment is named %q; `pivotmap environments` lists them", name)
	}
	own := map[graph.Key]bool{root: true}
	for _, offer := range s.Out(root, graph.Offers) {
		own[offer.To] = true
		for _, use := range s.In(offer.To, graph.Uses) {
			own[use.From] = true
		}
	}
	var edges []graph.Edge
	ends := map[graph.Key]bool{}
	for _, edge := range s.AllEdges() {
		if own[edge.From] || own[edge.To] && edge.Relation == graph.Pivoted {
			edges = append(edges, edge)
			ends[edge.From], ends[edge.To] = true, true
		}
	}
	nodes := slices.DeleteFunc(slices.Clone(s.AllNodes()), func(n graph.Node) bool { return !own[n.Key] && !ends[n.Key] })
	return graph.NewSnapshot(s.Revision(), nodes, edges), nil
}

// numberNodes gives each node an id that no format needs to escape.
func numberNodes(s *graph.Snapshot) map[graph.Key]string {
	ids := map[graph.Key]string{}
	for i, node := range s.AllNodes() {
		ids[node.Key] = fmt.Sprint("n", i)
	}
	return ids
}

// invisible reports whether a character could move a terminal's cursor or reorder a line.
func invisible(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF
}

// escapeInvisible spells such characters as \uXXXX, which JSON and Cypher read alike.
func escapeInvisible(text string) string {
	if !strings.ContainsFunc(text, invisible) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if invisible(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// jsonLine encodes a value on one line, with no line break at its end.
func jsonLine(value any) (string, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return escapeInvisible(strings.TrimSuffix(b.String(), "\n")), err
}
