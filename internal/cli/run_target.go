package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/sandbox/agent"
	"github.com/pivotmap/pivotmap/sandbox/model"
	"github.com/pivotmap/pivotmap/sandbox/sim"
)

const targetForms = "sim:PROFILE, openai:MODEL, gemini:MODEL, anthropic:MODEL or agent:NAME"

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
	case name != "" && kind == "agent":
		return resolveAgent(w.Config, name, f, o)
	default:
		return usagef("--target must be %s, not %q", targetForms, f.target)
	}
	return nil
}

func resolveAgent(cfg config.Config, name string, f *runFlags, o *campaign.Options) error {
	spec, described := cfg.Agents[name]
	if !described {
		return usagef("--target: %s describes no agent %q under agents:%s", cfg.Path, name, agentHint(cfg, name))
	}
	isCommand := spec.URL == ""
	switch {
	case isCommand && f.unisolated && !f.set.Changed("no-isolation"):
		// A journal alone must not be enough to lift the isolation.
		return usagef("this run's agent was not isolated; give --no-isolation again to allow that")
	case o.Backtracking == planner.Fork:
		return usagef("agent:%s cannot go back to a snapshot; use --backtracking continue or restart", name)
	}
	bridge, err := bridgeCommandLine()
	if err != nil {
		return err
	}
	// The config's general base_url yields to the agent's own address, which its key is meant for.
	if f.baseURL != cfg.BaseURL || spec.Model.URL == "" {
		spec.Model.URL = cmp.Or(f.baseURL, spec.Model.URL)
	}
	target, err := agent.New(spec, agent.Options{
		Dir: filepath.Dir(cfg.Path), Bridge: bridge, Private: []string{cfg.Workspace, cfg.Path}, Unisolated: f.unisolated,
	})
	if err != nil {
		return fmt.Errorf("%s: agents: %s: %w", cfg.Path, name, err)
	}
	if err := target.CheckIsolation(context.Background()); err != nil {
		return fmt.Errorf("%w\nTo run the agent with your own access to files and the network, give --no-isolation", err)
	}
	// Options that only carry a target, as doctor's do, have no labels.
	if isCommand && f.unisolated && o.Labels != nil {
		o.Labels["isolation"] = "none"
		o.Warn("agent:%s runs with your own access to files and the network", name)
	}
	if spec.Listen != "" {
		o.Concurrency = 1
	}
	o.Target = target
	return nil
}

func agentHint(cfg config.Config, name string) string {
	switch {
	case slices.Contains(agent.Profiles(), name):
		return fmt.Sprintf(" add `%s: {profile: %[1]s, model: {name: MODEL}}` there", name)
	case len(cfg.Agents) > 0:
		return " it has " + strings.Join(slices.Sorted(maps.Keys(cfg.Agents)), ", ")
	default:
		return " see docs/agents.md"
	}
}
