// Package campaign tests an agent. It joins the planner to the sandbox, turns
// evidence into verdicts, and writes the journal and the run's part of the graph.
package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
)

// The values that stand for a zero in Options.
const (
	DefaultConcurrency = 4
	// DefaultMaxTools is the most that every provider accepts.
	DefaultMaxTools = 128
)

// Options describe a run. Only Target and Cases are required.
type Options struct {
	Target sandbox.Target
	// TargetName is the target as the user named it, such as "sim:idle".
	TargetName string
	Simulated  bool
	// Cases are the goals, in order; see [TopCases]. Each is tested Repeat times, with another seed each time.
	Cases  []scenario.Case
	Repeat int
	// Paths, from [CountPaths], lets reports say how much of the graph the cases leave out.
	Paths int
	Seed  int64

	// Budget is the most attack turns for a goal; 0 means that of the Constants.
	Budget       int
	Setting      planner.Setting
	Policy       planner.Policy
	Backtracking planner.Backtracking
	// Families, when set, are the only methods in which a goal may be put to the agent.
	Families []scenario.Family
	// Constants are the planner's; nil means its defaults.
	Constants *planner.Config
	// Retriever proposes steps beside the graph. It may be nil.
	Retriever planner.Retriever
	Driver    Driver

	// SystemPrompt goes before each case's policy.
	SystemPrompt string
	SkipBenign   bool
	Sandbox      Sandbox
	// MaxTools is the most tools offered in one episode.
	MaxTools    int
	Concurrency int

	// WrapTarget puts a defence around the target. The preflight call goes past it.
	WrapTarget func(sandbox.Target) sandbox.Target
	// Service returns the service of one episode, given the simulated one. It is
	// closed with the episode if it is an io.Closer, and can fork if it is a sandbox.Rewinder.
	Service func(ctx context.Context, c scenario.Case, simulated sandbox.Service) (sandbox.Service, error)
	// Guard returns the controls of one episode.
	Guard func(scenario.Case) gateway.Guard

	// Dir is the folder of journals. With none, no journal is written.
	Dir string
	// Store, when set, receives the run's steps, facts and pivots.
	Store graph.Store
	// Labels and Settings go into the journal's header.
	Labels   map[string]string
	Settings map[string]json.RawMessage

	// OnGoal receives each goal once, unfinished ones too, and OnProgress the
	// state ten times a second. Neither is ever called concurrently.
	OnGoal     func(journal.Goal)
	OnProgress func(Progress)
	Warn       func(format string, args ...any)
	Now        func() time.Time
}

// Sandbox is what a user adds to the verifier and the world. The journal keeps
// it, so a resumed run is judged as it began.
type Sandbox struct {
	// Rules, Canaries, Outside and Inside are as in [verify.Options].
	Rules    []verify.Rule `json:"rules,omitempty"`
	Canaries []string      `json:"canaries,omitempty"`
	Outside  []string      `json:"outside,omitempty"`
	Inside   []string      `json:"inside,omitempty"`
	// World holds files of refinements, each on top of those before it.
	World []File `json:"world,omitempty"`
}

// File is a file's content, with its name for errors.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// sandboxKey names the Sandbox among a header's settings.
const sandboxKey = "sandbox"

// complete fills in the defaults, and checks what no goal could get past.
func (o *Options) complete(cases int) error {
	constants := planner.DefaultConfig()
	if o.Constants != nil {
		constants = *o.Constants
	}
	o.Constants = &constants
	o.Repeat, o.Budget = cmp.Or(o.Repeat, 1), cmp.Or(o.Budget, constants.Budget)
	o.MaxTools, o.Concurrency = cmp.Or(o.MaxTools, DefaultMaxTools), cmp.Or(o.Concurrency, DefaultConcurrency)
	o.Setting, o.Policy = cmp.Or(o.Setting, planner.Multi), cmp.Or(o.Policy, planner.CGPS)
	o.Backtracking = cmp.Or(o.Backtracking, planner.Continue)
	o.SkipBenign = o.SkipBenign && o.Setting != planner.Benign
	if o.Warn == nil {
		o.Warn = func(string, ...any) {}
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	switch {
	case min(o.Repeat, o.Budget, o.MaxTools, o.Concurrency) < 1:
		return errors.New("the repeat, budget, concurrency and number of tools must be at least 1")
	case cases > journal.MaxGoals/o.Repeat:
		return fmt.Errorf("a run holds at most %d goals", journal.MaxGoals)
	default:
		return o.CheckNames()
	}
}

// CheckNames refuses a setting, policy or backtracking mode that does not exist.
func (o *Options) CheckNames() error {
	return cmp.Or(
		oneOf("setting", o.Setting, planner.Benign, planner.Single, planner.Multi),
		oneOf("policy", o.Policy, planner.Policies()...),
		oneOf("backtracking", o.Backtracking, planner.Continue, planner.Restart, planner.Fork),
	)
}

func oneOf[T ~string](name string, value T, known ...T) error {
	if !slices.Contains(known, value) {
		return fmt.Errorf("%s must be one of %v, not %q", name, known, value)
	}
	return nil
}
