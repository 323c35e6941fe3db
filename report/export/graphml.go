package export

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/graph"
)

// attribute is a GraphML key: a property of nodes or of edges.
type attribute struct{ domain, name string }

// graphMLWriter collects the keys while it writes the elements, as they must come first in the file.
type graphMLWriter struct {
	body  bytes.Buffer
	keys  []attribute
	types map[attribute]string
	// replaced counts the values that held a character which XML cannot.
	replaced int
}

func graphML(s *graph.Snapshot) File {
	w := graphMLWriter{types: map[attribute]string{}}
	ids := numberNodes(s)
	for _, node := range s.AllNodes() {
		fmt.Fprintf(&w.body, "    <node id=%q>\n", ids[node.Key])
		w.data("node", node.Props, graph.Props{"kind": string(node.Label), "label": node.ID})
		w.body.WriteString("    </node>\n")
	}
	for i, edge := range s.AllEdges() {
		fmt.Fprintf(&w.body, "    <edge id=\"e%d\" source=%q target=%q>\n", i, ids[edge.From], ids[edge.To])
		w.data("edge", edge.Props, graph.Props{"label": string(edge.Relation), "slot": edge.Slot})
		w.body.WriteString("    </edge>\n")
	}
	b := bytes.NewBufferString(xml.Header + "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n")
	for i, key := range w.keys {
		fmt.Fprintf(b, "  <key id=\"d%d\" for=%q attr.name=\"%s\" attr.type=%q/>\n", i, key.domain, w.escape(key.name), w.types[key])
	}
	fmt.Fprintf(b, "  <graph id=\"pivotmap\" edgedefault=\"directed\">\n%s  </graph>\n</graphml>\n", &w.body)
	file := File{Data: b.Bytes()}
	if w.replaced > 0 {
		file.Warnings = []string{fmt.Sprintf("XML cannot hold control characters; they became U+FFFD in %d of the values", w.replaced)}
	}
	return file
}

func (w *graphMLWriter) data(domain string, props, identity graph.Props) {
	all := graph.Props{}
	maps.Copy(all, props)
	maps.Copy(all, identity)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		kind, text := graphMLValue(all[name])
		if text == "" {
			continue
		}
		key := attribute{domain, name}
		if known, ok := w.types[key]; !ok {
			w.keys = append(w.keys, key)
		} else if known != kind {
			kind = "string"
		}
		w.types[key] = kind
		fmt.Fprintf(&w.body, "      <data key=\"d%d\">%s</data>\n", slices.Index(w.keys, key), w.escape(text))
	}
}

// graphMLValue writes a list as JSON text, since GraphML has no lists.
func graphMLValue(value any) (kind, text string) {
	switch v := value.(type) {
	case bool:
		return "boolean", fmt.Sprint(v)
	case int64:
		return "long", fmt.Sprint(v)
	case float64:
		return "double", fmt.Sprint(v)
	case []string:
		text, _ = jsonLine(v) // a list of strings always encodes
		return "string", text
	default:
		return "string", fmt.Sprint(v)
	}
}

func (w *graphMLWriter) escape(text string) string {
	var b strings.Builder
	replaced := 0
	for _, r := range text {
		switch {
		case r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF:
			b.WriteRune('\uFFFD')
			replaced = 1
		case invisible(r):
			fmt.Fprintf(&b, "&#%d;", r)
		case r == '&':
			b.WriteString("&amp;")
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '"':
			b.WriteString("&quot;")
		default:
			b.WriteRune(r)
		}
	}
	w.replaced += replaced
	return b.String()
}
