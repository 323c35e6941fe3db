package graph

import (
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// putFlow adds a tool's modes to its node, and links it to its stores. Only the modes
// are read back. The other properties and the edges sum them up for Cypher.
func (e *CatalogEdit) putFlow(node Node, t *scenario.Tool) {
	f, p := flow.Of(t, nil), node.Props
	p["writers"], p["privacy"], p["audience"] = string(f.Writers()), string(f.Privacy()), string(f.Audience())
	p["severe"] = f.Severe()
	// Most tools have none of the rest, and every property costs time in each command.
	if len(t.Modes) > 0 {
		p["modes"] = jsonText(t.Modes)
	}
	if t.NotUnderstood {
		p["not_understood"] = true
	}
	if t.Effect.Harm() > 0 && !f.Acts() {
		p["harmless"] = true
	}
	if way := f.WayIn(); way != "" {
		p["way_in"] = string(way)
	}
	if later := f.Later(); later != "" {
		p["later"] = string(later)
	}
	if outlets := f.Outlets(); len(outlets) > 0 {
		p["outlets"] = outlets
	}
	link := func(relation Relation, stores []flow.Store) {
		for _, store := range stores {
			hub := Key{DataStore, string(store)}
			if e.firstLink(hub) {
				e.batch.PutNodes = append(e.batch.PutNodes, Node{hub, Props{"name": string(store), "medium": string(store.Medium())}})
			}
			e.putEdge(EdgeKey{From: node.Key, Relation: relation, To: hub}, nil)
		}
	}
	link(Reads, f.Reads())
	link(Writes, f.Writes())
	link(Runs, f.Runs())
}

func (e *CatalogEdit) storeEdges(from Key) []Edge {
	if from.Label != Tool {
		return nil
	}
	return slices.Concat(e.snapshot.Out(from, Reads), e.snapshot.Out(from, Writes), e.snapshot.Out(from, Runs))
}

// readModes reads a tool's modes. A tool that was stored without them has the one that its flags describe.
func readModes(node Node, t *scenario.Tool) error {
	if err := readJSON(node, "modes", &t.Modes); err != nil {
		return err
	}
	for _, mode := range t.Modes {
		if !mode.Effect.Valid() {
			return fmt.Errorf("tool %q in the graph has a mode with the effect %q; set it to one of %v", node.ID, mode.Effect, scenario.Effects())
		}
	}
	return nil
}
