package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// decision changes the trees for one concept. Its last argument is a name or a second concept.
type decision func(t taxonomy.Taxonomy, id, other string) (taxonomy.Taxonomy, error)

func (a *app) curationCommands() []*cobra.Command {
	alone := func(decide func(taxonomy.Taxonomy, string) (taxonomy.Taxonomy, error)) decision {
		return func(t taxonomy.Taxonomy, id, _ string) (taxonomy.Taxonomy, error) { return decide(t, id) }
	}
	return []*cobra.Command{
		a.curationCommand("accept ID...", "Make concepts active whatever their evidence", "tool-squatting", alone(taxonomy.Taxonomy.Accept)),
		a.curationCommand("reject ID...", "Take concepts, and all below them, out of use", "black-box-attack", alone(taxonomy.Taxonomy.Reject)),
		a.curationCommand("merge ID INTO", "Fold a concept into another", "data-theft data-exfiltration", taxonomy.Taxonomy.Merge),
		a.curationCommand("rename ID NAME", "Give a concept another name; its id stays", "jailbreak 'Safety bypass'", taxonomy.Taxonomy.Rename),
		a.curationCommand("move ID PARENT", "Put a concept under another parent", "backdoor injected-input", taxonomy.Taxonomy.Move),
	}
}

func (a *app) curationCommand(use, short, example string, decide decision) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(2)}
	cmd.Example = "  pivotmap taxonomy " + cmd.Name() + " " + example
	many := strings.HasSuffix(use, "...")
	if many {
		cmd.Args = cobra.MinimumNArgs(1)
	}
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, ids []string) error {
		other := ""
		if !many {
			ids, other = ids[:1], ids[1]
		}
		before, after, err := w.EditTaxonomy(cmd.Context(), func(t taxonomy.Taxonomy) (_ taxonomy.Taxonomy, err error) {
			for i := 0; i < len(ids) && err == nil; i++ {
				t, err = decide(t, ids[i], other)
			}
			return t, err
		})
		if err != nil {
			return err
		}
		var nodes []conceptView
		for _, id := range ids {
			was, _ := before.Find(id)
			c, _ := after.Concept(was.ID)
			nodes = append(nodes, viewConcept(after, c))
		}
		return a.print(map[string]any{"nodes": nodes}, func(p *page) {
			for _, c := range nodes {
				printConcept(p, after, c)
			}
		})
	})
	return cmd
}

func (a *app) taxonomyExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export [FILE]",
		Short:   "Write the trees as YAML",
		Example: "  pivotmap taxonomy export trees.yaml",
		Args:    cobra.MaximumNArgs(1),
	}
	out := cmd.Flags().String("out", "", "write to `FILE` and not to standard output")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
		t, err := w.Taxonomy(cmd.Context())
		if err != nil {
			return err
		}
		data, err := t.Export()
		if err != nil {
			return err
		}
		if path := cmp.Or(append(args, *out)...); path != "" {
			if err := textfile.WriteAtomic(path, data); err != nil {
				return err
			}
			return a.print(map[string]any{"path": path}, func(p *page) { p.linef("Wrote %s.", path) })
		}
		if a.json {
			if data, err = textfile.ToJSON("export", data); err != nil {
				return err
			}
		}
		_, err = a.stdout.Write(data)
		return err
	})
	return cmd
}

func (a *app) taxonomyImportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "import FILE",
		Short:   "Lay a YAML file of trees over the stored ones",
		Example: "  pivotmap taxonomy import trees.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
			data, err := textfile.Read(args[0], taxonomy.MaxFileSize)
			if err != nil {
				return err
			}
			before, after, err := w.EditTaxonomy(cmd.Context(), func(t taxonomy.Taxonomy) (taxonomy.Taxonomy, error) { return t.Import(args[0], data) })
			if err != nil {
				return err
			}
			changes := after.Since(before)
			return a.print(changes, func(p *page) {
				p.linef("Imported %s.", args[0])
				printChanges(p, changes)
			})
		}),
	}
}
