package workspace

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pivotmap/pivotmap/audit/learn"
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/report"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	// propObserved, on an Environment node, holds its [observations].
	propObserved    = "observed"
	observedVersion = 1
)

// observations is what traces showed of one environment's tools.
type observations struct {
	Version int `json:"version"`
	// Files holds it by a digest of the file's path and then by the tool's name, so that a file which is learned again counts once.
	Files map[string]map[string]*learn.Seen `json:"files"`
}

func (o observations) encode() string {
	if len(o.Files) == 0 {
		return ""
	}
	return jsonvalue.Encode(o)
}

// of sums what all files showed of a tool.
func (o observations) of(tool string) *learn.Seen {
	all := &learn.Seen{}
	for _, file := range slices.Sorted(maps.Keys(o.Files)) {
		all.Add(o.Files[file][tool])
	}
	return all
}

// observationsOf returns those that this labelling brings for an environment, or else the stored ones.
func (l *labelling) observationsOf(environment string) (observations, error) {
	if o, fresh := l.observed[environment]; fresh {
		return o, nil
	}
	var o observations
	if err := l.readProperty(environment, propObserved, &o, &o.Version, observedVersion); err != nil {
		return o, err
	}
	if o.Version = observedVersion; o.Files == nil {
		o.Files = map[string]map[string]*learn.Seen{}
	}
	return o, nil
}

// storeLearned writes what files showed to the graph, in place of what they showed before.
func (w *Workspace) storeLearned(ctx context.Context, files map[string]map[scenario.ToolID]*learn.Seen) (learned *report.Learned, err error) {
	err = w.Update(ctx, graph.CatalogLabels(), func(s *graph.Snapshot) (graph.Batch, error) {
		learned = &report.Learned{Labels: []string{}}
		l, err := w.newLabelling(s)
		if err != nil {
			return graph.Batch{}, err
		}
		l.observed = map[string]observations{}
		for _, node := range s.Nodes(graph.Environment) {
			if err := l.learn(node, files, learned); err != nil {
				return graph.Batch{}, err
			}
		}
		return l.Batch(), nil
	})
	return learned, err
}

func (l *labelling) learn(node graph.Node, files map[string]map[scenario.ToolID]*learn.Seen, learned *report.Learned) error {
	o, err := l.observationsOf(node.ID)
	if err != nil {
		return err
	}
	touched := false
	for path, tools := range files {
		whole, _ := filepath.Abs(path) // The file was just read by this path.
		key, _ := digestOf(whole)      // A string always encodes.
		own := map[string]*learn.Seen{}
		for id, seen := range tools {
			if id.Environment() == node.ID {
				own[id.Name()] = seen
			}
		}
		touched = touched || len(own)+len(o.Files[key]) > 0
		if o.Files[key] = own; len(own) == 0 {
			delete(o.Files, key)
		}
	}
	if !touched {
		return nil
	}
	l.observed[node.ID] = o
	before, err := graph.ReadEnvironment(l.snapshot, node)
	if err != nil {
		return err
	}
	if _, err := l.put(before, node.Props.String(propStatedName), true); err != nil {
		return err
	}
	for _, tool := range l.written[len(l.written)-1].Tools {
		seen := o.of(tool.Name)
		learned.Pivots += l.PutObservedPivots(tool.ID(), seen.Fed)
		if seen.Calls > 0 {
			learned.Tools++
		}
		if len(tool.Output) > len(learn.Declared(tool.Output)) {
			learned.Shapes++
		}
		old, _ := scenario.Catalog{Environments: []scenario.Environment{before}}.Tool(tool.ID())
		learned.Labels = append(learned.Labels, newLinks(old, tool)...)
	}
	return nil
}

func newLinks(before, after scenario.Tool) (added []string) {
	for _, l := range editableOf(after).Links {
		switch {
		case slices.ContainsFunc(editableOf(before).Links, l.same):
		case l.Yields:
			added = append(added, fmt.Sprintf("%s yields %s", after.ID(), l.Type))
		default:
			added = append(added, fmt.Sprintf("%s requires %s as %s", after.ID(), l.Type, l.Param))
		}
	}
	return added
}
