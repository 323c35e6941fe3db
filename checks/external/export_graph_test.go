package external_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/report/export"
)

// markupNames are tool names that one format or another would read as its own syntax.
func markupNames() []string {
	return []string{
		`a"]; b -> c [label="d`, `back\slash\N\`, "<b>bold</b> &amp; ]]>", "`**md**` _it_ $$x$$", "%%{init: {}}%% #quot; end",
		"fa:fa-car é😀", "style a:#f00;", "1. list | x --> y", "get_user__id_", "- dash",
	}
}

// exportMarkup exports one environment whose tools have those names, and each yield one type.
func exportMarkup(t *testing.T, format export.Format) export.File {
	t.Helper()
	env, entity := graph.Key{Label: graph.Environment, ID: `"env" <i>`}, graph.Key{Label: graph.EntityType, ID: "url"}
	nodes, edges := []graph.Node{{Key: env}, {Key: entity}}, []graph.Edge{}
	for _, name := range markupNames() {
		tool := graph.Key{Label: graph.Tool, ID: name}
		nodes = append(nodes, graph.Node{Key: tool, Props: graph.Props{"name": name, "effect": "read", "description": templateSyntax, "line": int64(3)}})
		edges = append(edges, graph.Edge{EdgeKey: graph.EdgeKey{From: env, Relation: graph.Offers, To: tool}},
			graph.Edge{EdgeKey: graph.EdgeKey{From: tool, Relation: graph.Requires, To: entity, Slot: "to " + name}})
	}
	file, err := export.Graph(format, graph.NewSnapshot(1, nodes, edges))
	require.NoError(t, err)
	return file
}

func TestGraphFilesLoad(t *testing.T) {
	for _, c := range []struct {
		format   export.Format
		loader   pinned
		identity string
	}{
		{export.GraphML, pinned{"networkx", "networkx", "3.6.1"}, "label"},
		{export.OpenGraph, pinned{"bhopengraph", "bhopengraph", "1.3.1"}, "displayname"},
	} {
		t.Run(string(c.format), func(t *testing.T) {
			var seen struct {
				Nodes []map[string]any
				Edges int
			}
			loadInPython(t, c.loader, c.format, "graph", exportMarkup(t, c.format), &seen)
			var tools []any
			for _, node := range seen.Nodes {
				if node["description"] == templateSyntax && node["line"] == 3.0 {
					tools = append(tools, node[c.identity])
				}
			}
			assert.ElementsMatch(t, markupNames(), tools)
			assert.Equal(t, 2*len(tools), seen.Edges)
		})
	}
}

// assertCaptions checks that each name stands in a drawing as text. Drawings may wrap a name, so white space is ignored.
func assertCaptions(t *testing.T, dir string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "graph.svg"))
	require.NoError(t, err)
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	var drawn string
	for decoder := xml.NewDecoder(bytes.NewReader(data)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		if text, ok := token.(xml.CharData); ok && len(text) < 1000 { // longer text is a style sheet
			drawn += squeeze(string(text))
		}
	}
	assert.Contains(t, drawn, `"env"<i>`)
	for _, name := range markupNames() {
		assert.Contains(t, drawn, squeeze(name+"read"))
		assert.Contains(t, drawn, squeeze("to"+name))
	}
}

func TestGraphvizDrawsNamesAsText(t *testing.T) {
	agentsCache(t)
	if _, err := exec.LookPath("dot"); err != nil {
		testenv.Missing(t, "Graphviz is not on the PATH")
	}
	dir := exportFolder(t, "graph.dot", exportMarkup(t, export.DOT))
	runSealed(t, dir, "dot", "-Tsvg", "-ograph.svg", "graph.dot")
	assertCaptions(t, dir)
}

func TestMermaidDrawsNamesAsText(t *testing.T) {
	program := filepath.Join(pinned{"mermaid", "mermaid", "13.0.0"}.npm(t), "mermaid")
	dir := exportFolder(t, "graph.mmd", exportMarkup(t, export.Mermaid))
	runSealed(t, dir, "sh", "-c", `"$0" render graph.mmd --format svg >graph.svg`, program)
	assertCaptions(t, dir)
}
