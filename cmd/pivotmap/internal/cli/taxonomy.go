package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/taxonomy"
)

func (a *app) literatureCommands() []*cobra.Command {
	return []*cobra.Command{a.ingestCommand(), a.taxonomyCommand()}
}

// conceptView is a concept as JSON shows it.
type conceptView struct {
	taxonomy.Concept
	Aliases []string `json:"aliases"`
	// Parent is null for a root.
	Parent *string `json:"parent"`
	Leaf   bool    `json:"leaf"`
	// Sources include those of the concepts below.
	Sources []string `json:"sources"`
	// Tie is left out for a group, and where only the curation of a concept is shown.
	Tie taxonomy.Tie `json:"tie,omitzero"`
}

func viewConcept(t taxonomy.Taxonomy, c taxonomy.Concept) conceptView {
	view := conceptView{Concept: c, Aliases: orEmpty(c.Aliases), Leaf: t.IsLeaf(c), Sources: orEmpty(t.Sources(c.ID))}
	view.Evidence = nil
	if c.Parent != "" {
		view.Parent = &c.Parent
	}
	return view
}

func (a *app) taxonomyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "taxonomy [risk|method|environment]",
		Short:   "Show and curate the trees of risks, attack methods and environment classes",
		Example: "  pivotmap taxonomy\n  pivotmap taxonomy method --all\n  pivotmap taxonomy show prompt-injection",
		Args:    cobra.MaximumNArgs(1),
	}
	all := cmd.Flags().Bool("all", false, "also show candidates and rejected concepts, as JSON always does")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
		dimensions := taxonomy.Dimensions()
		if len(args) == 1 {
			d := taxonomy.Dimension(strings.TrimSuffix(strings.ToLower(args[0]), "s"))
			if !d.Valid() {
				return usage.Errorf("%q is no subcommand and none of the dimensions %s", args[0], words.List(dimensions))
			}
			dimensions = []taxonomy.Dimension{d}
		}
		t, err := w.Taxonomy(cmd.Context())
		if err != nil {
			return err
		}
		environments, err := w.Environments(cmd.Context())
		if err != nil {
			return err
		}
		var nodes []conceptView
		ties := t.Ties(environments)
		for _, c := range t.Concepts() {
			if slices.Contains(dimensions, c.Dimension) {
				view := viewConcept(t, c)
				view.Tie = ties[c.ID]
				nodes = append(nodes, view)
			}
		}
		return a.print(map[string]any{"nodes": nodes}, func(p *page) { printTrees(p, t, dimensions, *all) })
	})
	cmd.AddCommand(a.taxonomyShowCommand(), a.taxonomyQueriesCommand(), a.taxonomyExportCommand(), a.taxonomyImportCommand(), a.taxonomyTieCommand(), a.taxonomyTestsCommand())
	cmd.AddCommand(a.curationCommands()...)
	return cmd
}

func printTrees(p *page, t taxonomy.Taxonomy, dimensions []taxonomy.Dimension, all bool) {
	hidden := 0
	for i, d := range dimensions {
		if i > 0 {
			p.blank()
		}
		root, _ := t.Concept(string(d))
		p.linef("%s (active leaves: %d)", root.Name, len(t.Leaves(d)))
		printBranches(p, t, root.ID, "", all)
	}
	for _, c := range t.Concepts() {
		if c.Status != taxonomy.Active && !c.Group && slices.Contains(dimensions, c.Dimension) {
			hidden++
		}
	}
	if hidden > 0 && !all {
		p.blank()
		p.linef("Not shown: %s. Add --all.", words.Count(hidden, "inactive concept"))
	}
}

// printBranches draws what lies below a concept, best-supported first.
func printBranches(p *page, t taxonomy.Taxonomy, id, indent string, all bool) {
	var children []conceptView
	for _, c := range t.Children(id) {
		if all || c.Status == taxonomy.Active {
			children = append(children, viewConcept(t, c))
		}
	}
	slices.SortStableFunc(children, func(a, b conceptView) int { return cmp.Compare(len(b.Sources), len(a.Sources)) })
	for i, c := range children {
		fork, below := "├─ ", "│  "
		if i == len(children)-1 {
			fork, below = "└─ ", "   "
		}
		p.linef("%s%s%s", indent, fork, conceptLine(c))
		printBranches(p, t, c.ID, indent+below, all)
	}
}

func conceptLine(c conceptView) string {
	var notes []string
	if len(c.Sources) > 0 {
		notes = append(notes, words.Count(len(c.Sources), "source"))
	}
	if c.Status != taxonomy.Active {
		notes = append(notes, string(c.Status))
	}
	if c.Origin == taxonomy.FromModel {
		notes = append(notes, string(c.Origin))
	}
	return strings.TrimSpace(fmt.Sprintf("%s [%s] %s", c.Name, c.ID, strings.Join(notes, ", ")))
}

func (a *app) taxonomyShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show ID",
		Short:   "Show a concept, what tests it and the quotations that support it",
		Example: "  pivotmap taxonomy show prompt-injection\n  pivotmap taxonomy show 'Memory poisoning' --limit 0",
		Args:    cobra.ExactArgs(1),
	}
	limit := cmd.Flags().Uint("limit", 10, "print at most `N` quotations, or all with 0; JSON holds all")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
		t, titles, err := w.TitledTaxonomy(cmd.Context())
		if err != nil {
			return err
		}
		c, err := t.Find(args[0])
		if err != nil {
			return err
		}
		environments, err := w.Environments(cmd.Context())
		if err != nil {
			return err
		}
		view := viewConcept(t, c)
		view.Evidence, view.Tie = c.Evidence, t.Ties(environments)[c.ID]
		return a.print(view, func(p *page) {
			printConcept(p, t, view)
			for i, e := range c.Evidence {
				p.blank()
				if *limit > 0 && uint(i) == *limit {
					p.linef("And %d more. Add --limit 0.", len(c.Evidence)-i)
					break
				}
				p.linef("%s  %s", e.Source, titles[e.Source])
				p.linef("  \"%s\"%s", e.Quote, map[taxonomy.Origin]string{taxonomy.FromModel: " (chosen by a model)"}[e.Origin])
			}
		})
	})
	return cmd
}

func printConcept(p *page, t taxonomy.Taxonomy, c conceptView) {
	p.linef("%s", conceptLine(c))
	var path, children []string
	for _, above := range slices.Backward(t.Ancestors(c.ID)) {
		path = append(path, above.Name)
	}
	for _, child := range t.Children(c.ID) {
		children = append(children, child.ID)
	}
	status := string(c.Status)
	if c.Decision != "" {
		status += ", by a curator's decision"
	}
	rows := [][]string{
		{"  meaning", c.Description}, {"  under", strings.Join(path, " > ")}, {"  children", words.List(children)},
		{"  status", status}, {"  origin", string(c.Origin)}, {"  also called", words.List(c.Aliases)}, {"  merged", words.List(c.Merged)},
		{"  references", words.List(c.References)}, {"  families", words.List(c.Families)}, {"  category", c.Category}, {"  effects", words.List(c.Effects)},
	}
	rows = append(rows, tieRows(c.Tie)...)
	p.table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

func (a *app) taxonomyQueriesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "queries",
		Short:   "List the arXiv queries that the active leaves suggest, least explored first",
		Example: "  pivotmap taxonomy queries --limit 5",
		Args:    cobra.NoArgs,
	}
	limit := cmd.Flags().Int("limit", 20, "list at most `N` queries")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if err := between("limit", *limit, 1, 100_000); err != nil {
			return err
		}
		t, err := w.Taxonomy(cmd.Context())
		if err != nil {
			return err
		}
		queries := t.Queries()
		queries = queries[:min(len(queries), *limit)]
		return a.print(map[string]any{"queries": queries}, func(p *page) {
			for _, q := range queries {
				p.linef("%s", q.Arxiv)
			}
		})
	})
	return cmd
}
