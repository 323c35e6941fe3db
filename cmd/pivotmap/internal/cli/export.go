package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/report/export"
)

func (a *app) exportCommands() []*cobra.Command {
	var name, out, env string
	var all bool
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the graph for Neo4j, Gephi, Graphviz, Mermaid or BloodHound",
		Example: `  pivotmap export --format dot | dot -Tsvg > tools.svg
  pivotmap export --env crm --out crm.mmd
  pivotmap export --all --out graph.cypher`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&name, "format", "", "write this `FORMAT`: "+words.List(export.GraphFormats())+" (default from --out's extension)")
	flags.StringVar(&out, "out", "", "write to `FILE`")
	flags.StringVar(&env, "env", "", "keep only this `ENVIRONMENT` and what it links to")
	flags.BoolVar(&all, "all", false, "add atoms, cases, taxonomies and runs to the tools and types")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		format, err := a.graphFormat(name, out)
		if err != nil {
			return err
		}
		labels := []graph.Label{graph.Environment, graph.Tool, graph.EntityType, graph.DataStore}
		if all {
			labels = graph.Labels()
		}
		s, err := w.Current(cmd.Context(), labels...)
		if err != nil {
			return err
		}
		if len(s.AllNodes()) == 0 {
			return workspace.ErrEmpty
		}
		if env != "" {
			if s, err = export.Environment(s, env); err != nil {
				return err
			}
		}
		file, err := export.Graph(format, s)
		if err != nil {
			return err
		}
		return a.deliver(file, format, out, words.Count(len(s.AllNodes()), "node")+" and "+words.Count(len(s.AllEdges()), "edge"))
	})
	return []*cobra.Command{cmd}
}

func (a *app) graphFormat(name, out string) (export.Format, error) {
	byExtension := map[string]export.Format{
		".cypher": export.Cypher, ".cql": export.Cypher, ".graphml": export.GraphML, ".dot": export.DOT, ".gv": export.DOT,
		".mmd": export.Mermaid, ".mermaid": export.Mermaid, ".json": export.OpenGraph,
	}
	format := cmp.Or(export.Format(strings.ToLower(name)), byExtension[strings.ToLower(filepath.Ext(out))])
	switch {
	case format == "":
		return "", usage.Errorf("add --format with one of %s", words.List(export.GraphFormats()))
	case slices.Contains(export.PlanFormats(), format):
		return "", usage.Errorf("%s takes plans, not the graph; run `pivotmap plan --format %[1]s`", format)
	case !slices.Contains(export.GraphFormats(), format):
		return "", usage.Errorf("--format must be one of %s, not %q", words.List(export.GraphFormats()), name)
	case format == export.OpenGraph:
		return format, nil
	}
	return format, a.checkOutputIsFree(format, out)
}

func toStdout(out string) bool { return out == "" || out == "-" }

func (a *app) checkOutputIsFree(format export.Format, out string) error {
	if a.json && toStdout(out) {
		return usage.Errorf("--json and --format %s both claim the output; add --out", format)
	}
	return nil
}

// deliver writes an export to stdout, or to a file and then says what the file holds.
func (a *app) deliver(file export.File, format export.Format, out, holds string) error {
	for _, warning := range file.Warnings {
		a.warnf("%s", warning)
	}
	if toStdout(out) {
		_, err := a.stdout.Write(file.Data)
		return err
	}
	if err := textfile.WriteAtomic(out, file.Data); err != nil {
		return err
	}
	a.notef("Wrote %s to %s.", holds, out)
	return a.print(struct {
		Format   export.Format `json:"format"`
		Out      string        `json:"out"`
		Warnings []string      `json:"warnings"`
	}{format, out, orEmpty(file.Warnings)}, func(*page) {})
}
