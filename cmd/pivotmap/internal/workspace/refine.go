package workspace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

// RefineResult says what a model's corrections, or their withdrawal, did.
type RefineResult struct {
	// Tools counts those that the model answered for, or whose corrections were withdrawn.
	Tools   int            `json:"tools"`
	Changes []label.Change `json:"changes"`
	// Ignored lists corrections that were invalid or outranked.
	Ignored []ToolNote `json:"ignored"`
	// Skipped lists the tools for which no usable answer came. Their labels stay as they were.
	Skipped []ToolNote `json:"skipped"`
}

// ToolNote gives the reason for passing something over.
type ToolNote struct {
	Tool   scenario.ToolID `json:"tool"`
	Reason string          `json:"reason"`
}

func newRefineResult() RefineResult {
	return RefineResult{Changes: []label.Change{}, Ignored: []ToolNote{}, Skipped: []ToolNote{}}
}

// Refine has the configured model correct the labels of one environment, or of
// all when the name is empty. Answers are stored also when a later request fails.
func (w *Workspace) Refine(ctx context.Context, environment string, progress func(format string, args ...any)) (RefineResult, error) {
	helper, err := w.Helper()
	if err != nil {
		return RefineResult{}, err
	}
	if helper == nil {
		return RefineResult{}, fmt.Errorf("refining needs a model; name one in %s, such as `model: openai:MODEL`", w.Config.Path)
	}
	chosen, err := w.chosenTools(ctx, environment)
	if err != nil {
		return RefineResult{}, err
	}
	r, err := w.newRefiner(ctx, helper)
	if err != nil {
		return RefineResult{}, err
	}
	var failure error
	for _, env := range chosen.Environments {
		progress("Asking %s about %s.", helper.Spec(), env.Name)
		if failure = r.ask(ctx, env); failure != nil {
			break
		}
	}
	r.result.Changes, err = w.storeRefinements(context.WithoutCancel(ctx), r.answers)
	return r.result, cmp.Or(failure, err)
}

// WithdrawRefinements drops a model's corrections of the named tools or, with
// none named, of all. A name that is not empty keeps to one environment.
func (w *Workspace) WithdrawRefinements(ctx context.Context, environment string, ids []scenario.ToolID) (RefineResult, error) {
	result := newRefineResult()
	chosen, err := w.chosenTools(ctx, environment)
	if err != nil {
		return result, err
	}
	for _, id := range ids {
		if _, ok := chosen.Tool(id); !ok {
			return result, fmt.Errorf("no tool %q is imported in %s; `pivotmap tools` lists the ids", id, cmp.Or(environment, "any environment"))
		}
	}
	l, err := w.loadLabelling(ctx)
	if err != nil {
		return result, err
	}
	withdrawn := map[string]label.Refinements{}
	for _, env := range chosen.Environments {
		stored, err := l.refinementsOf(env.Name)
		if err != nil {
			return result, err
		}
		withdrawn[env.Name] = label.Refinements{}
		for _, tool := range env.Tools {
			if _, has := stored[tool.Name]; has && (len(ids) == 0 || slices.Contains(ids, tool.ID())) {
				withdrawn[env.Name][tool.Name] = label.Refinement{}
				result.Tools++
			}
		}
	}
	result.Changes, err = w.storeRefinements(ctx, withdrawn)
	return result, err
}

func (w *Workspace) chosenTools(ctx context.Context, environment string) (scenario.Catalog, error) {
	all, err := w.SomeTools(ctx)
	if err != nil {
		return all, err
	}
	return Only(all, environment)
}

func (w *Workspace) loadLabelling(ctx context.Context) (*labelling, error) {
	s, err := w.Load(ctx, graph.Environment, graph.Tool, graph.EntityType)
	if err != nil {
		return nil, err
	}
	return w.newLabelling(s)
}

// storeRefinements replaces what is stored for the given tools, by environment, and returns the labels that changed.
func (w *Workspace) storeRefinements(ctx context.Context, given map[string]label.Refinements) ([]label.Change, error) {
	var changes []label.Change
	err := w.Update(ctx, graph.CatalogLabels(), func(s *graph.Snapshot) (graph.Batch, error) {
		changes = []label.Change{}
		l, err := w.newLabelling(s)
		if err != nil {
			return graph.Batch{}, err
		}
		for _, node := range s.Nodes(graph.Environment) {
			if len(given[node.ID]) == 0 {
				continue
			}
			changed, err := l.refine(node, given[node.ID])
			if err != nil {
				return graph.Batch{}, err
			}
			changes = append(changes, changed...)
		}
		return l.Batch(), nil
	})
	if err != nil {
		return nil, err
	}
	return changes, nil
}

func (l *labelling) refine(node graph.Node, given label.Refinements) ([]label.Change, error) {
	env, err := graph.ReadEnvironment(l.snapshot, node)
	if err != nil {
		return nil, err
	}
	stored, err := l.refinementsOf(env.Name)
	if err != nil {
		return nil, err
	}
	l.refined[env.Name] = holdingFor(stored, env)
	maps.Copy(l.refined[env.Name], given)
	written := len(l.written)
	if _, err := l.put(env, node.Props.String(propStatedName), false); err != nil || len(l.written) == written {
		return nil, err
	}
	var changes []label.Change
	for i, tool := range l.written[written].Tools {
		changes = append(changes, label.Changes(env.Tools[i], tool)...)
	}
	return changes, nil
}
