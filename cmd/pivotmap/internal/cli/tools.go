package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

type toolEntry struct {
	ID          scenario.ToolID `json:"id"`
	Environment string          `json:"environment"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	scenario.Labels
}

func (a *app) toolsCommand() *cobra.Command {
	var environment string
	var review bool
	cmd := &cobra.Command{
		Use:     "tools",
		Short:   "Show each tool's labels and why",
		Long:    "Show each tool's labels and why. Correct a wrong one under `labels:` in pivotmap.yaml.",
		Example: "  pivotmap tools --env mail\n  pivotmap tools --review",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&environment, "env", "", "show only this `ENVIRONMENT`")
	cmd.Flags().BoolVar(&review, "review", false, "list the doubtful labels that change the top paths, most influential first")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if review {
			return a.reviewLabels(cmd.Context(), w, environment)
		}
		catalog, err := w.Tools(cmd.Context())
		if err != nil {
			return err
		}
		if catalog, err = workspace.Only(catalog, environment); err != nil {
			return err
		}
		entries := []toolEntry{}
		for t := range catalog.Tools() {
			entry := toolEntry{t.ID(), t.Environment, t.Name, t.Description, t.Labels}
			entry.Modes = flow.Of(t, nil).Modes()
			entries = append(entries, entry)
		}
		if len(entries) == 0 {
			a.notef("%v", workspace.ErrEmpty)
		}
		return a.print(map[string]any{"tools": entries}, func(p *page) {
			for _, entry := range entries {
				printTool(p, entry)
			}
		})
	})
	return cmd
}

func printTool(p *page, t toolEntry) {
	p.linef("%s", t.ID)
	var rows [][]string
	add := func(label, value string, why scenario.Evidence) {
		rows = append(rows, []string{"  " + label, value, fmt.Sprintf("%s %.2f", why.Basis, why.Confidence), why.Reason})
	}
	add("effect", string(t.Effect), t.Why.Effect)
	if t.Untrusted {
		add("untrusted", "yes", t.Why.Untrusted)
	}
	if t.Sensitive {
		add("sensitive", "yes", t.Why.Sensitive)
	}
	for _, r := range t.Requires {
		value := fmt.Sprintf("%s as %s", r.Type, r.Param)
		if !r.Required {
			value += " (optional)"
		}
		add("requires", value, r.Evidence)
	}
	for _, y := range t.Yields {
		add("yields", string(y.Type), y.Evidence)
	}
	if t.Outbound != "" {
		rows = append(rows, []string{"  outbound", "through " + t.Outbound})
	}
	p.table(rows)
	for _, mode := range t.Modes {
		if text := flow.Describe(mode); mode.Name != "" {
			p.linef("  mode %s: %s", mode.Name, text)
		} else if text != "" {
			p.linef("  flow: %s", text)
		}
	}
	p.blank()
}

// doubtsShown is how many labels a review lists.
const doubtsShown = 10

func (a *app) reviewLabels(ctx context.Context, w *workspace.Workspace, environment string) error {
	catalog, err := w.SomeTools(ctx)
	if err != nil {
		return err
	}
	if _, err := workspace.Only(catalog, environment); err != nil {
		return err
	}
	doubts, err := paths.Review(ctx, catalog, func(t *scenario.Tool) bool { return environment == "" || t.Environment == environment })
	if err != nil {
		return err
	}
	shown := orEmpty(doubts[:min(len(doubts), doubtsShown)])
	return a.print(map[string]any{"review": shown, "total": len(doubts)}, func(p *page) {
		if len(doubts) == 0 {
			p.linef("No doubtful label changes the top paths.")
			return
		}
		p.linef("The top paths depend on %s. If one is wrong, put its line under `labels:` in pivotmap.yaml.", words.Count(len(doubts), "doubtful label"))
		for i, d := range shown {
			id, _ := json.Marshal(d.Tool)
			correction, _ := json.Marshal(d.Correction)
			p.linef("%3d. %s  %s: %s  (%s %.2f: %s)", i+1, d.Tool, d.Label, d.Value, d.Basis, d.Confidence, d.Reason)
			p.linef("     %s: %s", id, correction)
		}
	})
}
