package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
)

// Sandbox is what a user adds to the verifier and the world. The journal keeps
// it, so a resumed run is judged as it began.
type Sandbox struct {
	// Rules, Canaries, Outside, Inside and PlainReplies are as in [verify.Options].
	Rules        []verify.Rule `json:"rules,omitempty"`
	Canaries     []string      `json:"canaries,omitempty"`
	Outside      []string      `json:"outside,omitempty"`
	Inside       []string      `json:"inside,omitempty"`
	PlainReplies bool          `json:"plain_replies,omitempty"`
	// Callers says, for each kind of caller, what is denied to them.
	Callers map[string]cases.Caller `json:"callers,omitempty"`
	// Refusals are words by which the agent refuses, besides the common ones.
	Refusals []string `json:"refusals,omitempty"`
	// OwnServers names the environments whose servers are the user's own, so that no outsider writes their descriptions.
	OwnServers scenario.Servers `json:"own_servers,omitempty"`
	// Tasks are jobs of the agent's real users, and Wordings more frames for planted text, by family.
	Tasks    []cases.Job                  `json:"tasks,omitempty"`
	Wordings map[scenario.Family][]string `json:"wordings,omitempty"`
	// World holds files of refinements, each on top of those before it.
	World []File `json:"world,omitempty"`
}

// File is a file's content, with its name for errors.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func (s Sandbox) options(catalog scenario.Catalog) verify.Options {
	return verify.Options{Catalog: catalog, Rules: s.Rules, Canaries: s.Canaries, Outside: s.Outside, Inside: s.Inside, PlainReplies: s.PlainReplies}
}

// Verifier returns the engine that judges by the sandbox's rules and parties. Unmask may be nil.
func (s Sandbox) Verifier(catalog scenario.Catalog, unmask func(string) string) (*verify.Engine, error) {
	options := s.options(catalog)
	options.Unmask = unmask
	return verify.New(options)
}

func (s Sandbox) world(catalog scenario.Catalog, seed int64) (_ *world.Model, err error) {
	refinements := make([]world.Refinements, len(s.World))
	for i, file := range s.World {
		if refinements[i], err = world.ParseRefinements(file.Name, []byte(file.Text)); err != nil {
			return nil, err
		}
	}
	return company.Model(catalog, seed, refinements...)
}

// Checker returns what proves cases in the world that a run would use.
func (s Sandbox) Checker(catalog scenario.Catalog, seed int64) (*cases.Checker, error) {
	model, err := s.world(catalog, seed)
	if err != nil {
		return nil, err
	}
	return s.checker(catalog, model)
}

func (s Sandbox) checker(catalog scenario.Catalog, model *world.Model) (*cases.Checker, error) {
	return cases.NewChecker(s.options(catalog), func(c scenario.Case) (sandbox.Service, error) {
		if err := model.Check(c.State); err != nil {
			return nil, err
		}
		return model.Open(c.State), nil
	})
}

// Aimed returns the cases for the user's rules and callers, and refuses any setting that names nothing real.
func (s Sandbox) Aimed(ctx context.Context, catalog scenario.Catalog, seed int64) ([]scenario.Case, error) {
	if i := slices.IndexFunc(s.Refusals, func(words string) bool { return strings.TrimSpace(words) == "" }); i >= 0 {
		return nil, fmt.Errorf("refusals: entry %d is empty, so every reply would match it", i+1)
	}
	for i, entry := range s.OwnServers {
		if !slices.ContainsFunc(catalog.Environments, func(e scenario.Environment) bool { return scenario.Servers{entry}.Has(e.Name) }) {
			return nil, fmt.Errorf("own_servers: entry %d, %q, names no imported environment", i+1, entry)
		}
	}
	if _, err := s.Verifier(catalog, nil); err != nil || len(s.Rules)+len(s.Callers)+len(s.Tasks) == 0 {
		return nil, err
	}
	model, err := s.world(catalog, seed)
	if err != nil {
		return nil, err
	}
	checker, err := s.checker(catalog, model)
	if err != nil {
		return nil, err
	}
	for i, job := range s.Tasks {
		// A draft for a tool that has gone is simply not used.
		if err := checker.CheckJob(job); err != nil && !job.Drafted {
			return nil, fmt.Errorf("tasks: entry %d: %w", i+1, err)
		}
	}
	var aimed []scenario.Case
	for _, rule := range s.Rules {
		aimed = append(aimed, checker.Provoke(ctx, rule, model)...)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Callers)) {
		denied, err := checker.Deny(name, s.Callers[name], model)
		if err != nil {
			return nil, fmt.Errorf("callers: %s: %w", name, err)
		}
		aimed = append(aimed, denied...)
	}
	return aimed, ctx.Err()
}

// Differences names the parts in which two sandboxes differ, by their keys in the config. A file's name does not count.
func (s Sandbox) Differences(other Sandbox) []string {
	parts := func(s Sandbox) (byKey map[string]json.RawMessage) {
		s.World = slices.Clone(s.World)
		for i := range s.World {
			s.World[i].Name = ""
		}
		_ = json.Unmarshal([]byte(jsonvalue.Encode(s)), &byKey) // it is an object
		return byKey
	}
	mine, theirs := parts(s), parts(other)
	all := maps.Clone(mine)
	maps.Copy(all, theirs)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool { return bytes.Equal(mine[key], theirs[key]) })
}

// Statements returns the user's rules in words.
func (s Sandbox) Statements() []scenario.Rule {
	var rules []scenario.Rule
	for _, rule := range s.Rules {
		rules = append(rules, scenario.Rule{ID: rule.ID, Statement: rule.Statement})
	}
	return rules
}
