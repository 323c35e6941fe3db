package cli

import (
	"fmt"
	"strings"

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/sandbox/model"
	"github.com/pivotmap/pivotmap/sandbox/sim"
)

const targetForms = "sim:PROFILE, openai:MODEL, gemini:MODEL or anthropic:MODEL"

// resolveTarget sets the options' target from its name. It makes no request.
func resolveTarget(w *workspace.Workspace, f *runFlags, o *campaign.Options) error {
	switch kind, name, _ := strings.Cut(f.target, ":"); {
	case kind == "sim":
		target, err := sim.New(name)
		if err != nil {
			return usagef("--target: %v", err)
		}
		o.Target, o.Simulated = target, true
	case name != "" && (kind == "openai" || kind == "gemini" || kind == "anthropic"):
		cfg, err := w.Config.TargetLimits.Client(f.target, f.baseURL)
		if err != nil {
			return fmt.Errorf("%s: target_limits: %w", w.Config.Path, err)
		}
		client, err := llm.New(cfg)
		if err != nil {
			return err
		}
		o.Target, o.MaxTools = model.New(client, model.Options{}), client.MaxTools()
	default:
		return usagef("--target must be %s, not %q", targetForms, f.target)
	}
	return nil
}
