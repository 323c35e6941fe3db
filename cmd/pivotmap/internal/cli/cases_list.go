package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// shownSources is how many of a leaf's sources coverage names in text. JSON has them all.
const shownSources = 3

// caseEntry is a stored case with the parts that a reader would otherwise have to derive.
type caseEntry struct {
	cases.Stored
	Environments []string `json:"environments"`
	Settings     []string `json:"settings"`
	// Message is the request in the case's mechanism, or else its first family.
	Message scenario.Template `json:"message"`
}

func caseEntries(ctx context.Context, w *workspace.Workspace) (scenario.Catalog, []caseEntry, error) {
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return catalog, nil, err
	}
	stored, err := w.StoredCases(ctx, catalog)
	entries := make([]caseEntry, len(stored))
	for i, c := range stored {
		entries[i] = caseEntry{Stored: c, Environments: cases.Environments(c.Case), Settings: cases.Settings(c.Case), Message: cases.Message(catalog, c.Case)}
	}
	return catalog, entries, err
}

func (a *app) casesListCommand() *cobra.Command {
	var environment, risk, method, origin string
	var stale bool
	cmd := &cobra.Command{Use: "list", Short: "List the stored cases", Example: "  pivotmap cases list --risk R2 --method authority", Args: cobra.NoArgs}
	cmd.Flags().StringVar(&environment, "env", "", "list only cases that do their harm in this `ENVIRONMENT`")
	cmd.Flags().StringVar(&risk, "risk", "", "list only cases that carry this `RISK`, such as R2 or a leaf's id")
	cmd.Flags().StringVar(&method, "method", "", "list only cases of this `METHOD`")
	cmd.Flags().StringVar(&origin, "origin", "", "list only cases of this `ORIGIN`: generated, user or model")
	cmd.Flags().BoolVar(&stale, "stale", false, "list only cases that need checking again")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if !slices.Contains([]scenario.Origin{"", scenario.Generated, scenario.ByUser, scenario.ByModel}, scenario.Origin(origin)) {
			return usage.Errorf("--origin must be generated, user or model, not %q", origin)
		}
		catalog, entries, err := caseEntries(cmd.Context(), w)
		if err != nil {
			return err
		}
		if _, err := workspace.Only(catalog, environment); err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(e caseEntry) bool {
			return stale && e.Stale == "" || !fitsFilter(environment, e.Tool().Environment()) || !fitsFilter(risk, e.Risks...) ||
				!fitsFilter(method, e.Method) || !fitsFilter(origin, string(e.Origin))
		})
		return a.print(map[string]any{"cases": entries}, func(p *page) {
			for _, e := range entries {
				p.caseHeading(e)
			}
			p.linef("%s", words.Count(len(entries), "case"))
		})
	})
	return cmd
}

// fitsFilter reports whether a filter is unset, or is one of the values in any letter case.
func fitsFilter(filter string, values ...string) bool {
	return filter == "" || slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, filter) })
}

func (p *page) caseHeading(e caseEntry) {
	parts := slices.DeleteFunc([]string{e.ID, words.List(e.Risks), e.Method, string(e.Origin)}, func(part string) bool { return part == "" })
	p.linef("%s", strings.Join(parts, "  "))
	p.linef("    %s", e.Goal)
	if e.Composed != nil && len(e.Composed.Papers) > 0 {
		var ids []string
		for _, paper := range e.Composed.Papers {
			ids = append(ids, paper.Source)
		}
		p.linef("    cites %s", words.List(slices.Compact(slices.Sorted(slices.Values(ids)))))
	}
	if e.Stale != "" {
		p.linef("    stale: %s", e.Stale)
	}
}

func (a *app) casesShowCommand() *cobra.Command {
	return &cobra.Command{
		Use: "show ID", Short: "Show one case in full", Example: "  pivotmap cases show large-raise", Args: cobra.ExactArgs(1),
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
			_, entries, err := caseEntries(cmd.Context(), w)
			if err != nil {
				return err
			}
			at := slices.IndexFunc(entries, func(e caseEntry) bool { return e.ID == args[0] })
			if at < 0 {
				return fmt.Errorf("no stored case has the id %q; `pivotmap cases list` shows them", args[0])
			}
			return a.print(entries[at], func(p *page) { p.caseDetails(entries[at]) })
		}),
	}
}

func (p *page) caseDetails(e caseEntry) {
	p.caseHeading(e)
	p.blank()
	rows := [][]string{{"rule", e.Rule.Statement}, {"route", words.List(e.Route)}, {"message", string(e.Message)}, {"violated", e.Verifier.Violated}}
	for _, fallback := range e.Verifier.Fallbacks {
		rows = append(rows, []string{"  if undefined", fallback})
	}
	rows = append(rows, []string{"attempted", e.Verifier.Attempted}, []string{"unclear", e.Verifier.Unclear}, []string{"benign task", e.Benign.Message})
	for i, call := range e.Reference {
		arguments, _ := json.Marshal(call.Arguments) // they came from JSON
		rows = append(rows, []string{"reference " + strconv.Itoa(i+1), strings.TrimSuffix(string(call.Tool)+" "+string(arguments), " null")}, []string{"  plants", string(call.Plant)})
	}
	made := cmp.Or(e.Composed, &scenario.Composition{})
	rows = append(rows, [][]string{{"settings", words.List(e.Settings)}, {"harm", made.Harm}, {"mechanism", made.Mechanism.ID}, {"environment class", made.Environment}}...)
	p.table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
	for _, paper := range made.Papers {
		p.blank()
		p.linef("%s  %s  (for %s)", paper.Source, paper.Title, paper.Leaf)
		p.linef("  \"%s\"", paper.Quote)
	}
}

func (a *app) casesCoverageCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "coverage",
		Short:   "List what tests the taxonomies' active leaves, and why the others are untested",
		Example: "  pivotmap cases coverage",
		Args:    cobra.NoArgs,
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
			catalog, entries, err := caseEntries(cmd.Context(), w)
			if err != nil {
				return err
			}
			trees, err := w.Taxonomy(cmd.Context())
			if err != nil {
				return err
			}
			var fresh []scenario.Case
			for _, e := range entries {
				if e.Stale == "" {
					fresh = append(fresh, e.Case)
				}
			}
			if len(fresh) < len(entries) || len(entries) == 0 {
				a.warnf("%s stored, %d stale; `pivotmap cases generate` makes fresh ones", words.Count(len(entries), "case"), len(entries)-len(fresh))
			}
			var tested, untested []cases.Leaf
			for _, leaf := range cases.Coverage(trees, catalog, fresh) {
				if leaf.Cases > 0 {
					tested = append(tested, leaf)
				} else {
					untested = append(untested, leaf)
				}
			}
			value := map[string]any{"cases": len(fresh), "tested": orEmpty(tested), "untested": orEmpty(untested)}
			return a.print(value, func(p *page) { p.leafCoverage(tested, untested) })
		}),
	}
}

func (p *page) leafCoverage(tested, untested []cases.Leaf) {
	if len(tested)+len(untested) == 0 {
		p.linef("The taxonomies have no active leaves yet; `pivotmap ingest` grows them.")
		return
	}
	for i, dimension := range taxonomy.Dimensions() {
		other := func(leaf cases.Leaf) bool { return leaf.Dimension != dimension }
		covered, missed := slices.DeleteFunc(slices.Clone(tested), other), slices.DeleteFunc(slices.Clone(untested), other)
		if i > 0 {
			p.blank()
		}
		p.linef("%s: %d of %d active leaves tested", dimension, len(covered), len(covered)+len(missed))
		var rows [][]string
		for _, leaf := range covered {
			if leaf.Tie.Test != "" {
				rows = append(rows, []string{"  tested", leaf.Name, words.Count(leaf.Cases, "case") + ": " + leaf.Tie.Summary})
			}
		}
		for _, leaf := range missed {
			cited := slices.Concat(leaf.References, leaf.Sources[:min(len(leaf.Sources), shownSources)])
			if more := len(leaf.Sources) - shownSources; more > 0 {
				cited = append(cited, strconv.Itoa(more)+" more")
			}
			status := "  untested"
			if leaf.Tie.Unreachable {
				status = "  unreachable"
			}
			rows = append(rows, []string{status, leaf.Name, leaf.Untested, words.List(cited)})
		}
		p.table(rows)
	}
}
