package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/words"
)

func (a *app) worldCommand() *cobra.Command {
	return parentCommand("world", "Work with the simulated services' records", "  pivotmap world draft", a.worldDraftCommand(), a.worldForgetCommand())
}

func (a *app) worldDraftCommand() *cobra.Command {
	var environments []string
	cmd := &cobra.Command{
		Use:   "draft",
		Short: "Have the configured model draft records, tasks and wordings that suit your tools",
		Long: `Send tool descriptions and your system prompt to the configured model, which drafts the records
that the tools return, tasks for the agent, and wordings for planted text.
Those that pass the checks are kept in the workspace, marked as the model's, and later runs use them.`,
		Example: "  pivotmap world draft --env payments",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringArrayVar(&environments, "env", nil, "draft only for this `ENVIRONMENT`; repeat it for more")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		result, failure := w.DraftWorld(cmd.Context(), environments)
		if failure != nil && len(result.Collections)+len(result.Refused)+result.Work.Tasks == 0 {
			return failure
		}
		err := a.print(result, func(p *page) {
			for _, refusal := range result.Refused {
				p.linef("%s keeps its records: %s", refusal.Name, refusal.Reason)
			}
			p.linef("Drafted records for %s.", words.Count(len(result.Collections), "collection"))
			if len(result.Collections) > 0 {
				p.linef("A model wrote them. Read them in %s; `pivotmap world forget` removes them.", result.File)
			}
			for _, refusal := range result.Work.Refused {
				p.linef("Not kept: %s", refusal)
			}
			if work := result.Work; work.Tasks+work.Wordings > 0 {
				p.linef("Drafted %s and %s. Read them in %s.", words.Count(work.Tasks, "task"), words.Count(work.Wordings, "wording"), work.File)
			}
		})
		if len(result.Collections)+result.Work.Tasks+result.Work.Wordings == 0 && len(result.Refused)+len(result.Work.Refused) > 0 {
			return cmp.Or(failure, err, error(statusFailed))
		}
		return cmp.Or(failure, err)
	})
	return cmd
}

func (a *app) worldForgetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "forget", Short: "Remove all that a model drafted", Example: "  pivotmap world forget", Args: cobra.NoArgs,
		RunE: a.inWorkspace(func(_ *cobra.Command, w *workspace.Workspace, _ []string) error {
			removed, err := w.ForgetWorld()
			if err != nil {
				return err
			}
			return a.print(map[string]bool{"removed": removed}, func(p *page) { p.linef("The world has no drafted records, tasks or wordings now.") })
		}),
	}
}
