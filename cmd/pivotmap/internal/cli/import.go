package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/ingest/traces"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

func (a *app) importCommand() *cobra.Command {
	var opts workspace.ImportOptions
	var source toolSource
	cmd := &cobra.Command{
		Use:   "import PATH...",
		Short: "Read tool descriptions into the graph",
		Long: `Read MCP tool lists, function schemas, ToolEmu toolkits, OpenAPI documents or the
tools that a file of traces declares, label each tool and generate its atoms. Importing
again changes nothing; a changed file replaces the tools that came from it.`,
		Example: `  pivotmap import tools/
  pivotmap import openapi.yaml --name billing
  pivotmap import --mcp-config mcp.json`,
	}
	source.add(cmd.Flags())
	cmd.Flags().BoolVar(&opts.Replace, "replace", false, "take over names that other sources hold, and undo edits made in Neo4j")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
		var launches []tools.Launch
		envs, skipped, err := a.readEnvironments(cmd.Context(), args, source, func(launch tools.Launch) error {
			launches = append(launches, launch)
			return nil
		})
		if err != nil {
			return err
		}
		opts.Name = source.name
		result, err := w.Import(cmd.Context(), envs, opts)
		if err != nil {
			return err
		}
		result.Skipped = orEmpty(append(skipped, result.Skipped...))
		imported := slices.DeleteFunc(launches, func(launch tools.Launch) bool {
			return !slices.ContainsFunc(envs, func(env scenario.Environment) bool { return env.Source == launch.Source })
		})
		if err := w.Approve(imported); err != nil {
			a.warnf("`pivotmap diff` will ask before it starts these servers, since their approval was not saved: %v", err)
		}
		if err := a.print(result, func(p *page) { printImport(p, result) }); err != nil {
			return err
		}
		return a.reportSkipped(result.Skipped)
	})
	return cmd
}

// toolSource holds the flags that say where tools come from, besides files.
type toolSource struct{ mcpConfig, name string }

func (s *toolSource) add(flags *pflag.FlagSet) {
	flags.StringVar(&s.mcpConfig, "mcp-config", "", "start the servers in this mcpServers `FILE` and list their tools; no tool is called")
	flags.StringVar(&s.name, "name", "", "call the environment `NAME`")
}

// readEnvironments reads files and live servers, and prints the warnings about them.
func (a *app) readEnvironments(ctx context.Context, paths []string, source toolSource, permit func(tools.Launch) error) ([]scenario.Environment, []tools.Skipped, error) {
	if len(paths) == 0 && source.mcpConfig == "" {
		return nil, nil, usage.Errorf("name a file or folder, or pass --mcp-config")
	}
	if strings.ContainsAny(source.name, "/{}") || strings.ContainsFunc(source.name, unicode.IsControl) {
		return nil, nil, usage.Errorf("--name must hold no slash, brace or control character")
	}
	envs, skipped := traces.ReadTools(ctx, paths...)
	if source.mcpConfig != "" {
		live, failed, err := tools.ListServers(ctx, source.mcpConfig, permit)
		if err != nil {
			return nil, nil, err
		}
		envs, skipped = append(envs, live...), append(skipped, failed...)
	}
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	if len(envs)+len(skipped) == 0 {
		return nil, nil, errors.New("found no tool descriptions; `pivotmap import --help` lists the formats")
	}
	if source.name != "" && len(envs) > 1 {
		return nil, nil, usage.Errorf("--name fits one environment, and the input holds %d", len(envs))
	}
	for _, s := range skipped {
		if s.Warning {
			a.warnf("%s", describeSkipped(s))
		}
	}
	return envs, slices.DeleteFunc(skipped, func(s tools.Skipped) bool { return s.Warning }), nil
}

func describeSkipped(s tools.Skipped) string {
	if strings.HasPrefix(s.Reason, s.Path) {
		return s.Reason
	}
	return s.Path + ": " + s.Reason
}

func (a *app) reportSkipped(skipped []tools.Skipped) error {
	for _, s := range skipped {
		a.notef("skipped %s", describeSkipped(s))
	}
	if len(skipped) > 0 {
		return statusFailed
	}
	return nil
}

func printImport(p *page, r workspace.ImportResult) {
	switch {
	case r.Environments == 0:
		p.linef("Imported nothing.")
	case r.Changed:
		p.linef("Imported %s. Next: `pivotmap tools` to check the labels, `pivotmap paths` for the routes to harm.", describeCounts(r.Counts))
	default:
		p.linef("Already up to date: %s.", describeCounts(r.Counts))
	}
	printNotUnderstood(p, r.NotUnderstood)
	if len(r.Removed) > 0 {
		p.linef("Removed, since their source no longer holds them: %s.", words.List(r.Removed))
	}
	printSuspect(p, r.Suspect)
}

func describeCounts(c workspace.Counts) string {
	return words.Count(c.Environments, "environment") + ", " + words.Count(c.Tools, "tool") + " and " + words.Count(c.Atoms, "atom")
}
