package workspace

import (
	"context"
	"fmt"
	"maps"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

// With returns the same folder and store under newer settings, for a process
// that outlives an edit of the file. Close w, and not the result.
func (w *Workspace) With(ctx context.Context, cfg config.Config) (*Workspace, error) {
	store, err := w.Store(ctx)
	if err != nil {
		return nil, err
	}
	cfg.Workspace, cfg.Neo4j = w.Config.Workspace, w.Config.Neo4j
	return &Workspace{Config: cfg, Warn: w.Warn, id: w.id, store: store}, nil
}

// Correct writes a tool's correction to the config file, once the labeller has
// accepted it. An empty correction withdraws the earlier one. The graph follows
// when a workspace that has read the new file next loads it.
func (w *Workspace) Correct(ctx context.Context, id scenario.ToolID, correction scenario.Override) error {
	s, err := w.Load(ctx, graph.Environment, graph.Tool, graph.EntityType)
	if err != nil {
		return err
	}
	if _, ok := s.Node(graph.Key{Label: graph.Tool, ID: string(id)}); !ok {
		return fmt.Errorf("no tool %q is imported", id)
	}
	node, _ := s.Node(graph.Key{Label: graph.Environment, ID: id.Environment()})
	env, err := graph.ReadEnvironment(s, node)
	if err != nil {
		return err
	}
	l, err := w.newLabelling(s)
	if err != nil {
		return err
	}
	if _, err := l.labeler.Label(env, overrides{id.Name(): correction}); err != nil {
		return err
	}
	// Saving must not break a config that works. One that is broken may be mended an entry at a time.
	corrected := &Workspace{Config: w.Config}
	corrected.Config.Labels = map[scenario.ToolID]scenario.Override{}
	maps.Copy(corrected.Config.Labels, w.Config.Labels)
	corrected.Config.Labels[id] = correction
	if err := corrected.checkCorrections(s); err != nil && w.checkCorrections(s) == nil {
		return err
	}
	return config.SetLabel(w.Config.Path, id, correction)
}
