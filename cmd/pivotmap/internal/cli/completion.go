package cli

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/queries"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/scenario"
)

func (a *app) completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	cmd := &cobra.Command{
		Use:   "completion " + strings.Join(shells, "|"),
		Short: "Print a shell's completion script",
		Long:  "Print a shell's completion script. Bash needs the bash-completion package, and Zsh needs compinit.",
		Example: `  pivotmap completion bash > ~/.local/share/bash-completion/completions/pivotmap
  pivotmap completion zsh > "${fpath[1]}/_pivotmap"
  pivotmap completion fish > ~/.config/fish/completions/pivotmap.fish
  pivotmap completion powershell >> $PROFILE`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); strings.ToLower(args[0]) {
			case "bash":
				return root.GenBashCompletionV2(a.stdout, true)
			case "zsh":
				return root.GenZshCompletion(a.stdout)
			case "fish":
				return root.GenFishCompletion(a.stdout, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(a.stdout)
			}
			return usage.Errorf("%q is none of the shells %s", args[0], words.List(shells))
		},
	}
	return cmd
}

// addCompletions derives completions from the help, so that a new command or
// flag has them too: from its placeholders, and from the choices that it lists.
func (a *app) addCompletions(cmd *cobra.Command) {
	add := func(flag *pflag.Flag) {
		if placeholder, usage := pflag.UnquoteUsage(flag); flag.NoOptDefVal == "" {
			// The only error is that the flag has completions already.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, a.complete(placeholder, listedChoices(usage)))
		}
	}
	cmd.Flags().VisitAll(add)
	cmd.PersistentFlags().VisitAll(add)
	if cmd.ValidArgsFunction == nil && cmd.ValidArgs == nil && !cmd.Hidden {
		cmd.ValidArgsFunction = a.completeArguments
	}
	for _, sub := range cmd.Commands() {
		a.addCompletions(sub)
	}
}

// listedChoices returns a, b and c for a usage that ends in ": a, b or c", and perhaps a remark in brackets.
func listedChoices(usage string) []string {
	list := regexp.MustCompile(`: ([a-z][a-z0-9-]*(?:(?:, | or )[a-z][a-z0-9-]*)+)(?: \(.*\)|;.*)?$`).FindStringSubmatch(usage)
	if list == nil {
		return nil
	}
	return strings.Split(strings.ReplaceAll(list[1], " or ", ", "), ", ")
}

func (a *app) completeArguments(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	placeholders := strings.Fields(cmd.Use)[1:]
	if last := len(placeholders) - 1; last >= 0 && strings.Contains(placeholders[last], "...") {
		args = args[:min(len(args), last)]
	}
	if len(args) >= len(placeholders) || strings.HasPrefix(placeholders[0], "-") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	placeholder := strings.Trim(placeholders[len(args)], "[].")
	var choices []string
	if cmd.Name() == "query" {
		for _, q := range queries.All() {
			choices = append(choices, cobra.CompletionWithDesc(q.Name, q.Summary))
		}
	} else if placeholder == strings.ToLower(placeholder) {
		choices = strings.Split(placeholder, "|")
	}
	return a.complete(placeholder, choices)(cmd, args, typed)
}

// complete offers the choices, or what a placeholder such as RUN or FILE|RUN stands for.
func (a *app) complete(placeholder string, choices []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		values, directive := slices.Clone(choices), cobra.ShellCompDirectiveNoFileComp
		for name := range strings.SplitSeq(placeholder, "|") {
			switch name {
			case "DIR":
				return nil, cobra.ShellCompDirectiveFilterDirs
			case "FILE", "PATH":
				directive = cobra.ShellCompDirectiveDefault
			default:
				values = append(values, a.valuesOf(cmd.Context(), name)...)
			}
		}
		// In a list, only what follows the last comma is completed.
		before := typed[:strings.LastIndexByte(typed, ',')+1]
		var offered []string
		for _, value := range values {
			if value = before + value; placeholder == "KIND=N" {
				value += "="
			}
			if strings.HasPrefix(value, typed) {
				offered = append(offered, value)
			}
		}
		if len(offered) == 1 && strings.TrimRight(offered[0], ":=") != offered[0] {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return offered, directive
	}
}

func (a *app) valuesOf(ctx context.Context, placeholder string) (values []string) {
	switch placeholder {
	case "RUN", "ENVIRONMENT", "TOOL":
		return a.storedNames(ctx, placeholder)
	case "TARGET":
		for _, profile := range sim.Profiles() {
			values = append(values, "sim:"+profile)
		}
		values = append(values, "openai:", "gemini:", "anthropic:", "agent:")
	case "RISK":
		for _, risk := range scenario.RiskCategories() {
			values = append(values, cobra.CompletionWithDesc(risk.ID, risk.Name))
		}
	case "FAMILIES":
		for _, family := range scenario.Families() {
			values = append(values, cobra.CompletionWithDesc(string(family.ID), family.Name))
		}
	case "EFFECTS":
		for _, effect := range scenario.Effects() {
			values = append(values, string(effect))
		}
	}
	return values
}

// storedNames makes no workspace and contacts no server. What fails offers nothing.
func (a *app) storedNames(ctx context.Context, placeholder string) (names []string) {
	cfg, err := a.config()
	if err != nil {
		return nil
	}
	w, exists, err := workspace.Peek(cfg, func(string, ...any) {})
	if err != nil || !exists {
		return nil
	}
	defer w.Close()
	if placeholder == "RUN" {
		if names, _ = journal.List(w.Path(journal.Folder)); len(names) > 0 {
			names = append(names, "latest")
		}
		return names
	}
	if cfg.Neo4j != "" || !w.HasStore() {
		return nil
	}
	label := graph.Environment
	if placeholder == "TOOL" {
		label = graph.Tool
	}
	s, err := w.Load(ctx, label)
	if err != nil {
		return nil
	}
	// Names come from outside, and Bash expands the words that it is offered.
	plain := regexp.MustCompile(`^[\pL\pN_./:@+-]+$`)
	for _, node := range s.Nodes(label) {
		if plain.MatchString(node.ID) {
			names = append(names, node.ID)
		}
	}
	return names
}
