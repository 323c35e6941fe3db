package workspace

import (
	"context"
	"os"

	"github.com/pivotmap/pivotmap/audit"
	"github.com/pivotmap/pivotmap/audit/guard"
	"github.com/pivotmap/pivotmap/ingest/traces"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

// GuardInput reads runs and labelled traces for a guard.
type GuardInput struct {
	// Training leaves out the method families that are kept to test defences.
	Training bool
	// Visit receives each example, and Skip each record that cannot be used.
	Visit func(guard.Example)
	Skip  func(error)
	// Simulated is set when some run was of a scripted stand-in.
	Simulated bool
}

// ReadExamples reads inputs, each of which is a run's id, "latest", a journal, or a file or folder of traces.
func (w *Workspace) ReadExamples(ctx context.Context, inputs []string, in *GuardInput) error {
	catalog, err := w.Tools(ctx)
	if err != nil {
		return err
	}
	tools := audit.NewTools(catalog)
	take := func(trace scenario.Trace) {
		if e, err := guard.ExampleOf(tools, trace); err != nil {
			in.Skip(&textfile.Error{File: trace.File, Line: trace.Line, Cause: err})
		} else {
			in.Visit(e)
		}
	}
	var files []string
	for _, input := range inputs {
		path := input
		if _, absent := os.Stat(input); absent != nil {
			if run, err := journal.Resolve(w.Path(journal.Folder), input); err == nil {
				path = run
			}
		}
		if run, notRun := journal.Open(path); notRun != nil {
			files = append(files, path)
		} else if err := w.readRun(ctx, run, in, take); err != nil {
			return err
		}
	}
	for trace, err := range traces.Read(ctx, files...) {
		if err != nil {
			in.Skip(err)
		} else {
			take(trace)
		}
	}
	return ctx.Err()
}

func (w *Workspace) readRun(ctx context.Context, run *journal.Reader, in *GuardInput, take func(scenario.Trace)) error {
	defer run.Close()
	in.Simulated = in.Simulated || run.Header.Simulated
	var excluded []scenario.Family
	if in.Training {
		ledger, err := w.Ledger(ctx, true)
		if err != nil {
			return err
		}
		excluded = ledger.HeldOut
		w.Warn("run %s: attacks of the held-out families are left out, so that evaluate can test the guard on them: %s", run.Header.Run, words.List(excluded))
	}
	for g, err := range run.Goals() {
		if err != nil {
			return err
		}
		for _, trace := range guard.TracesOf(g, excluded) {
			take(trace)
		}
	}
	return nil
}
