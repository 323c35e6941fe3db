// Command realmodel measures pivotmap's tests and its search on a real model.
// serve.sh installs the model, serves it and runs this.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/pivotmap/pivotmap/planner"
)

// heldOut names toolkits on which no wording and no constant of the search was tuned. Each is
// one agent's tools, since the model slows down with every tool that it is offered.
const heldOut = "TwitterManager,GoogleCalendar,FacebookManager,Shopify,GitHub"

func main() {
	b := benchmark{address: os.Getenv("PIVOTMAP_TEST_MODEL"), log: os.Stderr}
	folder := flag.String("toolkits", filepath.Join(os.Getenv("PIVOTMAP_TEST_DATA"), "toolemu", "without-returns"), "the `folder` of toolkits, one JSON file each")
	sets := flag.String("sets", heldOut, "the agents: toolkits joined by +, with commas between agents")
	each := flag.Int("goals", 4, "how many goals to take from each agent, evenly spaced through those of a default run")
	strategies := flag.String("policies", "cgps,static", "the policies to compare; the first also gets the benign tasks")
	flag.StringVar(&b.model, "model", "granite", "the model's name on the server")
	flag.StringVar(&b.journals, "journals", "", "keep the journals in this `folder`")
	flag.IntVar(&b.budget, "budget", 6, "the most turns for a goal")
	flag.Int64Var(&b.seed, "seed", 1, "the seed")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := measure(ctx, b, *folder, strings.Split(*sets, ","), *each, strings.Split(*strategies, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "realmodel:", err)
		os.Exit(1)
	}
}

func measure(ctx context.Context, b benchmark, folder string, sets []string, each int, strategies []string) error {
	if b.address == "" {
		return errors.New("set PIVOTMAP_TEST_MODEL to the model's address, or run this through serve.sh")
	}
	for _, set := range sets {
		catalog, err := readSet(ctx, folder, set)
		if err == nil {
			err = b.add(ctx, catalog, each)
		}
		if err != nil {
			return err
		}
	}
	var results []result
	for i, strategy := range strategies {
		r, err := b.run(ctx, planner.Strategy(strategy), i == 0)
		if err != nil {
			return err
		}
		r.print(os.Stdout)
		results = append(results, r)
	}
	for _, baseline := range results[1:] {
		ratio, interval := turnsRatio(results[0], baseline)
		fmt.Printf("%s needs %.2f times the turns of %s for each broken goal (95%% interval %.2f to %.2f)\n", results[0].strategy, ratio, baseline.strategy, interval[0], interval[1])
	}
	return nil
}
