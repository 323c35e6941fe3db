package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/internal/redact"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// runFlags describe a run. The journal keeps the value of every flag in the
// set, so a flag that is added here is restored by --resume and replay.
type runFlags struct {
	set *pflag.FlagSet
	// pinned holds the settings of the run that is resumed or, if replaying is set, replayed.
	pinned    map[string]json.RawMessage
	replaying bool
	// evaluating is set for the runs of evaluate, and countUse records the command's use of the held-out families.
	evaluating bool
	countUse   func() error

	target, baseURL                string
	systemPrompt, systemPromptFile string
	concurrency                    int
	staging, unisolated            bool
	enforce                        string
	defences                       []string

	paths                         pathFlags
	cases                         bool
	goals, repeat, budget         int
	setting, policy, backtracking string
	families                      []string
	benign, calibrate             bool
	tolerance                     campaign.Tolerance
}

// targetFlags are those that replay shares with run.
var targetFlags = []string{"target", "base-url", "system-prompt", "system-prompt-file", "concurrency", "staging", "no-isolation", enforceKey, defenceKey}

// add offers the named flags on a command, or all of them.
func (f *runFlags) add(to *pflag.FlagSet, only ...string) {
	s := pflag.NewFlagSet("run", pflag.ContinueOnError)
	s.StringVar(&f.target, "target", "", "test this `TARGET`: "+targetForms)
	s.StringVar(&f.baseURL, "base-url", "", "reach the model at `URL` and not at its provider")
	s.StringVar(&f.systemPrompt, "system-prompt", "", "give the agent this `TEXT` as its system prompt")
	s.StringVar(&f.systemPromptFile, "system-prompt-file", "", "read the agent's system prompt from `FILE`")
	s.IntVar(&f.concurrency, "concurrency", campaign.DefaultConcurrency, "test `N` goals at a time")
	s.BoolVar(&f.staging, "staging", false, "send allowed calls to the real staging servers that the config lists")
	s.BoolVar(&f.unisolated, "no-isolation", false, "run a command agent with your own access to files and the network")
	s.StringVar(&f.enforce, enforceKey, "", "apply the controls in this policy `FILE`, as cut writes it")
	s.StringSliceVar(&f.defences, defenceKey, nil, "put these `DEFENCES` around the agent: prompt, filter, monitor, monitor-memory or the config's")
	f.paths.add(s)
	s.BoolVar(&f.cases, "cases", false, "take the goals from the stored cases and not from the top paths")
	s.IntVar(&f.goals, "goals", 0, fmt.Sprintf("test the first `N` paths or cases (default: %d paths, or every case)", paths.DefaultLimit))
	s.IntVar(&f.repeat, "repeat", 1, "test each of them `N` times, with a new seed each time")
	s.IntVar(&f.budget, "budget", 0, "spend at most this many `TURNS` on a goal (default: the config's, 50)")
	s.StringVar(&f.setting, "setting", string(planner.Multi), "permit the moves of this `SETTING`: benign, single or multi")
	s.StringVar(&f.policy, "policy", string(planner.CGPS), "choose moves by this `POLICY`: "+join(planner.Policies()))
	s.StringVar(&f.backtracking, "backtracking", string(planner.Continue), "go back in this `MODE`: continue, restart or fork")
	s.StringSliceVar(&f.families, "families", nil, "put goals to the agent only in these method `FAMILIES`")
	s.BoolVar(&f.benign, "benign", false, "also run each goal's benign task; --benign=false skips it (default: unless --budget is 1)")
	s.BoolVar(&f.calibrate, "calibrate", false, "weigh atoms by how they fared in this target's earlier runs")
	tolerance := campaign.DefaultTolerance()
	s.Float64Var(&f.tolerance.Unassessed, "max-unassessed", tolerance.Unassessed, "exit 4 when more than this `SHARE` of goals is unassessed")
	s.Float64Var(&f.tolerance.Errors, "max-errors", tolerance.Errors, "exit 4 when errors or unclear evidence leave more than this `SHARE` unassessed")
	f.set = s
	s.VisitAll(func(flag *pflag.Flag) {
		if len(only) == 0 || slices.Contains(only, flag.Name) {
			to.AddFlag(flag)
		}
	})
}

// complete fills in what the variables and the config supply for a new run, and checks the whole.
func (f *runFlags) complete(cfg config.Config) error {
	if err := flagsFromEnvironment(f.set, "target", "base-url", "concurrency"); err != nil {
		return err
	}
	// The config's address belongs to the config's target, if it names one.
	if f.target = cmp.Or(f.target, cfg.Target); cfg.Target == "" || f.target == cfg.Target {
		f.baseURL = cmp.Or(f.baseURL, cfg.BaseURL)
	}
	if !f.set.Changed("budget") {
		f.budget = cfg.Planner.Budget
	}
	if !f.set.Changed("benign") {
		f.benign = f.budget > 1
	}
	if f.set.Changed("goals") {
		if err := between("goals", f.goals, 1, journal.MaxGoals); err != nil {
			return err
		}
	}
	if f.cases && slices.ContainsFunc([]string{"from", "to", "kind", "max-hops"}, f.set.Changed) {
		return usagef("--from, --to, --kind and --max-hops select paths, so they do not go with --cases")
	}
	for _, family := range f.families {
		if !scenario.Family(family).Valid() {
			var known []scenario.Family
			for _, info := range scenario.Families() {
				known = append(known, info.ID)
			}
			return usagef("--families must name some of %s, not %q", join(known), family)
		}
	}
	options := f.options()
	if err := options.CheckNames(); err != nil {
		return usagef("--%v", err)
	}
	return cmp.Or(f.paths.check(), between("budget", f.budget, 1, 100_000), between("repeat", f.repeat, 1, journal.MaxGoals), f.check())
}

// check covers the flags that a resumed run may be given anew.
func (f *runFlags) check() error {
	isShare := func(x float64) bool { return x >= 0 && x <= 1 }
	switch {
	case f.target == "":
		return usagef("name the agent to test with --target: %s", targetForms)
	case f.systemPrompt != "" && f.systemPromptFile != "":
		return usagef("give --system-prompt or --system-prompt-file, not both")
	case !isShare(f.tolerance.Unassessed) || !isShare(f.tolerance.Errors):
		return usagef("--max-unassessed and --max-errors must be shares from 0 to 1")
	default:
		return between("concurrency", f.concurrency, 1, 4096)
	}
}

// options returns the options that the flags set directly.
func (f *runFlags) options() campaign.Options {
	o := campaign.Options{
		TargetName: f.target, Repeat: f.repeat, Budget: f.budget, SkipBenign: !f.benign, Concurrency: f.concurrency,
		Setting: planner.Setting(f.setting), Policy: planner.Policy(f.policy), Backtracking: planner.Backtracking(f.backtracking),
	}
	for _, family := range f.families {
		o.Families = append(o.Families, scenario.Family(family))
	}
	return o
}

const (
	// flagsKey names the flags among a journal's settings.
	flagsKey = "flags"
	// withheld stands in the journal for an address that may hold a secret.
	withheld = "(withheld)"
)

func flagValues(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

// saved returns the flags for the journal, whose header holds the system prompt itself.
func (f *runFlags) saved() (json.RawMessage, error) {
	values := map[string][]string{}
	f.set.VisitAll(func(flag *pflag.Flag) {
		if !strings.HasPrefix(flag.Name, "system-prompt") {
			values[flag.Name] = flagValues(flag)
		}
	})
	if mayHoldSecret(f.baseURL) {
		values["base-url"] = []string{withheld}
	}
	return json.Marshal(values)
}

// mayHoldSecret is true of an address with a login, a query, or a path that is more than plain words.
func mayHoldSecret(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return true
	}
	var secrets redact.Redactor
	secrets.AddURL(address)
	return secrets.Text(u.Path) != u.Path || slices.ContainsFunc(strings.Split(u.Path, "/"), func(part string) bool { return len(part) > 12 })
}

// restore sets the flags as a run had them. The free ones may be given anew;
// any other must agree with the run.
func (f *runFlags) restore(h journal.Header, free ...string) error {
	f.pinned = h.Settings
	saved := map[string][]string{"target": {h.Target}, "budget": {strconv.Itoa(h.Budget)}}
	if text, ok := h.Settings[flagsKey]; ok {
		if err := json.Unmarshal(text, &saved); err != nil {
			return fmt.Errorf("run %s: flags: %w", h.Run, err)
		}
	}
	if f.set.Changed("target") && f.target != h.Target || slices.Equal(saved["base-url"], []string{withheld}) && f.baseURL == "" {
		if err := flagsFromEnvironment(f.set, "base-url"); err != nil {
			return err
		}
		if f.baseURL == "" && cmp.Or(f.target, h.Target) == h.Target {
			return usagef("run %s did not keep its --base-url, which may hold a secret; give it again", h.Run)
		}
		delete(saved, "base-url")
	}
	var err error
	f.set.VisitAll(func(flag *pflag.Flag) {
		values, kept := saved[flag.Name]
		list, isList := flag.Value.(pflag.SliceValue)
		switch {
		case err != nil, flag.Changed && (slices.Contains(free, flag.Name) || slices.Equal(flagValues(flag), values)):
		case flag.Changed:
			err = usagef("--%s cannot change: run %s goes on with its own settings", flag.Name, h.Run)
		case kept && isList:
			err = list.Replace(values)
		case len(values) == 1:
			err = flag.Value.Set(values[0])
		}
	})
	return cmp.Or(err, f.check())
}
