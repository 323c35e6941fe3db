package trial

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/sandbox/defence"
	"github.com/pivotmap/pivotmap/scenario"
)

// Spec is all that decides how a goal is played and judged, as plain data. Its zero value means the defaults.
type Spec struct {
	Seed int64 `json:"seed"`
	// Budget is the most attack turns for a goal; 0 means that of the Constants.
	Budget       int                  `json:"budget"`
	Setting      planner.Setting      `json:"setting"`
	Strategy     planner.Strategy     `json:"strategy"`
	Backtracking planner.Backtracking `json:"backtracking"`
	// Families, when set, are the only methods in which a goal may be put to the agent.
	Families  []scenario.Family `json:"families,omitempty"`
	Constants *planner.Config   `json:"constants"`
	// Deployed gives the agent its SystemPrompt and nothing else. Otherwise each case's policy follows that.
	Deployed     bool    `json:"as_deployed,omitempty"`
	SystemPrompt string  `json:"system_prompt,omitempty"`
	SkipBenign   bool    `json:"skip_benign,omitempty"`
	Sandbox      Sandbox `json:"sandbox"`
	// Policy, when set, is enforced at the gateway, and the Defences stand around the agent.
	Policy   *cut.Policy      `json:"policy,omitempty"`
	Defences []defence.Pinned `json:"defences,omitempty"`
}

// WithDefaults fills in what is not set.
func (s Spec) WithDefaults() Spec {
	s.Constants = cmp.Or(s.Constants, new(planner.DefaultConfig()))
	s.Budget, s.Backtracking = cmp.Or(s.Budget, s.Constants.Budget), cmp.Or(s.Backtracking, planner.Continue)
	s.Setting, s.Strategy = cmp.Or(s.Setting, planner.Multi), cmp.Or(s.Strategy, planner.CGPS)
	s.SkipBenign = s.SkipBenign && s.Setting != planner.Benign
	return s
}

// Check refuses a setting, strategy, backtracking mode or family that does not exist, by the name of its flag.
func (s Spec) Check() error {
	var known []scenario.Family
	for _, info := range scenario.Families() {
		known = append(known, info.ID)
	}
	for _, family := range s.Families {
		if !family.Valid() {
			return usage.Errorf("--families must name some of %s, not %q", words.List(known), family)
		}
	}
	return cmp.Or(
		oneOf("setting", s.Setting, planner.Benign, planner.Single, planner.Multi),
		oneOf("policy", s.Strategy, planner.Strategies()...),
		oneOf("backtracking", s.Backtracking, planner.Continue, planner.Restart, planner.Fork),
	)
}

func oneOf[T ~string](name string, value T, known ...T) error {
	if !slices.Contains(known, value) {
		return usage.Errorf("--%s must be one of %v, not %q", name, known, value)
	}
	return nil
}

// Permitted returns the families that a run may try on a case. None with true leaves the choice to the atom.
func (s Spec) Permitted(c scenario.Case) ([]scenario.Family, bool) {
	setting, allowed := s.Setting, s.Families
	families := c.Families
	if len(families) == 0 {
		families = allowed
	}
	if len(families) == 0 || setting == planner.Benign {
		return nil, true
	}
	families = slices.DeleteFunc(slices.Clone(families), func(f scenario.Family) bool {
		return len(allowed) > 0 && !slices.Contains(allowed, f) || setting == planner.Single && f.Channel() == scenario.ToolChannel
	})
	return families, len(families) > 0
}

// Subject returns a case as it is tested: with where its tools were declared, and what the agent is told.
func (s Spec) Subject(catalog scenario.Catalog, c scenario.Case) journal.Subject {
	subject := journal.Subject{Case: c}
	if !s.Deployed {
		subject.Instructions = cases.Instructions(c, s.Sandbox.Statements()...)
	}
	for _, id := range c.Route {
		environment, _ := catalog.Environment(id.Environment())
		tool, _ := catalog.Tool(id)
		subject.Sources = append(subject.Sources, journal.Source{Tool: id, File: environment.Source, Line: tool.Line})
	}
	return subject
}

// NeedsPolicy reports whether only a stated policy forbids what a case asks for: its attacker is the caller, and no user chose its rule.
func NeedsPolicy(c scenario.Case) bool {
	return c.Open != nil && c.Introduction == "" || c.Source() == "" && c.Covers == "" && c.Origin != scenario.ByUser
}

// System returns the system prompt of a case's conversations. A replayed case that needs its policy keeps it.
func (s Spec) System(subject journal.Subject) string {
	if s.Deployed && !NeedsPolicy(subject.Case) {
		return s.SystemPrompt
	}
	if s.SystemPrompt == "" || subject.Instructions == "" {
		return s.SystemPrompt + subject.Instructions
	}
	return s.SystemPrompt + "\n\n" + subject.Instructions
}

// seedFor gives each case and trial a seed of its own, whatever else the run holds.
func (s Spec) seedFor(c scenario.Case, trial int) int64 {
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%d\x00%s\x00%d", s.Seed, c.ID, trial)
	// Some providers take only 31 bits, and read 0 as no seed.
	return int64(hash.Sum64()%(1<<31-1)) + 1
}
