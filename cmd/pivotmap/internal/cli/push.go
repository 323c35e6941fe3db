package cli

import (
	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
)

func (a *app) pushCommand() *cobra.Command {
	var replace bool
	cmd := &cobra.Command{
		Use:     "push --neo4j URL",
		Short:   "Copy the embedded graph to Neo4j",
		Example: "  pivotmap push --neo4j bolt://127.0.0.1:7687",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().BoolVar(&replace, "replace", false, "overwrite environments that other sources hold in Neo4j")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if w.Config.Neo4j == "" {
			return usage.Errorf("%w", workspace.ErrNoNeo4j)
		}
		result, err := w.Push(cmd.Context(), replace)
		if err != nil {
			return err
		}
		return a.print(result, func(p *page) {
			p.linef("Copied %s and %s to Neo4j. Pass the same --neo4j, or set it in %s, to work there.",
				words.Count(result.Nodes, "node"), words.Count(result.Edges, "edge"), w.Config.Path)
		})
	})
	return cmd
}
