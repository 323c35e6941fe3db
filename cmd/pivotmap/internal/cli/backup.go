package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/words"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "backup FILE",
		Short:   "Save the graph, runs and config to one zip file",
		Example: "  pivotmap backup before-upgrade.zip",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			w, exists, err := workspace.Peek(cfg, a.warnf)
			if a.opened = w; err != nil {
				return err
			}
			if !exists {
				return fmt.Errorf("there is no workspace at %s; run this in the project's folder, or name the workspace with --workspace", cfg.Workspace)
			}
			files, err := w.Backup(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(map[string]any{"backup": args[0], "files": files}, func(p *page) {
				p.linef("Saved %s to %s.", words.Count(files, "file"), args[0])
			})
		},
	}
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "restore FILE",
		Short:   "Unpack a backup as a new workspace",
		Long:    "Unpack a backup as a new workspace. The graph goes to the embedded store; `push` copies it on to Neo4j.",
		Example: "  pivotmap restore before-upgrade.zip --workspace restored",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			cfg, err := a.config()
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			settings, err := workspace.Restore(args[0], cfg)
			if err != nil {
				return err
			}
			return a.print(map[string]string{"workspace": cfg.Workspace, "config": settings}, func(p *page) {
				p.linef("Restored %s.", cfg.Workspace)
				if settings != "" {
					p.linef("Its config is in %s.", settings)
				}
			})
		},
	}
}
