package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/scenario"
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
	cmd := &cobra.Command{
		Use:     "tools",
		Short:   "Show each tool's labels and why",
		Long:    "Show each tool's labels and why. Correct a wrong one under `labels:` in pivotmap.yaml.",
		Example: "  pivotmap tools --env mail",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&environment, "env", "", "show only this `ENVIRONMENT`")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		catalog, err := w.Tools(cmd.Context())
		if err != nil {
			return err
		}
		if catalog, err = workspace.Only(catalog, environment); err != nil {
			return err
		}
		entries := []toolEntry{}
		for t := range catalog.Tools() {
			entries = append(entries, toolEntry{t.ID(), t.Environment, t.Name, t.Description, t.Labels})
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
	p.blank()
}
