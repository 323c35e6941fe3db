package cli

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/taxonomy"
)

func (a *app) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Write a commented config and make the workspace",
		Example: "  pivotmap init\n  pivotmap init --bare",
		Args:    cobra.NoArgs,
	}
	bare := cmd.Flags().Bool("bare", false, "start the taxonomies as three roots, without the starter set; --bare=false brings it back")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// The path is set even when the file is missing or faulty. Opening the workspace reports a fault.
		cfg, _ := a.config()
		_, err := os.Stat(cfg.Path)
		written := errors.Is(err, fs.ErrNotExist)
		if written {
			err = textfile.WriteAtomic(cfg.Path, config.Template)
		}
		if err != nil {
			return err
		}
		return a.inWorkspace(func(_ *cobra.Command, w *workspace.Workspace, _ []string) error {
			if cmd.Flags().Changed("bare") {
				edit := func(t taxonomy.Taxonomy) (taxonomy.Taxonomy, error) { return t.WithStarter(!*bare), nil }
				if _, _, err := w.EditTaxonomy(cmd.Context(), edit); err != nil {
					return err
				}
			}
			result := map[string]any{"config": w.Config.Path, "written": written, "workspace": w.Config.Workspace}
			return a.print(result, func(p *page) {
				if written {
					p.linef("Wrote %s. Next: `pivotmap import PATH`.", w.Config.Path)
				} else {
					p.linef("Kept the existing %s.", w.Config.Path)
				}
				if *bare {
					p.linef("The taxonomies hold no starter set. `pivotmap ingest PATH` grows them.")
				}
			})
		})(cmd, args)
	}
	return cmd
}
