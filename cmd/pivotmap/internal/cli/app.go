package cli

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/usage"
)

// app is the state of one invocation.
type app struct {
	stdout, stderr io.Writer
	json           bool

	// flags holds the global flags, and given what they were set to.
	flags *pflag.FlagSet
	given config.Config
	// started is set once the command line has parsed. Errors before that are wrong usage.
	started bool
	opened  *workspace.Workspace
}

func (a *app) addGlobalFlags(flags *pflag.FlagSet) {
	a.flags = flags
	defaults := config.Default(config.Name)
	flags.StringVar(&a.given.Workspace, "workspace", defaults.Workspace, "keep the graph and runs in `DIR`")
	flags.StringVar(&a.given.Path, "config", defaults.Path, "read settings from `FILE`")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.StringVar(&a.given.Neo4j, "neo4j", "", "keep the graph in the Neo4j at `URL`")
	flags.StringVar(&a.given.Qdrant, "qdrant", "", "keep vectors in the Qdrant at `URL`")
	flags.Int64Var(&a.given.Seed, "seed", defaults.Seed, "fix all randomness with `N`")
}

func (a *app) start(cmd *cobra.Command, _ []string) error {
	var names []string
	a.flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if err := flagsFromEnvironment(a.flags, names...); err != nil {
		return err
	}
	// Cobra checks these after this hook, where a failure would not count as wrong usage.
	if err := cmd.ValidateRequiredFlags(); err != nil {
		return err
	}
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	a.started = true
	return nil
}

// flagsFromEnvironment sets flags that were not given from their PIVOTMAP_* variables.
func flagsFromEnvironment(flags *pflag.FlagSet, names ...string) error {
	for _, name := range names {
		variable := "PIVOTMAP_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !flags.Changed(name) {
			if err := flags.Set(name, value); err != nil {
				return usage.Errorf("%s: %v", variable, err)
			}
		}
	}
	return nil
}

// config returns the file's settings under the global flags and variables.
func (a *app) config() (config.Config, error) {
	var cfg config.Config
	var err error
	if a.flags.Changed("config") {
		cfg, err = config.Load(a.given.Path, true)
	} else {
		cfg, err = config.Find()
	}
	if a.flags.Changed("workspace") {
		cfg.Workspace = a.given.Workspace
	}
	if a.flags.Changed("neo4j") {
		cfg.Neo4j = a.given.Neo4j
	}
	if a.flags.Changed("qdrant") {
		cfg.Qdrant = a.given.Qdrant
	}
	if a.flags.Changed("seed") {
		cfg.Seed = a.given.Seed
	}
	return cfg, err
}

// open opens a workspace, which is closed when the command ends.
func (a *app) open(cfg config.Config) (*workspace.Workspace, error) {
	w, err := workspace.Open(cfg, a.warnf)
	a.opened = w
	return w, err
}

// inWorkspace turns a job on the user's workspace into a command's RunE.
func (a *app) inWorkspace(job func(cmd *cobra.Command, w *workspace.Workspace, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := a.config()
		if err != nil {
			return err
		}
		w, err := a.open(cfg)
		if err != nil {
			return err
		}
		return job(cmd, w, args)
	}
}

func (a *app) close() error {
	if a.opened == nil {
		return nil
	}
	return a.opened.Close()
}
