package cli

import (
	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

func (a *app) refineCommand() *cobra.Command {
	var (
		environment string
		withdraw    bool
	)
	cmd := &cobra.Command{
		Use:   "refine [--withdraw [TOOL...]]",
		Short: "Have the configured model correct inferred labels",
		Long: `Send the tools' descriptions to the model under model: in pivotmap.yaml, and store its corrections.
They replace inferred labels only, and last until the tool changes or you withdraw them.`,
		Example: `  pivotmap refine --env mail
  pivotmap refine --withdraw mail/send_email`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 && !withdraw {
				return usage.Errorf("tools are named only with --withdraw; to refine one environment, use --env")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&environment, "env", "", "keep to this `ENVIRONMENT`")
	cmd.Flags().BoolVar(&withdraw, "withdraw", false, "drop the model's corrections of the named tools, or of all")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
		if withdraw {
			return a.withdrawRefinements(cmd, w, environment, args)
		}
		return a.refine(cmd, w, environment)
	})
	return cmd
}

func (a *app) refine(cmd *cobra.Command, w *workspace.Workspace, environment string) error {
	result, failure := w.Refine(cmd.Context(), environment, a.notef)
	if failure != nil && len(result.Changes) == 0 {
		return failure
	}
	if err := a.printLabelChanges(result, "The model reviewed"); err != nil {
		return err
	}
	for _, note := range result.Ignored {
		a.notef("ignored for %s: %s", note.Tool, note.Reason)
	}
	for _, note := range result.Skipped {
		a.warnf("skipped %s: %s", note.Tool, note.Reason)
	}
	for _, c := range result.Changes {
		if c.Weakens {
			a.warnf("%s: %s went from %s to %s, which may hide paths; undo a wrong correction with `pivotmap refine --withdraw TOOL`",
				c.Tool, c.Label, c.Before, c.After)
		}
	}
	if failure == nil && len(result.Skipped) > 0 {
		return statusFailed
	}
	return failure
}

func (a *app) withdrawRefinements(cmd *cobra.Command, w *workspace.Workspace, environment string, args []string) error {
	ids := make([]scenario.ToolID, len(args))
	for i, arg := range args {
		ids[i] = scenario.ToolID(arg)
	}
	result, err := w.WithdrawRefinements(cmd.Context(), environment, ids)
	if err != nil {
		return err
	}
	return a.printLabelChanges(result, "Withdrew the model's corrections of")
}

func (a *app) printLabelChanges(result workspace.RefineResult, done string) error {
	return a.print(result, func(p *page) {
		if len(result.Changes) > 0 {
			rows := [][]string{{"TOOL", "LABEL", "BEFORE", "AFTER", "BASIS", "WHY"}}
			for _, c := range result.Changes {
				rows = append(rows, []string{string(c.Tool), c.Label, c.Before, c.After, string(c.Basis), c.Reason})
			}
			p.table(rows)
			p.blank()
		}
		p.linef("%s %s; %s changed.", done, words.Count(result.Tools, "tool"), words.Count(len(result.Changes), "label"))
	})
}
