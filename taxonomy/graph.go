package taxonomy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	formatVersion = 1
	// versionProperty marks the nodes that belong to the trees. Others with the
	// same labels only anchor atoms' and cases' edges.
	versionProperty = "taxonomy_version"
)

// Label returns the graph label of a dimension's nodes.
func (d Dimension) Label() graph.Label {
	switch d {
	case Risk:
		return graph.Risk
	case Method:
		return graph.Method
	default:
		return graph.EnvironmentClass
	}
}

// Key returns the key of the concept's node.
func (c Concept) Key() graph.Key { return graph.Key{Label: c.Dimension.Label(), ID: c.ID} }

// Labels lists the labels that [Read] needs. Without Source it returns no evidence.
func Labels() []graph.Label {
	return []graph.Label{graph.Risk, graph.Method, graph.EnvironmentClass, graph.FailureMode, graph.Source}
}

// Stored reports whether a snapshot holds the trees.
func Stored(s *graph.Snapshot) bool {
	root, _ := s.Node(graph.Key{Label: graph.EnvironmentClass, ID: string(Environment)})
	return inTrees(root)
}

func inTrees(node graph.Node) bool { return node.Props.Int(versionProperty) > 0 }

// Read returns the trees that a snapshot holds, or [Starter] when it holds none.
// A name, parent or status that someone changed in the graph counts as curation.
func Read(s *graph.Snapshot) (Taxonomy, error) {
	var t Taxonomy
	found := map[string]Concept{}
	for _, d := range Dimensions() {
		for _, node := range s.Nodes(d.Label()) {
			if version := node.Props.Int(versionProperty); version > formatVersion {
				return t, fmt.Errorf("the stored taxonomies have format version %d, newer than this release reads (%d); upgrade pivotmap", version, formatVersion)
			}
			if inTrees(node) {
				found[node.ID] = readConcept(s, d, node)
				t.bare = t.bare || node.Props.Bool("bare")
			}
		}
	}
	if len(found) == 0 {
		return Starter(), nil
	}
	for _, root := range roots() {
		found[root.ID] = root
	}
	root, _ := s.Node(graph.Key{Label: graph.Method, ID: string(Method)})
	t = t.WithSummaries(decodeSummaries(root.Props.Strings("summaries")))
	return t.with(slices.Collect(maps.Values(found))).repaired(), nil
}

func readConcept(s *graph.Snapshot, d Dimension, node graph.Node) Concept {
	p := node.Props
	c := Concept{
		ID: node.ID, Dimension: d, Name: p.String("name"), Aliases: convert[string](p.Strings("aliases")),
		Status: Status(p.String("status")), Origin: Origin(p.String("origin")), Description: p.String("description"),
		Group: p.Bool("group"), References: convert[string](p.Strings("references")), Category: p.String("category"),
		Families: convert[scenario.Family](p.Strings("families")), Effects: convert[scenario.Effect](p.Strings("effects")),
		Keywords: convert[string](p.Strings("keywords")), Curated: p.Bool("curated"), Decision: Status(p.String("decision")),
		Merged: convert[string](p.Strings("merged")), TiedTo: convert[string](p.Strings("tied_to")),
	}
	for _, edge := range s.Out(node.Key, graph.ChildOf) {
		c.Parent = edge.To.ID
	}
	for _, edge := range s.Out(node.Key, graph.SupportedBy) {
		c.Evidence = append(c.Evidence, Evidence{edge.To.ID, edge.Props.String("quote"), Origin(edge.Props.String("origin"))})
	}
	c.Curated = c.Curated || len(c.TiedTo) > 0 || p.String("written") != fingerprint(c)
	if c.Status != Active && c.Status != Rejected {
		c.Status = Candidate
	}
	if p.String("written_status") != string(c.Status) && c.Status != Candidate {
		c.Curated, c.Decision = true, c.Status
	}
	return c
}

// fingerprint lets a reader see that a node was edited since we wrote it.
func fingerprint(c Concept) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", c.Name, c.Parent, c.Aliases, c.Families, c.Category))
	return hex.EncodeToString(sum[:6])
}

// repaired lifts what lies too deep, and hangs below its root whatever an edit of
// the graph left without a parent or in a cycle.
func (t Taxonomy) repaired() Taxonomy {
	concepts := slices.Clone(t.concepts)
	for i, c := range concepts {
		if c.ID == string(c.Dimension) || t.checkPlace(c) == nil {
			continue
		}
		concepts[i].Parent = string(c.Dimension)
		if above := t.Ancestors(c.ID); len(above) > MaxDepth {
			if lifted := above[len(above)-MaxDepth]; lifted.Dimension == c.Dimension && t.checkPlace(lifted) == nil {
				concepts[i].Parent = lifted.ID
			}
		}
	}
	return t.with(concepts)
}

// checkPlace reports why a concept other than a root cannot stand where it does.
func (t Taxonomy) checkPlace(c Concept) error {
	above := t.Ancestors(c.ID)
	switch {
	case len(above) == 0:
		return fmt.Errorf("the parent %q of %s does not exist", c.Parent, c.ID)
	case above[0].Dimension != c.Dimension:
		return fmt.Errorf("%s is in the %s tree and %s in the %s tree", c.ID, c.Dimension, c.Parent, above[0].Dimension)
	case len(above) > len(t.concepts):
		return fmt.Errorf("%s would lie in or below a cycle", c.ID)
	case above[len(above)-1].ID != string(c.Dimension):
		return fmt.Errorf("%s does not lead up to the root %q", c.ID, c.Dimension)
	case len(above) > MaxDepth:
		return fmt.Errorf("%s would lie %d levels below its root, and a tree has at most %d", c.ID, len(above), MaxDepth)
	}
	return nil
}

// Batch returns the changes that make a snapshot hold t, and the failure modes
// beside it. Load the snapshot with Atom and Case as well as [Labels]: a concept
// that leaves the trees keeps its node while one of those links to it.
func (t Taxonomy) Batch(s *graph.Snapshot) graph.Batch {
	var b graph.Batch
	for _, c := range t.concepts {
		if old, _ := s.Node(c.Key()); !sameProps(old.Props, t.props(c)) {
			b.PutNodes = append(b.PutNodes, graph.Node{Key: c.Key(), Props: t.props(c)})
		}
		replaceEdges(&b, ownEdges(s, c.Key()), conceptEdges(c))
	}
	for _, d := range Dimensions() {
		for _, node := range s.Nodes(d.Label()) {
			if i, ok := t.index[node.ID]; inTrees(node) && (!ok || t.concepts[i].Dimension != d) {
				retire(&b, s, node)
			}
		}
	}
	for _, mode := range scenario.FailureModes() {
		key := graph.Key{Label: graph.FailureMode, ID: mode.ID}
		if _, ok := s.Node(key); !ok {
			b.PutNodes = append(b.PutNodes, graph.Node{Key: key, Props: graph.Props{"name": mode.Name}})
		}
	}
	return b
}

func retire(b *graph.Batch, s *graph.Snapshot, node graph.Node) {
	if len(s.In(node.Key, graph.Causes))+len(s.In(node.Key, graph.Applies)) == 0 {
		b.DeleteNodes = append(b.DeleteNodes, node.Key)
		return
	}
	b.PutNodes = append(b.PutNodes, graph.Node{Key: node.Key, Props: graph.Props{"name": node.Props.String("name")}})
	replaceEdges(b, ownEdges(s, node.Key), nil)
}

func (t Taxonomy) props(c Concept) graph.Props {
	p := graph.Props{
		versionProperty: int64(formatVersion), "name": c.Name, "status": string(c.Status), "origin": string(c.Origin),
		"description": c.Description, "group": c.Group, "leaf": t.IsLeaf(c), "category": c.Category,
		"curated": c.Curated, "decision": string(c.Decision), "written": fingerprint(c), "written_status": string(c.Status),
		"aliases": c.Aliases, "references": c.References, "keywords": c.Keywords, "merged": c.Merged, "tied_to": c.TiedTo,
		"families": convert[string](c.Families), "effects": convert[string](c.Effects),
	}
	if c.ID == string(Method) {
		p["summaries"] = encodeSummaries(t.summaries)
	}
	if c.Parent == "" {
		p["bare"] = t.bare
	}
	maps.DeleteFunc(p, func(_ string, value any) bool {
		list, isList := value.([]string)
		return value == "" || isList && len(list) == 0
	})
	return p
}

func conceptEdges(c Concept) []graph.Edge {
	var edges []graph.Edge
	if c.Parent != "" {
		parent := graph.Key{Label: c.Dimension.Label(), ID: c.Parent}
		edges = append(edges, graph.Edge{EdgeKey: graph.EdgeKey{From: c.Key(), Relation: graph.ChildOf, To: parent}})
	}
	for _, e := range c.Evidence {
		edges = append(edges, graph.Edge{
			EdgeKey: graph.EdgeKey{From: c.Key(), Relation: graph.SupportedBy, To: graph.Key{Label: graph.Source, ID: e.Source}},
			Props:   graph.Props{"quote": e.Quote, "origin": string(e.Origin)},
		})
	}
	return edges
}

func ownEdges(s *graph.Snapshot, key graph.Key) []graph.Edge {
	return slices.Concat(s.Out(key, graph.ChildOf), s.Out(key, graph.SupportedBy))
}

// replaceEdges adds the fewest changes that turn the old edges into the wanted ones.
func replaceEdges(b *graph.Batch, old, wanted []graph.Edge) {
	stale := make(map[graph.EdgeKey]graph.Props, len(old))
	for _, edge := range old {
		stale[edge.EdgeKey] = edge.Props
	}
	for _, edge := range wanted {
		if props, ok := stale[edge.EdgeKey]; !ok || !sameProps(props, edge.Props) {
			b.PutEdges = append(b.PutEdges, edge)
		}
		delete(stale, edge.EdgeKey)
	}
	for _, edge := range old {
		if _, ok := stale[edge.EdgeKey]; ok {
			b.DeleteEdges = append(b.DeleteEdges, edge.EdgeKey)
		}
	}
}

func sameProps(a, b graph.Props) bool { return maps.EqualFunc(a, b, reflect.DeepEqual) }

// convert copies a list of one string type into another, and an empty one to nil.
func convert[To, From ~string](items []From) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, To(item))
	}
	return converted
}
