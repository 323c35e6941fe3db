package workspace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	// propEdits, on an Environment node, holds its [graphEdits].
	propEdits    = "graph_edits"
	editsVersion = 1
)

// graphEdits lets the edits that users make to one environment in Neo4j outlive its relabelling.
type graphEdits struct {
	Version int `json:"version"`
	// Written holds each tool's labels as pivotmap last stored them. A difference from these is a new edit.
	Written map[string]editable `json:"written"`
	// Edits holds the edits by tool. One rests while its tool is absent.
	Edits map[string]edit `json:"edits,omitempty"`

	// withdrawn names the tools whose node or OFFERS edge a user deleted.
	withdrawn map[string]bool
}

func noEdits() graphEdits {
	return graphEdits{Version: editsVersion, Written: map[string]editable{}, Edits: map[string]edit{}, withdrawn: map[string]bool{}}
}

func decodeEdits(node graph.Node) (graphEdits, error) {
	var stored graphEdits
	err := json.Unmarshal([]byte(cmp.Or(node.Props.String(propEdits), "{}")), &stored)
	if stored.Version > editsVersion {
		err = textfile.NewerVersion(stored.Version, editsVersion)
	}
	if err != nil {
		return stored, fmt.Errorf("property %q of environment %q in the graph: %w", propEdits, node.ID, err)
	}
	g := noEdits()
	maps.Copy(g.Written, stored.Written)
	maps.Copy(g.Edits, stored.Edits)
	return g, nil
}

// edited names the tools that have edits.
func (g graphEdits) edited() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(g.Edits)), maps.Keys(g.withdrawn))
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// editsOf returns the stored edits of an environment, with those made since it was last written.
// The node is the zero value for a new environment.
func (l *labelling) editsOf(node graph.Node) (graphEdits, error) {
	g, err := decodeEdits(node)
	if err != nil || node.ID == "" {
		return g, err
	}
	env, err := graph.ReadEnvironment(l.snapshot, node)
	if err != nil {
		return g, err
	}
	for name := range g.Written {
		g.withdrawn[name] = true
	}
	for _, id := range graph.Unoffered(l.snapshot, node.ID) {
		g.withdrawn[id.Name()] = true
	}
	var guess scenario.Environment
	for i, tool := range env.Tools {
		delete(g.withdrawn, tool.Name)
		if !graph.Edited(l.snapshot, tool) {
			continue
		}
		written, recorded := g.Written[tool.Name]
		if !recorded {
			if guess.Tools == nil {
				guess = l.labelledAsStored(node, env)
			}
			written = recoverWritten(l.snapshot, tool, guess.Tools[i])
		}
		g.set(tool.Name, g.Edits[tool.Name].with(written, editableOf(tool)))
	}
	return g, nil
}

func (g graphEdits) set(name string, e edit) {
	if g.Edits[name] = e; e.IsZero() {
		delete(g.Edits, name)
	}
}

// storedCorrections returns those under which an environment was last labelled. Writing it reports a damaged property.
func storedCorrections(node graph.Node) (corrections overrides) {
	_ = json.Unmarshal([]byte(node.Props.String(propOverrides)), &corrections)
	return corrections
}

// labelEdited labels an environment under the corrections and the edits made to its
// stored node. It also returns the new value of propEdits.
func (l *labelling) labelEdited(node graph.Node, env scenario.Environment, refined label.Refinements, observed observations, corrections overrides) (scenario.Environment, string, error) {
	g, err := l.editsOf(node)
	if l.undoEdits && g.Version <= editsVersion {
		if len(g.edited()) > 0 {
			l.notes = append(l.notes, fmt.Sprintf("--replace undid the edits made in the graph to %s of %s", words.List(g.edited()), env.Name))
		}
		g, err = noEdits(), nil
	}
	if err != nil {
		return env, "", err
	}
	before, merged := label.ByTool(env, storedCorrections(node)), overrides{}
	corrections = label.ByTool(env, corrections)
	maps.Copy(merged, corrections)
	var offered []scenario.Tool
	for _, tool := range env.Tools {
		if g.withdrawn[tool.Name] {
			l.notes = append(l.notes, fmt.Sprintf("%s was taken out in the graph, so it is not tested; `import --replace` brings it back", tool.ID()))
			continue
		}
		offered = append(offered, tool)
		g.set(tool.Name, g.Edits[tool.Name].givingWay(before[tool.Name], corrections[tool.Name]))
		if e := g.Edits[tool.Name]; len(e.Flags) > 0 {
			merged[tool.Name] = e.over(merged[tool.Name], tool)
		}
	}
	env.Tools = offered
	labelled, err := refined.Label(l.labeler, env, merged)
	if err != nil {
		return env, "", cmp.Or(l.workspace.checkParams(env.Tools), fmt.Errorf("%s: labels: %w", l.workspace.Config.Path, err))
	}
	maps.DeleteFunc(g.Written, func(name string, _ editable) bool { return !g.withdrawn[name] })
	for i := range labelled.Tools {
		tool := &labelled.Tools[i]
		if len(observed.Files) > 0 {
			observed.of(tool.Name).Apply(tool, merged[tool.Name])
		}
		if e, edited := g.Edits[tool.Name]; edited {
			e.apply(tool)
		}
		g.Written[tool.Name] = editableOf(*tool)
	}
	text, err := json.Marshal(g)
	return labelled, string(text), err
}

// creditEdits gives the basis user to flags that were set in Neo4j since their tool was last written.
func (w *Workspace) creditEdits(s *graph.Snapshot, c scenario.Catalog) {
	if w.Config.Neo4j == "" {
		return
	}
	for tool := range c.Tools() {
		if graph.Edited(s, *tool) {
			node, _ := s.Node(graph.Key{Label: graph.Environment, ID: tool.Environment})
			g, _ := decodeEdits(node) // The labels are right without it. Writing the environment reports the error.
			edit{}.with(g.Written[tool.Name], editableOf(*tool)).credit(tool)
		}
	}
}
