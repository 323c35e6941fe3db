package graph

import (
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// optionalProps lists, for each label of a catalog's nodes, the properties that pivotmap
// writes on only some of them. Any other property that a put lacks is someone else's.
var optionalProps = map[Label][]string{
	Environment: {"graph_edits"},
	Tool:        {"modes", "not_understood", "harmless", "way_in", "later", "outlets"},
	EntityType:  nil,
	Atom:        {"messages", "arguments"},
}

// KeepForeign rewrites a batch of catalog changes so that it leaves alone what users added
// to the snapshot's nodes and edges. Their properties are carried over, and an atom or type
// that is deleted only to be put again is changed in place, which keeps their edges and labels.
func KeepForeign(s *Snapshot, b Batch) Batch {
	kept := Batch{PutNodes: slices.Clone(b.PutNodes), PutEdges: slices.Clone(b.PutEdges)}
	nodes, edges := make(map[Key]bool, len(b.PutNodes)), make(map[EdgeKey]bool, len(b.PutEdges))
	for i, node := range b.PutNodes {
		nodes[node.Key] = true
		if optional, inCatalog := optionalProps[node.Label]; inCatalog {
			stored, _ := s.Node(node.Key)
			kept.PutNodes[i].Props = withForeign(node.Props, stored.Props, optional)
		}
	}
	for i, edge := range b.PutEdges {
		edges[edge.EdgeKey] = true
		if _, inCatalog := optionalProps[edge.From.Label]; inCatalog {
			kept.PutEdges[i].Props = withForeign(edge.Props, storedProps(s, edge.EdgeKey), nil)
		}
	}
	stale := slices.Clone(b.DeleteEdges)
	for _, key := range b.DeleteNodes {
		stored := s.index[key]
		if key.Label != Atom && key.Label != EntityType || !nodes[key] || stored == nil {
			kept.DeleteNodes = append(kept.DeleteNodes, key)
			continue
		}
		for _, edge := range stored.out {
			stale = append(stale, edge.EdgeKey)
		}
	}
	kept.DeleteEdges = slices.DeleteFunc(stale, func(key EdgeKey) bool { return edges[key] })
	return kept
}

// storedProps falls back on the same edge with no slot, which is how a user draws one.
func storedProps(s *Snapshot, key EdgeKey) (props Props) {
	for _, edge := range s.Out(key.From, key.Relation) {
		if edge.To == key.To && (edge.Slot == key.Slot || edge.Slot == "") {
			props = edge.Props
		}
	}
	return props
}

func withForeign(ours, stored Props, optional []string) Props {
	var merged Props
	for name, value := range stored {
		if _, written := ours[name]; written || slices.Contains(optional, name) {
			continue
		}
		if merged == nil {
			merged = Props{}
			maps.Copy(merged, ours)
		}
		merged[name] = value
	}
	if merged == nil {
		return ours
	}
	return merged
}

// Unoffered lists the tools of an environment whose OFFERS edge a user deleted.
func Unoffered(s *Snapshot, environment string) []scenario.ToolID {
	var ids []scenario.ToolID
	for _, tool := range s.nodesWithPrefix(Tool, environment+"/") {
		if len(s.In(tool.Key, Offers)) == 0 {
			ids = append(ids, scenario.ToolID(tool.ID))
		}
	}
	return ids
}

// Drawn reports whether the evidence is that of an edge that a user drew and pivotmap has not rewritten.
func Drawn(e scenario.Evidence) bool { return e.Reason == readEvidence(nil).Reason }
