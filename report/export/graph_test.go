package export_test

import (
	"encoding/json"
	"encoding/xml"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/neo4j"
	"github.com/pivotmap/pivotmap/graph/neo4j/neo4jtest"
	"github.com/pivotmap/pivotmap/report/export"
)

// awkwardTexts strings together what the formats treat as syntax.
func awkwardTexts(n int) []string {
	parts := []string{
		`\`, `\`, "u0027", "u005c", "u", "U", "'", `"`, "`", ";\n", "\r", "\t", "\x1b", "\x00", "\u202e", "\u2028", "//", "/*", "$x",
		"{{", "}}", "{%", "%7B", "<", "&amp;", "]]>", "file://", "é😀", " ", "a",
	}
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, n)
	for i := range texts {
		for range 1 + random.IntN(6) {
			texts[i] += parts[random.IntN(len(parts))]
		}
	}
	return texts
}

func awkwardGraph() *graph.Snapshot {
	env, entity := graph.Key{Label: graph.Environment, ID: "env"}, graph.Key{Label: graph.EntityType, ID: "url"}
	nodes := []graph.Node{{Key: env, Props: graph.Props{"big": 1e21, "whole": 1.0, "small": -1e-9, "least": int64(math.MinInt64)}}, {Key: entity, Props: graph.Props{"shared": true}}}
	var edges []graph.Edge
	for i, text := range awkwardTexts(600) {
		tool := graph.Key{Label: graph.Tool, ID: strconv.Itoa(i) + text}
		nodes = append(nodes, graph.Node{Key: tool, Props: graph.Props{"name": text, "list": []string{text, ""}}})
		edges = append(edges, graph.Edge{EdgeKey: graph.EdgeKey{From: env, Relation: graph.Offers, To: tool}})
		for _, slot := range []string{"", text} {
			edges = append(edges, graph.Edge{EdgeKey: graph.EdgeKey{From: tool, Relation: graph.Requires, To: entity, Slot: slot}, Props: graph.Props{"reason": slot + "."}})
		}
	}
	return graph.NewSnapshot(0, nodes, edges)
}

func exportGraph(t *testing.T, format export.Format, s *graph.Snapshot) export.File {
	t.Helper()
	file, err := export.Graph(format, s)
	require.NoError(t, err)
	return file
}

func TestCypherRebuildsTheGraphInNeo4j(t *testing.T) {
	config, want := neo4jtest.Config(t), awkwardGraph()
	script := strings.TrimSuffix(string(exportGraph(t, export.Cypher, want).Data), ";\n")
	store, err := neo4j.Open(t.Context(), config)
	require.NoError(t, err)
	defer store.Close()
	defer neo4jtest.Reset(t, config)
	for range 2 {
		for statement := range strings.SplitSeq(script, ";\n") {
			neo4jtest.Exec(t, config, statement, nil)
		}
		got, err := store.Load(t.Context(), graph.Labels()...)
		require.NoError(t, err)
		require.Len(t, got.AllNodes(), len(want.AllNodes()))
		require.Len(t, got.AllEdges(), len(want.AllEdges()))
		for i, node := range want.AllNodes() {
			require.Equal(t, node, got.AllNodes()[i])
		}
		require.Equal(t, want.AllEdges(), got.AllEdges())
	}
}

func TestNoFormatHoldsAControlCharacter(t *testing.T) {
	for _, format := range export.GraphFormats() {
		file := exportGraph(t, format, awkwardGraph())
		assert.False(t, strings.ContainsAny(string(file.Data), "\x00\x1b\r\u202e\u2028"), format)
		assert.Equal(t, file, exportGraph(t, format, awkwardGraph()), "%s is not repeatable", format)
	}
}

func TestGraphMLKeepsText(t *testing.T) {
	want := awkwardGraph()
	file := exportGraph(t, export.GraphML, want)
	var got struct {
		Nodes []struct {
			Data []string `xml:"data"`
		} `xml:"graph>node"`
	}
	require.NoError(t, xml.Unmarshal(file.Data, &got))
	require.Len(t, got.Nodes, len(want.AllNodes()))
	for i, node := range want.AllNodes() {
		assert.Contains(t, got.Nodes[i].Data, strings.NewReplacer("\x00", "\uFFFD", "\x1b", "\uFFFD").Replace(node.ID))
	}
	assert.Len(t, file.Warnings, 1)
}

func TestOpenGraphEdgesFollowTheValues(t *testing.T) {
	type end struct{ Value string }
	var got struct {
		Graph struct {
			Nodes []struct {
				ID    string
				Kinds []string
			}
			Edges []struct {
				Kind       string
				Start, End end
			}
		}
	}
	require.NoError(t, json.Unmarshal(exportGraph(t, export.OpenGraph, awkwardGraph()).Data, &got))
	kinds, routes := map[string]string{}, map[string]int{}
	for _, node := range got.Graph.Nodes {
		assert.Regexp(t, `^[A-Z0-9-]+$`, node.ID)
		kinds[node.ID] = node.Kinds[0]
	}
	for _, edge := range got.Graph.Edges {
		routes[kinds[edge.Start.Value]+" "+edge.Kind+" "+kinds[edge.End.Value]]++
	}
	assert.Len(t, kinds, 602)
	assert.Equal(t, map[string]int{"PivotmapEnvironment Pivotmap_OFFERS PivotmapTool": 600, "PivotmapEntityType Pivotmap_REQUIRED_BY PivotmapTool": 1200}, routes)
}

func TestMermaidWarnsPastItsLimits(t *testing.T) {
	assert.Len(t, exportGraph(t, export.Mermaid, awkwardGraph()).Warnings, 1)
}
