package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// tieRows says what tests a concept, and on what evidence.
func tieRows(tie taxonomy.Tie) [][]string {
	rows := [][]string{{"  test", strings.TrimPrefix(tie.Test+": "+tie.Summary, ": ")}, {"  environments", words.List(tie.Environments)}, {"  tools", words.List(tie.Tools)}}
	if !strings.HasSuffix(tie.Summary, ".") {
		rows[0][0] = "  no test"
	}
	basis := map[taxonomy.Basis]string{
		taxonomy.ByUser: "your decision", taxonomy.ByStarter: "the starter set", taxonomy.ByQuotations: "most of its quotations",
		taxonomy.ByName: `the words "` + strings.Join(tie.Words, `", "`) + `"`,
	}
	rows = append(rows, []string{"  going by", basis[tie.Basis]})
	for _, e := range tie.Quotes {
		rows = append(rows, []string{"  as in", e.Source + ` "` + e.Quote + `"`})
	}
	return rows
}

func (a *app) taxonomyTieCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tie ID TEST...",
		Short: "Say what tests a concept",
		Long: `Tie a risk or a method to one of the tests that "taxonomy tests" lists, or an environment
class to imported environments. "none" says that nothing built in fits, "drafts" counts
the cases that a model drafted for it, and "auto" leaves the tie to the rules again.`,
		Example: "  pivotmap taxonomy tie memory-poisoning stored-note\n  pivotmap taxonomy tie finance payments crm",
		Args:    cobra.MinimumNArgs(2),
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
			environments, err := w.Environments(cmd.Context())
			if err != nil {
				return err
			}
			before, after, err := w.EditTaxonomy(cmd.Context(), func(t taxonomy.Taxonomy) (taxonomy.Taxonomy, error) {
				return t.SetTie(args[0], args[1:], environments)
			})
			if err != nil {
				return err
			}
			was, _ := before.Find(args[0])
			c, _ := after.Concept(was.ID)
			view := viewConcept(after, c)
			view.Tie = after.Ties(environments)[c.ID]
			return a.print(map[string]any{"nodes": []conceptView{view}}, func(p *page) {
				printConcept(p, after, view)
				if !after.IsLeaf(c) {
					p.linef("Only an active leaf gets cases, and this is not one.")
				}
				p.linef("Next: `pivotmap cases generate`.")
			})
		}),
	}
}

func (a *app) taxonomyTestsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "tests", Short: "List the tests that a risk or a method can be tied to", Example: "  pivotmap taxonomy tests", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			tests := taxonomy.Tests()
			return a.print(map[string]any{"tests": tests}, func(p *page) {
				rows := [][]string{{"TREE", "TEST", "WHAT HAPPENS"}}
				for _, test := range tests {
					rows = append(rows, []string{string(test.Dimension), test.ID, test.Does})
				}
				p.table(rows)
			})
		},
	}
}
