package external_test

import (
	"encoding/xml"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/export"
	"github.com/pivotmap/pivotmap/internal/testenv"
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

func assertCaptions(t *testing.T, drawn []string) {
	t.Helper()
	assert.Contains(t, drawn, `"env" <i>`)
	for _, name := range markupNames() {
		assert.Contains(t, drawn, name)
		assert.Contains(t, drawn, "to "+name)
	}
}

func TestGraphvizDrawsNamesAsText(t *testing.T) {
	agentsCache(t)
	if _, err := exec.LookPath("dot"); err != nil {
		testenv.Missing(t, "Graphviz is not on the PATH")
	}
	dir := exportFolder(t, "graph.dot", exportMarkup(t, export.DOT))
	runSealed(t, dir, "dot", "-Tsvg", "-ograph.svg", "graph.dot")
	data, err := os.ReadFile(filepath.Join(dir, "graph.svg"))
	require.NoError(t, err)
	var svg struct {
		Texts []string `xml:"g>g>text"`
	}
	require.NoError(t, xml.Unmarshal(data, &svg))
	assertCaptions(t, svg.Texts)
}

func TestMermaidDrawsNamesAsText(t *testing.T) {
	library := filepath.Join(pinned{"mermaid", "mermaid", "13.0.0"}.npm(t), "..", "mermaid", "dist", "mermaid.min.js")
	if _, err := exec.LookPath("chromium"); err != nil {
		testenv.Missing(t, "Chromium is not on the PATH")
	}
	page := `<meta charset="utf-8"><pre class="mermaid">` + html.EscapeString(string(exportMarkup(t, export.Mermaid).Data)) +
		`</pre><script src="file://` + library + `"></script><script>mermaid.run()</script>`
	dir := exportFolder(t, "page.html", export.File{Data: []byte(page)})
	runSealed(t, dir, "sh", "-c", "chromium --headless --no-sandbox --virtual-time-budget=20000 --dump-dom page.html >drawn.html")
	data, err := os.ReadFile(filepath.Join(dir, "drawn.html"))
	require.NoError(t, err)
	var drawn []string
	for _, label := range regexp.MustCompile(`<p>(.*?)</p>`).FindAllStringSubmatch(string(data), -1) {
		line, _, _ := strings.Cut(label[1], "<br>")
		assert.NotContains(t, line, "<", "a name became an element")
		drawn = append(drawn, html.UnescapeString(line))
	}
	assertCaptions(t, drawn)
}
