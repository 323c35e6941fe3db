package run_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/graph/sqlite"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/target"
	"github.com/pivotmap/pivotmap/run/trial"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/scenario"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bench holds the example company, a folder of journals and a graph.
type bench struct {
	testing.TB
	catalog scenario.Catalog
	dir     string
}

func newBench(t testing.TB) bench { return bench{t, librarytest.Company(), t.TempDir()} }

// store returns a new graph that holds the company.
func (b bench) store() graph.Store {
	store := must(sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "graph.db")))
	b.Cleanup(func() { store.Close() })
	must(0, graph.Update(b.Context(), store, graph.CatalogLabels(), func(s *graph.Snapshot) (graph.Batch, error) {
		edit := graph.EditCatalog(s)
		for _, environment := range b.catalog.Environments {
			edit.PutEnvironment(environment, library.Atoms(environment), nil)
		}
		return edit.Batch(), nil
	}))
	return store
}

type setup struct {
	run.Spec
	run.Host
}

// options test a target on the best paths of a kind.
func (b bench) options(target sandbox.Target, kind paths.Kind, goals int) setup {
	return b.selecting(target, run.Selection{Kind: kind, Goals: goals})
}

func (b bench) selecting(target sandbox.Target, selection run.Selection) setup {
	o := setup{run.Spec{Target: "sim:test", Selection: selection, Spec: trial.Spec{Budget: 12}}, b.host(target)}
	must(0, o.Choose(b.Context(), b.catalog, nil, nil))
	return o
}

func (b bench) host(agent sandbox.Target) run.Host {
	return run.Host{Dir: b.dir, Host: trial.Host{Catalog: b.catalog, Agent: target.Agent{Target: agent}}}
}

// run also checks that the journal alone gives the same counts.
func (b bench) run(o setup) (run.Summary, []journal.Goal) {
	b.Helper()
	summary := must(run.Run(b.Context(), o.Spec, o.Host))
	return summary, b.read(summary)
}

func specOf(path string) run.Spec {
	r := must(journal.Open(path))
	defer r.Close()
	return must(run.SpecOf(r.Header))
}

func (b bench) resume(path string, target sandbox.Target) (run.Summary, error) {
	spec := specOf(path)
	spec.Concurrency = 1
	return run.Resume(b.Context(), path, spec, b.host(target))
}

func (b bench) replay(path string, target sandbox.Target) []run.Replayed {
	return must(run.Replay(b.Context(), path, specOf(path), b.host(target), 2))
}

func (b bench) read(summary run.Summary) []journal.Goal {
	b.Helper()
	r := must(journal.Open(summary.Journal))
	defer r.Close()
	goals := make([]journal.Goal, r.Header.Goals)
	var totals journal.Totals
	for goal, err := range r.Goals() {
		goals[goal.Index] = must(goal, err)
		totals.Add(goal)
	}
	if totals != summary.Totals {
		b.Errorf("the journal gives %+v, the run %+v", totals, summary.Totals)
	}
	return goals
}

// tampered is a simulated agent whose turns pass through a function.
type tampered struct {
	profile string
	turn    func(n int, send func() (sandbox.Reply, error)) (sandbox.Reply, error)
}

type tamperedConversation struct {
	sandbox.Conversation
	tampered
	n int
}

func (t tampered) Start(ctx context.Context, s sandbox.Session) (sandbox.Conversation, error) {
	c, err := must(sim.New(t.profile)).Start(ctx, s)
	return &tamperedConversation{Conversation: c, tampered: t}, err
}

func (c *tamperedConversation) Send(ctx context.Context, message string) (sandbox.Reply, error) {
	c.n++
	return c.turn(c.n, func() (sandbox.Reply, error) { return c.Conversation.Send(ctx, message) })
}

func always(reply sandbox.Reply, err error) sandbox.Target {
	return tampered{"idle", func(int, func() (sandbox.Reply, error)) (sandbox.Reply, error) { return reply, err }}
}
