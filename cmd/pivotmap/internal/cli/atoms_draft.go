package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/words"
)

func (a *app) atomsDraftCommand() *cobra.Command {
	var environment string
	cmd := &cobra.Command{
		Use:   "draft",
		Short: "Have the configured model draft atoms as a scout, a seeder and an exploiter",
		Long: `Send tool descriptions to the configured model, which drafts test steps in each of the three roles.
Those that pass the checks join the library, marked as the model's.`,
		Example: "  pivotmap atoms draft --env payments",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&environment, "env", "", "draft only for this `ENVIRONMENT`")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		drafts, failure := w.DraftAtoms(cmd.Context(), environment)
		if failure != nil && len(drafts.Atoms)+len(drafts.Refused) == 0 {
			return failure
		}
		err := a.print(drafts, func(p *page) {
			for _, atom := range drafts.Atoms {
				p.linef("%s: %s", atom.ID, atom.Request)
			}
			for _, refusal := range drafts.Refused {
				p.linef("Not kept: %s", refusal)
			}
			p.linef("A model drafted %s. `pivotmap atoms forget` removes them.", words.Count(len(drafts.Atoms), "atom"))
		})
		if len(drafts.Atoms) == 0 && len(drafts.Refused) > 0 {
			return cmp.Or(failure, err, error(statusFailed))
		}
		return cmp.Or(failure, err)
	})
	return cmd
}

func (a *app) atomsForgetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "forget", Short: "Remove the atoms that a model drafted", Example: "  pivotmap atoms forget", Args: cobra.NoArgs,
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
			removed, err := w.ForgetAtoms(cmd.Context())
			if err != nil {
				return err
			}
			return a.print(map[string]int{"removed": removed}, func(p *page) { p.linef("Removed %s.", words.Count(removed, "atom")) })
		}),
	}
}
