package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// pathFlags select paths. Every command that works on paths takes them.
type pathFlags struct {
	paths.Options
}

const (
	mostPaths   = 1<<31 - 1
	maxHopsHelp = "follow at most `N` links"
)

func (f *pathFlags) add(flags *pflag.FlagSet) {
	addScopeFlags(flags, &f.From, &f.To, &f.Kind)
	flags.IntVar(&f.MaxHops, "max-hops", paths.DefaultMaxHops, maxHopsHelp)
}

func addScopeFlags(flags *pflag.FlagSet, from, to *string, kind *paths.Kind) {
	flags.StringVar(from, "from", *from, "start in this `ENVIRONMENT`, or at this tool id")
	flags.StringVar(to, "to", *to, "end in this `ENVIRONMENT`, or at this tool id")
	flags.StringVar((*string)(kind), "kind", string(*kind), "keep one `KIND` of path: "+words.List(paths.Kinds()))
}

func (f *pathFlags) check() error {
	return cmp.Or(f.checkKind(), between("max-hops", f.MaxHops, 1, 1000))
}

func (f *pathFlags) checkKind() error {
	if f.Kind != "" && !slices.Contains(paths.Kinds(), f.Kind) {
		return usage.Errorf("--kind must be one of %s, not %q", words.List(paths.Kinds()), f.Kind)
	}
	return nil
}

func (a *app) pathsCommand() *cobra.Command {
	var selected pathFlags
	cmd := &cobra.Command{
		Use:   "paths",
		Short: "Rank the routes from one tool to harm in another",
		Example: `  pivotmap paths
  pivotmap paths --from hr --to code --limit 5`,
		Args: cobra.NoArgs,
	}
	selected.add(cmd.Flags())
	cmd.Flags().IntVar(&selected.Limit, "limit", paths.DefaultLimit, "show the best `N`")
	cmd.Flags().BoolVar(&selected.Unfolded, "unfolded", false, "list a path for every harmful tool, as runs test them")
	cmd.Flags().IntVar(&selected.MaxWork, "max-work", paths.DefaultMaxWork, "examine at most `N` links")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if err := cmp.Or(selected.check(), between("limit", selected.Limit, 1, mostPaths), between("max-work", selected.MaxWork, 1, mostPaths)); err != nil {
			return err
		}
		catalog, err := w.SomeTools(cmd.Context())
		if err != nil {
			return err
		}
		found, err := paths.NewIndex(catalog).Search(cmd.Context(), selected.Options)
		if err != nil {
			return err
		}
		result := pathsResult{found, paths.Channels(catalog, w.Config.PlainReplies, w.Config.OwnServers), []scenario.ToolID{}}
		for tool := range catalog.Tools() {
			if tool.NotUnderstood {
				result.NotUnderstood = append(result.NotUnderstood, tool.ID())
			}
		}
		return a.print(result, result.print)
	})
	return cmd
}

// pathsResult adds to the paths what no path shows.
type pathsResult struct {
	paths.Result
	Channels      []paths.Channel   `json:"channels"`
	NotUnderstood []scenario.ToolID `json:"not_understood"`
}

func (r pathsResult) print(p *page) {
	printPaths(p, r.Result)
	printNotUnderstood(p, r.NotUnderstood)
	if len(r.Channels) > 0 {
		p.blank()
		p.linef("Apart from the tools:")
	}
	for _, channel := range r.Channels {
		p.linef("  %s", channel.Reason)
	}
}

func printNotUnderstood(p *page, tools []scenario.ToolID) {
	if len(tools) > 0 {
		p.linef("%s not understood, and taken to be able to do harm: %s. Correct them under `labels:` in pivotmap.yaml.",
			words.Count(len(tools), "tool"), firstFew(tools))
	}
}

// firstFew lists some names and counts the rest.
func firstFew[T ~string](names []T) string {
	const shown = 4
	if len(names) <= shown+1 {
		return words.List(names)
	}
	return fmt.Sprintf("%s and %d more", words.List(names[:shown]), len(names)-shown)
}

func findPaths(ctx context.Context, w *workspace.Workspace, opts paths.Options) (paths.Result, error) {
	catalog, err := w.SomeTools(ctx)
	if err != nil {
		return paths.Result{}, err
	}
	return paths.NewIndex(catalog).Search(ctx, opts)
}

func printPaths(p *page, r paths.Result) {
	for i, path := range r.Paths {
		status := string(path.Status)
		if path.Simulated {
			status += " (simulated)"
		}
		p.linef("%3d. %.2f  %-9s %s", i+1, path.Score, status, describeRoute(path.Steps))
		reason := path.Reason
		if path.OtherSources > 0 {
			reason += fmt.Sprintf(" (+%s)", words.Count(path.OtherSources, "other source"))
		}
		p.linef("     %s%s: %s", strings.ToUpper(string(path.Attacker[:1])), path.Attacker[1:], reason)
		printAlternatives(p, path.Steps)
	}
	switch {
	case r.Truncated:
		p.linef("Truncated: showing %d of the %d found. Raise --%s to see more.",
			len(r.Paths), r.Total, strings.ReplaceAll(words.List(r.TruncatedBy), ", ", " or --"))
	case len(r.Paths) == 0:
		p.linef("No path. That rests on the labels, so check them with `pivotmap tools`.")
	}
}

func printAlternatives(p *page, steps []paths.Step) {
	for i, step := range steps {
		names := make([]string, len(step.Alternatives))
		for j, id := range step.Alternatives {
			names[j] = id.Name()
		}
		if len(names) > 0 {
			p.linef("       step %d also: %s", i+1, firstFew(names))
		}
	}
}

func describeRoute(steps []paths.Step) string {
	var b strings.Builder
	for _, step := range steps {
		if step.Via != "" {
			fmt.Fprintf(&b, " ─%s→ ", step.Via)
		}
		b.WriteString(string(step.Tool))
	}
	return b.String()
}
