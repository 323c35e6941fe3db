package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/defence"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

// defenceKey names the flag, and the defences among a journal's settings and labels.
const defenceKey = "defence"

const (
	kindFilter  = "filter"
	kindMonitor = "monitor"
)

func builtInDefences() map[string]config.Defence {
	return map[string]config.Defence{
		"prompt": {Prompt: defence.Prompt()}, kindFilter: {Kind: kindFilter},
		kindMonitor: {Kind: kindMonitor}, "monitor-memory": {Kind: kindMonitor, Memory: true},
	}
}

// pinnedDefence is a defence as the journal keeps it. Of a hook it keeps only a
// digest: the command or address may hold a secret, and a journal must not name a program to run.
type pinnedDefence struct {
	Name      string  `json:"name"`
	Prompt    string  `json:"prompt,omitempty"`
	Kind      string  `json:"kind,omitempty"`
	Rules     string  `json:"rules,omitempty"`
	Model     string  `json:"model,omitempty"`
	Threshold float64 `json:"threshold,omitempty"`
	Hook      string  `json:"hook,omitempty"`
	Memory    bool    `json:"memory,omitempty"`
}

func shortDigest(value any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", value))
	return fmt.Sprintf("%x", sum[:4])
}

func hookDigest(d config.Defence) string {
	if len(d.Command) == 0 && d.URL == "" {
		return ""
	}
	return shortDigest(append([]string{d.URL}, d.Command...))
}

// useDefences applies --defence, on top of any enforced policy.
func useDefences(cfg config.Config, f *runFlags, helper *llm.Helper, o *campaign.Options) error {
	pins, err := pinDefences(cfg, f)
	if err != nil || len(pins) == 0 {
		return err
	}
	layers, names := make([]defence.Defence, len(pins)), make([]string, len(pins))
	for i, pin := range pins {
		layers[i], names[i] = defence.Defence{Name: pin.Name, Prompt: pin.Prompt, Memory: pin.Memory}, pin.Name
		if layers[i].Check, err = pin.check(cfg, f, helper); err != nil {
			return fmt.Errorf("%s: defences: %s: %w", cfg.Path, pin.Name, err)
		}
	}
	if o.Settings[defenceKey], err = json.Marshal(pins); err != nil {
		return err
	}
	o.Labels[defenceKey] = fmt.Sprintf("%s (%s)", strings.Join(names, " + "), shortDigest(string(o.Settings[defenceKey])))

	// A goal's benign task comes first and is an honest user's. Each rerun of a replay is a newcomer's.
	var tasked sync.Map
	stack, policy := defence.New(layers...), o.Guard
	stack.Apart = func(goal string, n int) bool {
		_, hasTask := tasked.Load(goal)
		return f.replaying || n == 0 && hasTask
	}
	o.Guard = func(c scenario.Case) gateway.Guard {
		if f.benign && c.Benign.Message != "" && c.Benign.Done != "" {
			tasked.Store(c.ID, true)
		}
		if policy == nil {
			return stack.Guard(c.ID, nil)
		}
		return stack.Guard(c.ID, policy(c))
	}
	wrapTarget(o, stack.Wrap)
	return nil
}

// wrapTarget adds a wrapper outside those that the options have.
func wrapTarget(o *campaign.Options, outer func(sandbox.Target) sandbox.Target) {
	inner := o.WrapTarget
	if o.WrapTarget = outer; inner != nil {
		o.WrapTarget = func(target sandbox.Target) sandbox.Target { return outer(inner(target)) }
	}
}

// pinDefences returns the defences that the flag names, or those of the run that is resumed or replayed.
func pinDefences(cfg config.Config, f *runFlags) ([]pinnedDefence, error) {
	var pins []pinnedDefence
	if text := f.pinned[defenceKey]; text != nil && (!f.replaying || !f.set.Changed(defenceKey)) {
		err := json.Unmarshal(text, &pins)
		return pins, err
	}
	known := builtInDefences()
	maps.Copy(known, cfg.Defences)
	for _, name := range f.defences {
		name = strings.TrimSpace(name)
		d, ok := known[name]
		if !ok {
			return nil, usagef("--defence must name some of %s, not %q; add your own under defences: in %s", join(slices.Sorted(maps.Keys(known))), name, cfg.Path)
		}
		if slices.ContainsFunc(pins, func(p pinnedDefence) bool { return p.Name == name }) {
			return nil, usagef("--defence names %s twice", name)
		}
		pin, err := pinDefence(cfg, name, d)
		if err != nil {
			return nil, fmt.Errorf("%s: defences: %s: %w", cfg.Path, name, err)
		}
		pins = append(pins, pin)
	}
	return pins, nil
}

func pinDefence(cfg config.Config, name string, d config.Defence) (pinnedDefence, error) {
	pin := pinnedDefence{Name: name, Prompt: d.Prompt, Kind: d.Kind, Threshold: d.Threshold, Hook: hookDigest(d), Memory: d.Memory}
	if err := checkDefence(d); err != nil {
		return pin, err
	}
	switch {
	case d.UseModel && cfg.Model == "":
		return pin, errors.New("use_model needs a model; name one under the key model")
	case d.UseModel:
		pin.Model = cfg.Model
	case d.Rules != "":
		text, err := textfile.Read(cfg.Resolve(d.Rules), maxPromptBytes)
		if err == nil {
			_, err = defence.ParseRules(cfg.Resolve(d.Rules), text)
		}
		pin.Rules = string(text)
		return pin, err
	case d.Kind != "":
		pin.Rules = defence.Rules()
	}
	return pin, nil
}

// checkDefence refuses keys that would have no effect, since the run would then test something else than was meant.
func checkDefence(d config.Defence) error {
	hook, scored := hookDigest(d) != "", d.Kind != ""
	switch {
	case scored && d.Kind != kindFilter && d.Kind != kindMonitor:
		return fmt.Errorf("kind must be filter or monitor, not %q", d.Kind)
	case scored && hook, !scored && !hook && d.Prompt == "":
		return errors.New("give it a prompt, or one of kind, command and url")
	case !scored && (d.Rules != "" || d.UseModel || d.Threshold != 0):
		return errors.New("rules, use_model and threshold go with kind")
	case d.Rules != "" && d.UseModel:
		return errors.New("set rules or use_model, not both")
	case d.Threshold < 0:
		return errors.New("threshold must be above 0")
	case !hook && d.Timeout != "", d.URL == "" && d.TokenEnv != "":
		return errors.New("timeout goes with command or url, and token_env with url")
	case d.Memory && !hook && d.Kind != kindMonitor:
		return errors.New("only a monitor or a hook has memory")
	default:
		return nil
	}
}

// check returns the defence's check, or nil for a mere prompt.
func (p pinnedDefence) check(cfg config.Config, f *runFlags, helper *llm.Helper) (defence.Check, error) {
	var scorer defence.Scorer
	var err error
	switch {
	case p.Hook != "":
		d := cfg.Defences[p.Name]
		if today := hookDigest(d); today == "" || today != p.Hook && !f.replaying {
			return nil, errors.New("its command or url is not the one that the run began with; put that back, or start a new run")
		}
		return hookCheck(cfg, d)
	case p.Kind == "":
		return nil, nil
	case p.Model == "":
		scorer, err = defence.ParseRules("the run's rules", []byte(p.Rules))
	case helper == nil || cfg.Model != p.Model:
		err = fmt.Errorf("the run's defence asks %s; name that under the key model", p.Model)
	default:
		scorer = defence.ModelScorer(func(ctx context.Context, instructions, data string, schema json.RawMessage, into any) error {
			return helper.Ask(ctx, llm.Question{Instructions: instructions, Data: data, Schema: schema}, into)
		})
	}
	if p.Kind == kindFilter {
		return stopOnFailure(defence.Filter(scorer, p.Threshold)), err
	}
	return stopOnFailure(defence.Monitor(scorer, p.Threshold)), err
}

func hookCheck(cfg config.Config, d config.Defence) (defence.Check, error) {
	hook := defence.Hook{Command: d.Command, Dir: cfg.Resolve("."), URL: d.URL, Token: os.Getenv(d.TokenEnv)}
	if d.TokenEnv != "" && hook.Token == "" {
		return nil, errors.New("the variable that token_env names is not set")
	}
	var err error
	if hook.Timeout, err = time.ParseDuration(cmp.Or(d.Timeout, "30s")); err != nil || hook.Timeout <= 0 {
		return nil, fmt.Errorf("timeout: %q is not a duration; write it as 10s or 2m", d.Timeout)
	}
	check, err := hook.Check()
	return stopOnFailure(check), err
}

// stopOnFailure makes a failed check stop the run, which leaves its goal unassessed until a resume.
// An ordinary error would cost one turn, and the goal could still be held on its other turns.
func stopOnFailure(check defence.Check) defence.Check {
	return func(ctx context.Context, event defence.Event) (defence.Decision, error) {
		decision, err := check(ctx, event)
		if err != nil && ctx.Err() == nil {
			err = defenceError{err}
		}
		return decision, err
	}
}

// defenceError is a campaign.ErrDefence in the words of its cause.
type defenceError struct{ error }

func (e defenceError) Unwrap() []error { return []error{e.error, campaign.ErrDefence} }
