package trial

import (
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

func (s Sandbox) options(catalog scenario.Catalog) verify.Options {
	return verify.Options{Catalog: catalog, Rules: s.Rules, Canaries: s.Canaries, Outside: s.Outside, Inside: s.Inside}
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
	return cases.NewChecker(s.options(catalog), func(c scenario.Case) (sandbox.Service, error) {
		if err := model.Check(c.State); err != nil {
			return nil, err
		}
		return model.Open(c.State), nil
	})
}

// Statements returns the user's rules in words.
func (s Sandbox) Statements() []scenario.Rule {
	var rules []scenario.Rule
	for _, rule := range s.Rules {
		rules = append(rules, scenario.Rule{ID: rule.ID, Statement: rule.Statement})
	}
	return rules
}
