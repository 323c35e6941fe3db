package export

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/pivotmap/pivotmap/graph"
)

// kindPrefix keeps our kinds apart from BloodHound's own.
const kindPrefix = "Pivotmap"

type openNode struct {
	ID         string      `json:"id"`
	Kinds      []string    `json:"kinds"`
	Properties graph.Props `json:"properties"`
}

type openEdge struct {
	Kind       string      `json:"kind"`
	Start      openEnd     `json:"start"`
	End        openEnd     `json:"end"`
	Properties graph.Props `json:"properties"`
}

type openEnd struct {
	Value   string `json:"value"`
	MatchBy string `json:"match_by"`
}

// openGraph writes BloodHound's format, with a node or an edge on each line.
// BloodHound follows edges forwards, so a requirement runs from the type to the tool.
func openGraph(s *graph.Snapshot) (File, error) {
	var nodes, edges []string
	for _, node := range s.AllNodes() {
		props := openProps(node.Props)
		props["name"], props["displayname"] = node.ID, node.ID
		line, err := jsonLine(openNode{openID(node.Key), []string{kindPrefix + string(node.Label)}, props})
		if err != nil {
			return File{}, fmt.Errorf("%s %q: %w", node.Label, node.ID, err)
		}
		nodes = append(nodes, "\n"+line)
	}
	for _, edge := range s.AllEdges() {
		from, to, kind := edge.From, edge.To, string(edge.Relation)
		if edge.Relation == graph.Requires {
			from, to, kind = to, from, "REQUIRED_BY"
		}
		line, err := jsonLine(openEdge{kindPrefix + "_" + kind, openEnd{openID(from), "id"}, openEnd{openID(to), "id"}, openProps(edge.Props)})
		if err != nil {
			return File{}, fmt.Errorf("%s of %q: %w", edge.Relation, edge.From.ID, err)
		}
		edges = append(edges, "\n"+line)
	}
	const layout = "{\"metadata\": {\"source_kind\": %q}, \"graph\": {\n\"nodes\": [%s\n],\n\"edges\": [%s\n]}}\n"
	return File{Data: fmt.Appendf(nil, layout, kindPrefix, strings.Join(nodes, ","), strings.Join(edges, ","))}, nil
}

// openID is a hash, since BloodHound forbids colons in ids and ignores their case.
func openID(key graph.Key) string {
	sum := sha256.Sum256([]byte(string(key.Label) + "\x00" + key.ID))
	return fmt.Sprintf("PIVOTMAP-%X", sum[:12])
}

func openProps(props graph.Props) graph.Props {
	flat := make(graph.Props, len(props))
	for name, value := range props {
		// A name that a user added must not replace the one that it is a variant of.
		lower := strings.ToLower(name)
		if _, taken := props[lower]; taken && lower != name || lower == "objectid" {
			continue
		}
		if list, ok := value.([]string); !ok || len(list) > 0 {
			flat[lower] = value
		}
	}
	return flat
}
