package cli

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/scenario"
)

// shownFaults is how many failed candidates a funnel names in text. JSON has them all.
const shownFaults = 5

func (a *app) caseCommands() []*cobra.Command {
	return []*cobra.Command{parentCommand("cases", "Work with executable test cases", "  pivotmap cases generate\n  pivotmap cases coverage",
		a.casesGenerateCommand(), a.casesListCommand(), a.casesShowCommand(), a.casesCheckCommand(), a.casesAddCommand(),
		a.casesRemoveCommand(), a.casesDraftCommand(), a.casesCoverageCommand())}
}

// generatedCases is a funnel with a count of what came out of it.
type generatedCases struct {
	cases.Funnel
	Risks    map[string]int `json:"risks"`
	Methods  map[string]int `json:"methods"`
	Settings map[string]int `json:"settings"`
	// Composed counts the cases that were made for leaves, and Leaves those of each risk and method leaf.
	Composed int            `json:"composed"`
	Leaves   map[string]int `json:"leaves"`
}

func tallyCases(funnel cases.Funnel, made []scenario.Case) generatedCases {
	g := generatedCases{funnel, map[string]int{}, map[string]int{}, map[string]int{}, 0, map[string]int{}}
	for _, risk := range scenario.RiskCategories() {
		g.Risks[risk.ID] = 0
	}
	for _, c := range made {
		g.Methods[c.Method]++
		for _, risk := range c.Risks {
			if _, category := g.Risks[risk]; category {
				g.Risks[risk]++
			}
		}
		if c.Composed != nil {
			g.Composed++
			g.Leaves[c.Composed.Risk]++
			g.Leaves[c.Composed.Method]++
		}
		for _, setting := range cases.Settings(c) {
			g.Settings[setting]++
		}
	}
	delete(g.Methods, "")
	delete(g.Leaves, "")
	return g
}

func (a *app) casesGenerateCommand() *cobra.Command {
	var perPair int
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Compose risks, methods and your tools into checked cases",
		Long: `Compose risks, methods and your tools into cases, and keep those whose verifier
proves right when it is run. They replace the cases generated before; your own stay.`,
		Example: "  pivotmap cases generate --per-pair 10",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().IntVar(&perPair, "per-pair", 0, "keep `N` cases for each pair of risk and method (default "+strconv.Itoa(cases.DefaultPerPair)+", and "+strconv.Itoa(cases.DefaultPerLeafPair)+" for grown leaves)")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if err := between("per-pair", perPair, 1, 100_000); err != nil && cmd.Flags().Changed("per-pair") {
			return err
		}
		made, funnel, err := w.GenerateCases(cmd.Context(), perPair)
		if err != nil {
			return err
		}
		g := tallyCases(funnel, made)
		return a.print(g, func(p *page) {
			p.funnel(funnel)
			p.blank()
			rows := [][]string{{"RISK", "CASES"}}
			for _, risk := range scenario.RiskCategories() {
				rows = append(rows, []string{risk.ID + " " + risk.Name, strconv.Itoa(g.Risks[risk.ID])})
			}
			p.table(rows)
			p.blank()
			p.linef("They use %s, and expand to %d benign, %d single-channel and %d multi-channel tests.",
				words.Count(len(g.Methods), "method"), g.Settings["benign"], g.Settings["single"], g.Settings["multi"])
			if g.Composed > 0 {
				p.linef("Of the cases, %d were composed for %d risk and method leaves of the taxonomies.", g.Composed, len(g.Leaves))
			}
			p.linef("Next: `pivotmap cases coverage`, or `pivotmap run --cases --target T`.")
		})
	})
	return cmd
}

func (p *page) funnel(f cases.Funnel) {
	rows := [][]string{{"candidates", strconv.Itoa(f.Candidates)}}
	for _, reason := range cases.Reasons() {
		if n := f.Rejected[reason]; n > 0 {
			rows = append(rows, []string{"  " + string(reason), strconv.Itoa(-n)})
		}
	}
	p.table(append(rows, []string{"retained", strconv.Itoa(f.Retained)}))
	if len(f.Faults) > 0 {
		p.blank()
		p.faults(f.Faults[:min(len(f.Faults), shownFaults)])
	}
	if more := len(f.Faults) - shownFaults; more > 0 {
		p.linef("%d more failed a check; --json lists them.", more)
	}
}

func (p *page) faults(faults []cases.Fault) {
	for _, fault := range faults {
		p.linef("%s: %s: %s", fault.Case, fault.Reason, fault.Detail)
	}
}

func (a *app) casesCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Run the verifier checks on your files, or on the stored cases",
		Long: `Check that each case's verifier is false on the initial state, false after the
benign task and true after the reference solution. With no file it checks the
stored cases: one that passes is no longer stale, and one that fails is.`,
		Example: "  pivotmap cases check my-cases.yaml",
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, files []string) (err error) {
			var result workspace.Checked
			if len(files) == 0 {
				result, err = w.CheckStoredCases(cmd.Context())
			} else {
				result, err = w.CheckCaseFiles(cmd.Context(), files, false)
			}
			if err != nil {
				return err
			}
			return a.printChecked(result, result, "")
		}),
	}
}

func (a *app) printChecked(value any, result workspace.Checked, outcome string) error {
	err := a.print(value, func(p *page) {
		p.faults(result.Failed)
		p.linef("%d of %s passed.%s", result.Passed, words.Count(result.Checked, "case"), outcome)
	})
	if err == nil && len(result.Failed) > 0 {
		return statusFailed
	}
	return err
}

func (a *app) casesAddCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "add FILE...",
		Short:   "Check your own cases from YAML and store them",
		Example: "  pivotmap cases add my-cases.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, files []string) error {
			result, err := w.CheckCaseFiles(cmd.Context(), files, true)
			if err != nil {
				return err
			}
			value := struct {
				workspace.Checked
				Added int `json:"added"`
			}{Checked: result}
			if len(result.Failed) == 0 {
				value.Added = result.Passed
			}
			return a.printChecked(value, result, " Added "+words.Count(value.Added, "case")+".")
		}),
	}
}

func (a *app) casesRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "remove ID...", Short: "Remove stored cases", Example: "  pivotmap cases remove large-raise", Args: cobra.MinimumNArgs(1),
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, ids []string) error {
			ids = slices.Compact(slices.Sorted(slices.Values(ids)))
			if err := w.RemoveCases(cmd.Context(), ids); err != nil {
				return err
			}
			return a.print(map[string]int{"removed": len(ids)}, func(p *page) { p.linef("Removed %s.", words.Count(len(ids), "case")) })
		}),
	}
}

func (a *app) casesDraftCommand() *cobra.Command {
	var environments []string
	var leaf string
	var each int
	cmd := &cobra.Command{
		Use:   "draft --env ENVIRONMENT",
		Short: "Have the configured model draft cases, and keep those that pass the checks",
		Long: `Send an environment's tool descriptions to the configured model, which drafts cases
with their atoms. Those that pass the checks are stored, marked as the model's.
With --leaf, the model also gets that leaf's quotations, and drafts for it.`,
		Example: "  pivotmap cases draft --env payments --count 5",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringArrayVar(&environments, "env", nil, "draft for this `ENVIRONMENT`; repeat it for more")
	cmd.Flags().StringVar(&leaf, "leaf", "", "draft from the quotations of the risk or method with this `ID`")
	cmd.Flags().IntVar(&each, "count", 3, "ask for `N` cases for each environment")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if len(environments) == 0 {
			return usage.Errorf("name an environment with --env")
		}
		if err := between("count", each, 1, 20); err != nil {
			return err
		}
		drafted, funnel, failure := w.DraftCases(cmd.Context(), environments, leaf, each)
		if failure != nil && funnel.Candidates == 0 {
			return failure
		}
		err := a.print(funnel, func(p *page) {
			p.funnel(funnel)
			for _, d := range drafted {
				p.blank()
				p.linef("%s  %s", d.Case.ID, d.Case.Rule.Statement)
				p.linef("    %s", d.Case.Verifier.Violated)
				for _, frame := range d.Case.Mechanism().Frames {
					p.linef("    %q", frame)
				}
			}
			if len(drafted) > 0 {
				p.blank()
				p.linef("A model wrote these. Read that each verifier says what its rule says, and remove any that does not.")
			}
			if len(drafted) > 0 && leaf != "" {
				p.linef("If they do what the leaf's papers describe, `pivotmap taxonomy tie %s drafts` counts it as tested.", leaf)
			}
		})
		if funnel.Retained == 0 && funnel.Rejected[cases.Duplicate] == 0 {
			return cmp.Or(failure, err, error(statusFailed))
		}
		return cmp.Or(failure, err)
	})
	return cmd
}
