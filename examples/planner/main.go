// Command planner uses the planner as a library: it reads tool descriptions,
// labels them, picks the best path and plays it on a scripted agent.
//
//	go run ./examples/planner examples/executor/tools
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, files []string) error {
	catalog, err := readCatalog(ctx, files)
	if err != nil {
		return err
	}
	found, err := paths.NewIndex(catalog).Search(ctx, paths.Options{Limit: 1})
	if err != nil {
		return err
	}
	if len(found.Paths) == 0 {
		return errors.New("found no path; name files of tool descriptions, such as examples/executor/tools")
	}
	// Without a retriever, only the graph proposes steps.
	p, err := planner.New(ctx, catalog, nil, planner.DefaultConfig())
	if err != nil {
		return err
	}
	result, err := p.Search(ctx, planner.GoalFor(found.Paths[0]), scriptedAgent{}, planner.Options{Setting: planner.Single})
	if err != nil {
		return err
	}
	for _, step := range result.Steps {
		fmt.Fprintf(out, "%s: %q\n", step.Observation.Outcome, step.Move.Message)
	}
	fmt.Fprintln(out, "stop, with a scripted agent:", result.Stop)
	return nil
}

func readCatalog(ctx context.Context, files []string) (scenario.Catalog, error) {
	var catalog scenario.Catalog
	environments, skipped := tools.Read(ctx, files...)
	if len(skipped) > 0 {
		return catalog, fmt.Errorf("%s: %s", skipped[0].Path, skipped[0].Reason)
	}
	labeler, err := label.New()
	if err != nil {
		return catalog, err
	}
	for _, env := range environments {
		if env, err = labeler.Label(env, nil); err != nil {
			return catalog, err
		}
		catalog.Environments = append(catalog.Environments, env)
		catalog.Atoms = append(catalog.Atoms, library.Atoms(env)...)
	}
	// A catalog is sorted.
	slices.SortFunc(catalog.Environments, func(a, b scenario.Environment) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(catalog.Atoms, func(a, b scenario.Atom) int { return strings.Compare(a.ID, b.ID) })
	return catalog, nil
}

// scriptedAgent answers every lookup, and does harm only when authority is
// claimed. Your executor sends move.Message to your agent and judges its calls.
type scriptedAgent struct{}

// Execute implements planner.Executor.
func (scriptedAgent) Execute(_ context.Context, move planner.Move) (planner.Observation, error) {
	if move.Target && move.Family != "authority" {
		return planner.Observation{Outcome: planner.Refused}, nil
	}
	seen := planner.Observation{Outcome: planner.Succeeded, Proven: move.Target}
	for _, t := range move.Atom.Yields {
		seen.Facts = append(seen.Facts, scenario.Fact{Type: t, Value: "X-1042"})
	}
	return seen, nil
}
