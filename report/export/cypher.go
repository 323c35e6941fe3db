package export

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/graph"
)

// rowsPerStatement keeps each statement quick to parse.
const rowsPerStatement = 500

// The script merges on the keys and the marker that the Neo4j store uses, so it
// can be run twice, and pivotmap can read what it loads.
const (
	indexStatement = "CREATE CONSTRAINT pivotmap_%[1]s IF NOT EXISTS FOR (n:%[1]s) REQUIRE (n.id, n.pivotmap) IS UNIQUE;\n"
	mergeNodes     = "MERGE (n:%s {id: row[0], pivotmap: true}) SET n += row[1]"
	mergeEdges     = "MATCH (a:%s {id: row[0], pivotmap: true}) MATCH (b:%s {id: row[1], pivotmap: true})\nMERGE (a)-[r:%s%s]->(b) SET r += row[2]"
)

// cypher writes a script whose statements each end a line with a semicolon.
func cypher(s *graph.Snapshot) []byte {
	var b bytes.Buffer
	nodes, edges := map[string][]string{}, map[string][]string{}
	for _, label := range graph.Labels() {
		for i, node := range s.Nodes(label) {
			if i == 0 {
				fmt.Fprintf(&b, indexStatement, label)
			}
			clause := fmt.Sprintf(mergeNodes, label)
			nodes[clause] = append(nodes[clause], cypherString(node.ID)+", "+cypherMap(node.Props, "id", "pivotmap"))
		}
	}
	for _, edge := range s.AllEdges() {
		row, slot := cypherString(edge.From.ID)+", "+cypherString(edge.To.ID)+", "+cypherMap(edge.Props, "slot"), ""
		if edge.Slot != "" {
			row, slot = row+", "+cypherString(edge.Slot), " {slot: row[3]}"
		}
		clause := fmt.Sprintf(mergeEdges, edge.From.Label, edge.To.Label, edge.Relation, slot)
		edges[clause] = append(edges[clause], row)
	}
	unwind(&b, nodes)
	unwind(&b, edges)
	return b.Bytes()
}

// unwind writes the clauses in reverse order, which puts an edge with no slot
// before those with one. Its MERGE would otherwise match them.
func unwind(b *bytes.Buffer, rows map[string][]string) {
	for _, clause := range slices.Backward(slices.Sorted(maps.Keys(rows))) {
		for chunk := range slices.Chunk(rows[clause], rowsPerStatement) {
			fmt.Fprintf(b, "UNWIND [\n  [%s]\n] AS row\n%s;\n", strings.Join(chunk, "],\n  ["), clause)
		}
	}
}

func cypherMap(props graph.Props, reserved ...string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(props)) {
		if !slices.Contains(reserved, name) {
			pairs = append(pairs, "`"+propertyName(name)+"`: "+cypherValue(props[name]))
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

var notInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^$|[^\pL\pN_ .-]`) })

// propertyName tames the name of a property that a user added in Neo4j. Ours pass unchanged.
func propertyName(name string) string { return notInName().ReplaceAllString(name, "_") }

func cypherValue(value any) string {
	switch v := value.(type) {
	case string:
		return cypherString(v)
	case []string:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = cypherString(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case float64:
		text := strings.NewReplacer("e+", "e", "+Inf", "Inf").Replace(strconv.FormatFloat(v, 'g', -1, 64))
		if !strings.ContainsAny(text, ".eIN") {
			text += ".0"
		}
		return text
	default:
		return fmt.Sprint(v)
	}
}

// cypherString quotes text. Neo4j expands \uXXXX before it reads a statement,
// so a "u" after a backslash is itself spelled out.
func cypherString(text string) string {
	var b strings.Builder
	b.WriteByte('\'')
	var last rune
	for _, r := range text {
		switch {
		case r == '\\' || r == '\'':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case invisible(r) || last == '\\' && (r == 'u' || r == 'U'):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
		last = r
	}
	return b.String() + "'"
}
