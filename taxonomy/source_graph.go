package taxonomy

import "github.com/pivotmap/pivotmap/graph"

// Node returns the graph node that stores the source. Its id is the source's.
func (s Source) Node() graph.Node {
	props := graph.Props{"kind": string(s.Kind), "title": s.Title}
	for name, value := range map[string]string{"text": s.Text, "url": s.URL, "edition": s.Edition, "parent": s.Parent} {
		if value != "" {
			props[name] = value
		}
	}
	if s.Year != 0 {
		props["year"] = int64(s.Year)
	}
	if len(s.Aliases) > 0 {
		props["aliases"] = s.Aliases
	}
	if len(s.Tactics) > 0 {
		props["tactics"] = s.Tactics
	}
	return graph.Node{Key: graph.Key{Label: graph.Source, ID: s.ID}, Props: props}
}

// ReadSources returns the sources that a snapshot holds, sorted by id.
func ReadSources(snapshot *graph.Snapshot) []Source {
	nodes := snapshot.Nodes(graph.Source)
	sources := make([]Source, len(nodes))
	for i, node := range nodes {
		p := node.Props
		sources[i] = Source{
			ID: node.ID, Aliases: p.Strings("aliases"), Kind: SourceKind(p.String("kind")),
			Title: p.String("title"), Text: p.String("text"), Year: p.Int("year"), URL: p.String("url"),
			Edition: p.String("edition"), Parent: p.String("parent"), Tactics: p.Strings("tactics"),
		}
	}
	return sources
}
