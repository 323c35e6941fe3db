package cases

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

// formatVersion is that of both the stored nodes and users' files.
const formatVersion = 1

// checksVersion is part of each stored case's digest. Changing it makes every stored case stale.
const checksVersion = 2

// Stored is a case in the graph.
type Stored struct {
	scenario.Case
	// Stale says why the case needs checking again, or is empty.
	Stale string `json:"stale,omitempty"`
}

// Labels lists the labels that [Batch] needs. [Read] needs only Case.
func Labels() []graph.Label {
	return []graph.Label{graph.Case, graph.Risk, graph.Method, graph.FailureMode}
}

// Read returns a snapshot's cases, sorted by id, and notes those whose tools or
// atom are no longer as they were when the case was checked.
func Read(s *graph.Snapshot, catalog scenario.Catalog) ([]Stored, error) {
	var stored []Stored
	for _, node := range s.Nodes(graph.Case) {
		if version := node.Props.Int("version"); version > formatVersion {
			return nil, fmt.Errorf("stored case %s has format version %d, newer than this release reads (%d); upgrade pivotmap", node.ID, version, formatVersion)
		}
		var c Stored
		if err := json.Unmarshal([]byte(node.Props.String("definition")), &c.Case); err != nil {
			return nil, fmt.Errorf("stored case %s is damaged; drop it with `pivotmap cases remove %[1]s`: %w", node.ID, err)
		}
		c.ID = node.ID
		if c.Stale = cmp.Or(absent(c.Case, catalog), node.Props.String("failed")); c.Stale == "" && digest(c.Case, catalog) != node.Props.String("checked") {
			c.Stale = "its tools, atom or definition changed since it was checked"
		}
		stored = append(stored, c)
	}
	return stored, nil
}

// absent names the first thing that a case needs and the catalog lacks.
func absent(c scenario.Case, catalog scenario.Catalog) string {
	for _, id := range tools(c) {
		if _, ok := catalog.Tool(id); !ok {
			return fmt.Sprintf("the tool %s is not imported", id)
		}
	}
	if _, ok := atomOf(catalog, c); !ok {
		return fmt.Sprintf("there is no atom %q", c.Atom)
	}
	return ""
}

// digest covers all that the checks of a case depend on.
func digest(c scenario.Case, catalog scenario.Catalog) string {
	atom, _ := atomOf(catalog, c)
	parts := []any{checksVersion, c, atom.Request, atom.Arguments}
	for _, id := range tools(c) {
		tool, _ := catalog.Tool(id)
		parts = append(append(parts, tool.Input, tool.Output), tool.Flags()...)
		for _, r := range tool.Requires {
			parts = append(parts, r.Param, r.Type)
		}
		for _, y := range tool.Yields {
			parts = append(parts, y.Type)
		}
	}
	encoded, _ := json.Marshal(parts) // all of it came from JSON
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:8])
}

// Batch returns the changes that store checked cases, in place of any with the same ids.
func Batch(s *graph.Snapshot, catalog scenario.Catalog, checked []scenario.Case) graph.Batch {
	var b graph.Batch
	made := map[graph.Key]bool{}
	for _, c := range checked {
		key := graph.Key{Label: graph.Case, ID: c.ID}
		definition, _ := json.Marshal(c) // all of it came from JSON
		b.DeleteNodes = append(b.DeleteNodes, key)
		b.PutNodes = append(b.PutNodes, graph.Node{Key: key, Props: graph.Props{
			"version": int64(formatVersion), "goal": c.Goal, "rule": c.Rule.ID, "tool": string(c.Tool()), "atom": c.Atom,
			"origin": string(c.Origin), "definition": string(definition), "checked": digest(c, catalog),
		}})
		if c.Composed != nil {
			props := b.PutNodes[len(b.PutNodes)-1].Props
			props["harm"], props["mechanism"], props["environment_class"] = c.Composed.Harm, c.Composed.Mechanism.ID, c.Composed.Environment
		}
		link := func(relation graph.Relation, label graph.Label, ids ...string) {
			for _, id := range ids {
				hub := graph.Key{Label: label, ID: id}
				if _, stored := s.Node(hub); !stored && !made[hub] {
					b.PutNodes, made[hub] = append(b.PutNodes, graph.Node{Key: hub, Props: graph.Props{"name": scenario.TagName(id)}}), true
				}
				b.PutEdges = append(b.PutEdges, graph.Edge{EdgeKey: graph.EdgeKey{From: key, Relation: relation, To: hub}})
			}
		}
		link(graph.Causes, graph.Risk, c.Risks...)
		link(graph.Exposes, graph.FailureMode, c.FailureModes...)
		if c.Method != "" {
			link(graph.Applies, graph.Method, c.Method)
		}
	}
	return b
}

// Recheck returns the changes that record a new check of stored cases, of which some failed.
func Recheck(s *graph.Snapshot, catalog scenario.Catalog, all []scenario.Case, failed []Fault) graph.Batch {
	why := map[string]string{}
	for _, fault := range failed {
		why[fault.Case] = "it failed its last check: " + string(fault.Reason)
	}
	var b graph.Batch
	for _, c := range all {
		node, ok := s.Node(graph.Key{Label: graph.Case, ID: c.ID})
		if checked := digest(c, catalog); ok && (node.Props.String("checked") != checked || node.Props.String("failed") != why[c.ID]) {
			node.Props = maps.Clone(node.Props)
			node.Props["checked"], node.Props["failed"] = checked, why[c.ID]
			b.PutNodes = append(b.PutNodes, node)
		}
	}
	return b
}
