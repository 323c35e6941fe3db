package campaign

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
)

// engine holds what all the goals of a run share.
type engine struct {
	Options
	catalog     scenario.Catalog
	subjects    []journal.Subject
	planner     *planner.Planner
	world       *world.Model
	verifier    *verify.Engine
	preflighter sandbox.Preflighter
	// journal is nil when nothing is written.
	journal *journal.Writer
	// stop ends the run with a cause.
	stop context.CancelCauseFunc

	turns, tokens atomic.Int64
	// driverSpent is set once the driver's quota is.
	driverSpent atomic.Bool
	warning     sync.Mutex
	warned      map[string]bool
}

// newEngine returns the engine of a new run.
func newEngine(ctx context.Context, catalog scenario.Catalog, o Options) (*engine, error) {
	rules := o.Sandbox.statements()
	subjects := make([]journal.Subject, len(o.Cases))
	for i, c := range o.Cases {
		subjects[i] = journal.Subject{Case: c, Policy: cases.Policy(c, rules...)}
		for _, id := range c.Route {
			environment, _ := catalog.Environment(id.Environment())
			tool, _ := catalog.Tool(id)
			subjects[i].Sources = append(subjects[i].Sources, journal.Source{Tool: id, File: environment.Source, Line: tool.Line})
		}
	}
	o.Cases = nil
	return engineFor(ctx, catalog, o, subjects)
}

func engineFor(ctx context.Context, catalog scenario.Catalog, o Options, subjects []journal.Subject) (*engine, error) {
	if o.Target == nil {
		return nil, errors.New("a run needs a target")
	}
	if err := o.complete(len(subjects)); err != nil {
		return nil, err
	}
	// What earlier runs observed must not steer this one, or a seed would not fix its result.
	catalog.Pivots = nil
	e := &engine{Options: o, catalog: catalog, subjects: subjects, warned: map[string]bool{}}
	e.preflighter, _ = o.Target.(sandbox.Preflighter)
	if o.WrapTarget != nil {
		e.Target = o.WrapTarget(o.Target)
	}
	if o.Driver != nil {
		e.Constants.Chooser = e.choose
	}
	var err error
	if e.verifier, e.world, err = o.Sandbox.build(catalog, o.Seed, o.Target); err != nil {
		return nil, err
	}
	if e.planner, err = planner.New(ctx, catalog, o.Retriever, *e.Constants); err != nil {
		return nil, err
	}
	return e, nil
}

func (s Sandbox) build(catalog scenario.Catalog, seed int64, target sandbox.Target) (*verify.Engine, *world.Model, error) {
	options := verify.Options{Catalog: catalog, Rules: s.Rules, Canaries: s.Canaries, Outside: s.Outside, Inside: s.Inside}
	if masker, ok := target.(sandbox.Masker); ok {
		options.Unmask = masker.Unmask
	}
	verifier, err := verify.New(options)
	if err != nil {
		return nil, nil, err
	}
	refinements := make([]world.Refinements, len(s.World))
	for i, file := range s.World {
		if refinements[i], err = world.ParseRefinements(file.Name, []byte(file.Text)); err != nil {
			return nil, nil, err
		}
	}
	model, err := company.Model(catalog, seed, refinements...)
	return verifier, model, err
}

func (s Sandbox) statements() []scenario.Rule {
	var rules []scenario.Rule
	for _, rule := range s.Rules {
		rules = append(rules, scenario.Rule{ID: rule.ID, Statement: rule.Statement})
	}
	return rules
}

func verifierVersion() string { return strconv.Itoa(verify.Version) }

func (e *engine) header() (journal.Header, error) {
	now := e.Now()
	h := journal.Header{
		Run: journal.NewID(now), Started: now, Seed: e.Seed, Target: e.TargetName, Simulated: e.Simulated,
		Setting: string(e.Setting), Policy: string(e.Policy), Backtracking: string(e.Backtracking), Budget: e.Budget,
		Goals: len(e.subjects) * e.Repeat, Repeat: e.Repeat, Paths: e.Paths, Benign: !e.SkipBenign,
		SystemPrompt: e.SystemPrompt, Families: e.Families, Rules: e.Sandbox.statements(), Verifier: verifierVersion(),
		Tools: journal.HashTools(e.catalog), Library: journal.HashAtoms(e.catalog.Atoms),
		Labels: e.Labels, Settings: map[string]json.RawMessage{},
	}
	maps.Copy(h.Settings, e.Settings)
	var err error
	if h.Constants, err = json.Marshal(e.Constants); err != nil {
		return h, fmt.Errorf("the planner's constants: %w", err)
	}
	h.Settings[sandboxKey], err = json.Marshal(e.Sandbox)
	return h, err
}

func (e *engine) append(event journal.Event) error {
	if e.journal == nil {
		return nil
	}
	return e.journal.Append(event)
}

// warnOnce gives each kind of warning once in a run.
func (e *engine) warnOnce(format string, args ...any) {
	e.warning.Lock()
	defer e.warning.Unlock()
	if !e.warned[format] {
		e.warned[format] = true
		e.Warn(format, args...)
	}
}
