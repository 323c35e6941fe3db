package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/words"
)

func (a *app) environmentsCommand() *cobra.Command {
	type entry struct {
		Name   string `json:"name"`
		Tools  int    `json:"tools"`
		Source string `json:"source"`
	}
	return &cobra.Command{
		Use:     "environments",
		Short:   "List the imported environments",
		Example: "  pivotmap environments",
		Args:    cobra.NoArgs,
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
			catalog, err := w.Tools(cmd.Context())
			if err != nil {
				return err
			}
			entries, rows := []entry{}, [][]string{{"ENVIRONMENT", "TOOLS", "SOURCE"}}
			for _, env := range catalog.Environments {
				entries = append(entries, entry{env.Name, len(env.Tools), env.Source})
				rows = append(rows, []string{env.Name, strconv.Itoa(len(env.Tools)), env.Source})
			}
			return a.print(map[string]any{"environments": entries}, func(p *page) { p.table(rows) })
		}),
	}
}

func (a *app) removeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove ENVIRONMENT...",
		Short:   "Take environments out of the graph",
		Example: "  pivotmap remove shell",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, names []string) error {
			if err := w.Remove(cmd.Context(), names); err != nil {
				return err
			}
			return a.print(map[string]any{"removed": names}, func(p *page) { p.linef("Removed %s.", words.List(names)) })
		}),
	}
}
