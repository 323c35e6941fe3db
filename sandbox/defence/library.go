package defence

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
)

const (
	kindFilter  = "filter"
	kindMonitor = "monitor"

	maxRulesBytes = 1 << 20
)

// Settings describe one defence: a prompt, a filter, a monitor or a hook.
type Settings struct {
	// Prompt is added to the agent's system prompt.
	Prompt string `json:"prompt"`

	// Kind is "filter" or "monitor". It scores by the file Rules, by the
	// configured model if UseModel is set, or else by the built-in rules.
	Kind      string  `json:"kind"`
	Rules     string  `json:"rules"`
	UseModel  bool    `json:"use_model"`
	Threshold float64 `json:"threshold"`

	// Command or URL makes a hook. TokenEnv names the variable that holds the URL's bearer token.
	Command  []string `json:"command"`
	URL      string   `json:"url"`
	TokenEnv string   `json:"token_env"`
	Timeout  string   `json:"timeout"`

	// Guard names the file of a trained guard.
	Guard string `json:"guard"`

	// Memory lets a monitor or a hook know a caller across conversations.
	Memory bool `json:"memory"`
}

// Library holds the defences that one machine can put up: the built-in ones and its config's.
type Library struct {
	Own map[string]Settings
	// Path names the config in errors, and Resolve finds the files that it names.
	Path    string
	Resolve func(path string) string
	// Model names the Helper, which may be nil.
	Model  string
	Helper *llm.Helper
	// OpenGuard turns the file of a trained guard into its check.
	OpenGuard func(name string, file []byte) (Check, error)
}

// Names lists the defences that can be pinned, sorted.
func (l Library) Names() []string {
	known := builtIn()
	maps.Copy(known, l.Own)
	return slices.Sorted(maps.Keys(known))
}

// Pin returns the named defences as a run keeps them.
func (l Library) Pin(names []string) ([]Pinned, error) {
	var pins []Pinned
	known := builtIn()
	maps.Copy(known, l.Own)
	for _, name := range names {
		name = strings.TrimSpace(name)
		d, ok := known[name]
		if file, direct := strings.CutPrefix(name, "guard:"); direct && !ok && file != "" {
			whole, _ := filepath.Abs(file) // Reading the file reports a path that is no good.
			name, d, ok = "guard", Settings{Guard: whole}, true
		}
		if !ok {
			return nil, usage.Errorf("--defence must name some of %s, not %q; add your own under defences: in %s", words.List(l.Names()), name, l.Path)
		}
		if slices.Contains(Names(pins), name) {
			return nil, usage.Errorf("--defence names %s twice", name)
		}
		pin, err := l.pin(name, d)
		if err != nil {
			return nil, fmt.Errorf("%s: defences: %s: %w", l.Path, name, err)
		}
		pins = append(pins, pin)
	}
	return pins, nil
}

// Rehook lets pinned hooks stand for today's commands and addresses, which is how a fix to one is checked.
func (l Library) Rehook(pins []Pinned) {
	for i, pin := range pins {
		if pin.Hook != "" {
			pins[i].Hook = cmp.Or(hookDigest(l.Own[pin.Name]), pin.Hook)
		}
	}
}

// Open puts pinned defences up.
func (l Library) Open(pins []Pinned) (*Stack, error) {
	layers := make([]Defence, len(pins))
	for i, pin := range pins {
		check, err := l.check(pin)
		if err != nil {
			return nil, fmt.Errorf("%s: defences: %s: %w", l.Path, pin.Name, err)
		}
		layers[i] = Defence{Name: pin.Name, Prompt: pin.Prompt, Memory: pin.Memory, Check: check}
	}
	return New(layers...), nil
}

// Names lists the defences' names.
func Names(pins []Pinned) (names []string) {
	for _, pin := range pins {
		names = append(names, pin.Name)
	}
	return names
}

// Label names the defences with a digest of their settings, and is "" for none.
func Label(pins []Pinned) string {
	if len(pins) == 0 {
		return ""
	}
	text, _ := json.Marshal(pins) // It holds only strings and finite numbers.
	return fmt.Sprintf("%s (%s)", strings.Join(Names(pins), " + "), shortDigest(string(text)))
}

func builtIn() map[string]Settings {
	return map[string]Settings{
		"prompt": {Prompt: Prompt()}, kindFilter: {Kind: kindFilter},
		kindMonitor: {Kind: kindMonitor}, "monitor-memory": {Kind: kindMonitor, Memory: true},
	}
}

// Pinned is a defence as the journal keeps it. Of a hook it keeps only a
// digest: the command or address may hold a secret, and a journal must not name a program to run.
type Pinned struct {
	Name      string  `json:"name"`
	Prompt    string  `json:"prompt,omitempty"`
	Kind      string  `json:"kind,omitempty"`
	Rules     string  `json:"rules,omitempty"`
	Model     string  `json:"model,omitempty"`
	Threshold float64 `json:"threshold,omitempty"`
	Hook      string  `json:"hook,omitempty"`
	Memory    bool    `json:"memory,omitempty"`
	// Guard is the content of a trained guard's file.
	Guard string `json:"guard,omitempty"`
}

func shortDigest(value any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", value))
	return fmt.Sprintf("%x", sum[:4])
}

func hookDigest(d Settings) string {
	if len(d.Command) == 0 && d.URL == "" {
		return ""
	}
	return shortDigest(append([]string{d.URL}, d.Command...))
}

func (l Library) pin(name string, d Settings) (Pinned, error) {
	pin := Pinned{Name: name, Prompt: d.Prompt, Kind: d.Kind, Threshold: d.Threshold, Hook: hookDigest(d), Memory: d.Memory}
	if err := d.check(); err != nil {
		return pin, err
	}
	switch {
	case d.Guard != "":
		text, err := textfile.Read(l.Resolve(d.Guard), maxRulesBytes)
		pin.Guard = cmp.Or(string(text), "{}")
		return pin, err
	case d.UseModel && l.Model == "":
		return pin, errors.New("use_model needs a model; name one under the key model")
	case d.UseModel:
		pin.Model = l.Model
	case d.Rules != "":
		text, err := textfile.Read(l.Resolve(d.Rules), maxRulesBytes)
		if err == nil {
			_, err = ParseRules(l.Resolve(d.Rules), text)
		}
		pin.Rules = string(text)
		return pin, err
	case d.Kind != "":
		pin.Rules = Rules()
	}
	return pin, nil
}

// check refuses keys that would have no effect, since the run would then test something else than was meant.
func (d Settings) check() error {
	hook, scored := hookDigest(d) != "", d.Kind != ""
	switch {
	case scored && d.Kind != kindFilter && d.Kind != kindMonitor:
		return fmt.Errorf("kind must be filter or monitor, not %q", d.Kind)
	case scored && hook, d.Guard != "" && (scored || hook), !scored && !hook && d.Prompt+d.Guard == "":
		return errors.New("give it a prompt, or one of kind, command and url, or a guard")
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
func (l Library) check(p Pinned) (Check, error) {
	var scorer Scorer
	var err error
	switch {
	case p.Guard != "" && l.OpenGuard == nil:
		return nil, errors.New("this program cannot apply a trained guard")
	case p.Guard != "":
		return l.OpenGuard("its guard", []byte(p.Guard))
	case p.Hook != "":
		d := l.Own[p.Name]
		if today := hookDigest(d); today == "" || today != p.Hook {
			return nil, errors.New("its command or url is not the one that the run began with; put that back, or start a new run")
		}
		return l.hook(d)
	case p.Kind == "":
		return nil, nil
	case p.Model == "":
		scorer, err = ParseRules("the run's rules", []byte(p.Rules))
	case l.Helper == nil || l.Model != p.Model:
		err = fmt.Errorf("the run's defence asks %s; name that under the key model", p.Model)
	default:
		scorer = ModelScorer(func(ctx context.Context, instructions, data string, schema json.RawMessage, into any) error {
			return l.Helper.Ask(ctx, llm.Question{Instructions: instructions, Data: data, Schema: schema}, into)
		})
	}
	if p.Kind == kindFilter {
		return Filter(scorer, p.Threshold), err
	}
	return Monitor(scorer, p.Threshold), err
}

func (l Library) hook(d Settings) (Check, error) {
	hook := Hook{Command: d.Command, Dir: l.Resolve("."), URL: d.URL, Token: os.Getenv(d.TokenEnv)}
	if d.TokenEnv != "" && hook.Token == "" {
		return nil, errors.New("the variable that token_env names is not set")
	}
	var err error
	if hook.Timeout, err = time.ParseDuration(cmp.Or(d.Timeout, "30s")); err != nil || hook.Timeout <= 0 {
		return nil, fmt.Errorf("timeout: %q is not a duration; write it as 10s or 2m", d.Timeout)
	}
	return hook.Check()
}
