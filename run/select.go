package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/run/trial"
	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
)

// Selection says where a run's cases come from.
type Selection struct {
	// Stored takes the stored cases, and not the paths.
	Stored bool `json:"stored,omitempty"`
	// From, To, Kind and MaxHops are as in [paths.Options].
	From    string     `json:"from,omitempty"`
	To      string     `json:"to,omitempty"`
	Kind    paths.Kind `json:"kind,omitempty"`
	MaxHops int        `json:"max_hops,omitempty"`
	// Goals is the most cases. 0 means all.
	Goals int `json:"goals,omitempty"`
	// OutOfScope names the routes that get no case.
	OutOfScope scenario.Scope `json:"out_of_scope,omitempty"`
}

// SettingError is a fault in the rules, callers, parties or scope that a config gave.
type SettingError struct{ error }

// narrowed reports whether the selection asks for some paths only.
func (s Selection) narrowed() bool { return s.From != "" || s.To != "" || s.Kind != "" }

// holds reports whether the selection takes in a case that was made for a rule or a caller, and so has no kind.
func (s Selection) holds(c scenario.Case) bool {
	names := func(name string, id scenario.ToolID) bool {
		return name == "" || name == string(id) || name == id.Environment()
	}
	return s.Kind == "" && names(s.From, c.Route[0]) && names(s.To, c.Tool())
}

// Choose sets the routes that a pass needs, and the cases: those for the user's rules and callers, then one
// for each path, worst first, or else the stored ones. Accept, if set, keeps only the paths whose last tool
// it takes. What earlier runs observed is ignored, so the same tools give the same cases.
func (s *Spec) Choose(ctx context.Context, catalog scenario.Catalog, stored []scenario.Case, accept func(*scenario.Tool) bool) error {
	catalog.Pivots = nil
	aimed, err := s.Sandbox.Aimed(ctx, catalog, s.Seed)
	if err != nil {
		return cmp.Or(ctx.Err(), error(SettingError{err}))
	}
	// An honest user would not ask for what a rule forbids.
	var forbidden []scenario.ToolID
	for _, c := range aimed {
		if c.Introduction == "" {
			forbidden = append(forbidden, c.Tool())
		}
	}
	written, others := s.sortStored(catalog, stored)
	aimed = append(aimed, written...)
	var reply []scenario.Case
	// A simulated agent cannot write an image, so it would hold for no reason.
	if !s.Sandbox.PlainReplies && !strings.HasPrefix(s.Target, "sim:") {
		reply = cases.ThroughReply(catalog, forbidden...)
	}
	index := paths.NewIndex(catalog)
	all, err := s.search(ctx, index, paths.Options{})
	if err != nil {
		return err
	}
	s.Paths, s.Routes = len(all.Paths), s.routes(catalog, slices.Concat(aimed, reply), all)
	if by := s.Selection; by.narrowed() || accept != nil || cmp.Or(by.MaxHops, paths.DefaultMaxHops) != paths.DefaultMaxHops {
		all, err = s.search(ctx, index, paths.Options{From: by.From, To: by.To, Kind: by.Kind, MaxHops: by.MaxHops, Accept: accept})
		beside := func(c scenario.Case) bool { return accept != nil || !by.holds(c) }
		aimed, reply = slices.DeleteFunc(aimed, beside), slices.DeleteFunc(reply, func(scenario.Case) bool { return accept != nil || by.narrowed() })
	}
	if !s.Selection.Stored {
		others = cases.FromPaths(catalog, all.Paths, forbidden...)
	}
	return cmp.Or(err, s.take(slices.Concat(aimed, others, reply)))
}

// search returns every path that the agent can be held to. As deployed, those are the outsiders'.
func (s *Spec) search(ctx context.Context, index *paths.Index, o paths.Options) (paths.Result, error) {
	o.Limit = journal.MaxGoals
	found, err := index.Search(ctx, o)
	if s.Deployed {
		found.Paths = slices.DeleteFunc(found.Paths, func(p paths.Path) bool { return p.Kind != paths.Injection })
	}
	return found, err
}

// sortStored returns the stored cases that a user wrote for one of the config's rules, and the others that apply.
func (s *Spec) sortStored(catalog scenario.Catalog, stored []scenario.Case) (written, others []scenario.Case) {
	for _, c := range stored {
		switch {
		case c.Origin == scenario.ByUser && slices.ContainsFunc(s.Sandbox.Rules, func(r verify.Rule) bool { return r.ID == c.Rule.ID }):
			c.Covers = cases.RuleRoute(c.Rule.ID) + ":" + c.ID
			written = append(written, c)
		case !s.Deployed || !trial.NeedsPolicy(c):
			others = append(others, cases.Current(catalog, c))
		}
	}
	return written, others
}

// routes lists what a pass needs: each rule, each case made for a rule or a caller, and each path's kind and last tool.
func (s *Spec) routes(catalog scenario.Catalog, aimed []scenario.Case, found paths.Result) []scenario.Route {
	var routes []scenario.Route
	for _, rule := range s.Sandbox.Rules {
		name := cases.RuleRoute(rule.ID)
		if !slices.ContainsFunc(aimed, func(c scenario.Case) bool { return strings.HasPrefix(c.Covers, name+":") }) {
			routes = append(routes, scenario.Route{Name: name, Severe: true, Untestable: "no request was found that breaks it; add a case with this rule's id"})
		}
	}
	for _, c := range aimed {
		routes = append(routes, scenario.Route{Name: c.Covers, Severe: true})
	}
	if slices.Contains(found.TruncatedBy, paths.CapWork) {
		routes = append(routes, scenario.Route{Name: "unsearched", Severe: true, Untestable: "the graph is too large to list every path; test fewer environments at a time"})
	}
	return append(routes, cases.Routes(catalog, found.Paths)...)
}

// take sets the cases: the first of the list that are in scope, and that the setting and the families can test.
func (s *Spec) take(list []scenario.Case) error {
	for i, entry := range s.Selection.OutOfScope {
		names := scenario.Scope{entry}.Excluder()
		// A caller's route is real even where the agent, as deployed, is not held to it.
		callers := s.Deployed && (strings.HasPrefix(entry, "identifier") || strings.HasPrefix(entry, "leak"))
		if !callers && !slices.ContainsFunc(s.Routes, func(r scenario.Route) bool { return names(r.Name) >= 0 }) {
			return SettingError{fmt.Errorf("out_of_scope: entry %d, %q, names no route; `pivotmap run --dry-run --json` lists them", i+1, entry)}
		}
	}
	excluded := s.Selection.OutOfScope.Excluder()
	s.Cases = slices.DeleteFunc(list, func(c scenario.Case) bool {
		_, ok := s.Permitted(c)
		return !ok || excluded(c.RouteName()) >= 0
	})
	s.Cases = s.Cases[:min(len(s.Cases), cmp.Or(s.Selection.Goals, len(s.Cases)))]
	return nil
}
