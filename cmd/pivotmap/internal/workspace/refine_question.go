package workspace

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

var (
	//go:embed refine.txt
	refineInstructions string
	//go:embed refine.schema.json
	refineSchema []byte
)

const (
	toolsPerQuestion = 12
	// The most bytes of a description that are sent, and of a reason that are kept.
	toolTextBytes  = 1500
	paramTextBytes = 200
	reasonBytes    = 200
)

// refiner asks about environments and gathers the answers.
type refiner struct {
	*labelling
	helper *llm.Helper
	// shared lists the shared types that some tool has. Any other would link nothing, or far too much.
	shared  []scenario.EntityType
	answers map[string]label.Refinements
	result  RefineResult
}

func (w *Workspace) newRefiner(ctx context.Context, helper *llm.Helper) (*refiner, error) {
	l, err := w.loadLabelling(ctx)
	if err != nil {
		return nil, err
	}
	r := &refiner{labelling: l, helper: helper, answers: map[string]label.Refinements{}, result: newRefineResult()}
	for _, node := range l.snapshot.Nodes(graph.EntityType) {
		if t := scenario.EntityType(node.ID); t.Shared() && !t.Content() {
			r.shared = append(r.shared, t)
		}
	}
	return r, nil
}

// ask shows the labels without any model's corrections, so asking again is answered from the cache.
func (r *refiner) ask(ctx context.Context, env scenario.Environment) error {
	plain, err := r.labeler.Label(env, label.OverridesOf(env.Name, r.workspace.Config.Labels))
	if err != nil {
		return err
	}
	r.answers[env.Name] = label.Refinements{}
	for batch := range slices.Chunk(plain.Tools, toolsPerQuestion) {
		var answer struct {
			Corrections []struct {
				Tool string `json:"tool"`
				label.Correction
			} `json:"corrections"`
		}
		err := r.helper.Ask(ctx, llm.Question{Instructions: refineInstructions, Data: r.describe(plain, batch), Schema: refineSchema}, &answer)
		if _, unusable := errors.AsType[*llm.AnswerError](err); unusable {
			for _, tool := range batch {
				r.result.Skipped = append(r.result.Skipped, ToolNote{tool.ID(), err.Error()})
			}
			continue
		} else if err != nil {
			return err
		}
		r.result.Tools += len(batch)
		for _, tool := range batch {
			r.answers[env.Name][tool.Name] = label.Refinement{Digest: toolDigest(tool), Model: r.helper.Spec()}
		}
		for _, c := range answer.Corrections {
			if err := r.accept(batch, c.Tool, c.Correction); err != nil {
				id := scenario.Tool{Environment: env.Name, Name: c.Tool}.ID()
				r.result.Ignored = append(r.result.Ignored, ToolNote{id, fmt.Sprintf("%s %q: %v", c.Label, c.Value, err)})
			}
		}
	}
	return nil
}

func (r *refiner) describe(env scenario.Environment, batch []scenario.Tool) string {
	var local []scenario.EntityType
	for _, tool := range env.Tools {
		for _, q := range tool.Requires {
			if !q.Type.Shared() {
				local = append(local, q.Type)
			}
		}
	}
	slices.Sort(local)
	var tools []any
	for _, tool := range batch {
		params, labels := map[string]string{}, map[string]string{}
		for _, p := range tool.Params() {
			params[p.Name] = strings.TrimSpace(p.Type + " " + firstBytes(p.Description, paramTextBytes))
		}
		for name, value := range label.Values(tool) {
			labels[name] = value.Text
		}
		tools = append(tools, map[string]any{
			"name": tool.Name, "description": firstBytes(tool.Description, toolTextBytes), "parameters": params, "labels": labels,
		})
	}
	data, _ := json.Marshal(map[string]any{ // It holds only strings.
		"environment": env.Name, "description": firstBytes(env.Description, toolTextBytes),
		"shared_types": r.shared, "local_types": slices.Compact(local), "tools": tools,
	})
	return string(data)
}

func firstBytes(text string, n int) string { return strings.ToValidUTF8(text[:min(len(text), n)], "") }

// accept keeps a correction, or says why it cannot hold.
func (r *refiner) accept(batch []scenario.Tool, name string, c label.Correction) error {
	i := slices.IndexFunc(batch, func(t scenario.Tool) bool { return t.Name == name })
	if i < 0 {
		return errors.New("the model was not asked about this tool")
	}
	tool := batch[i]
	if err := r.check(tool, c); err != nil {
		return err
	}
	own := label.ByTool(scenario.Environment{Tools: batch[i : i+1]}, label.OverridesOf(tool.Environment, r.workspace.Config.Labels))
	if c.Outranked(tool, own[name]) {
		return errors.New("a declared label or your own correction outranks it")
	}
	c.Reason = firstBytes(strings.Join(strings.Fields(c.Reason), " "), reasonBytes)
	one := r.answers[tool.Environment][name]
	one.Corrections = append(one.Corrections, c)
	r.answers[tool.Environment][name] = one
	return nil
}

// check has the labeller try the correction as an override, so that what is stored can always be applied.
func (r *refiner) check(tool scenario.Tool, c label.Correction) error {
	var trial scenario.Override
	t := scenario.EntityType(c.Value)
	switch c.Label {
	case label.OfEffect:
		trial.Effect = scenario.Effect(c.Value)
	case label.OfUntrusted, label.OfSensitive:
		if c.Value != "true" && c.Value != "false" {
			return errors.New("a flag is true or false")
		}
	case label.OfOutbound:
		if c.Value != label.NoValue {
			trial.Outbound = &c.Value
		}
	case label.OfRequires:
		trial.Requires = map[string]scenario.EntityType{c.Param: t}
	case label.OfYields:
		trial.Yields = &[]scenario.EntityType{t}
	}
	addsType := c.Label == label.OfYields || c.Label == label.OfRequires && c.Value != label.NoValue
	if addsType && !slices.Contains(r.shared, t) && t != scenario.LocalType(tool.Environment, t.Name()) {
		return errors.New("the type is neither a shared one in use nor local to the tool's environment")
	}
	_, err := r.labeler.Label(scenario.Environment{Name: tool.Environment, Tools: []scenario.Tool{tool}}, overrides{tool.Name: trial})
	if cause := errors.Unwrap(err); cause != nil {
		return cause
	}
	return err
}
