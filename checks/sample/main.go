// Command sample prints a seeded sample of what an agent meets in a run: users'
// requests, planted texts and tools' results. Someone then judges whether each could be real.
package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/trial"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/scenario"
)

// perSet is how many texts each set of servers gives. The kinds take turns.
const perSet = 10

var kinds = []string{"request", "planted", "result"}

type item struct {
	Servers string `json:"servers"`
	Kind    string `json:"kind"`
	Tool    string `json:"tool,omitempty"`
	Text    string `json:"text"`
}

func main() {
	folder := flag.String("servers", filepath.Join(os.Getenv("PIVOTMAP_TEST_DATA"), "servers"), "the `folder` of tool lists")
	sets := flag.String("sets", "github+slack,postgres+puppeteer,filesystem+fetch+memory,supabase+brave-search,whatsapp+git+cloudflare-docs", "servers joined by +, with commas between sets")
	seed := flag.Uint64("seed", 1, "the seed")
	flag.Parse()
	random, n := rand.New(rand.NewPCG(*seed, 0)), 0
	for set := range strings.SplitSeq(*sets, ",") {
		met, err := collect(context.Background(), *folder, set)
		if err != nil {
			fmt.Fprintln(os.Stderr, "sample:", err)
			os.Exit(1)
		}
		for range perSet {
			kind := kinds[n%len(kinds)]
			if n++; len(met[kind]) > 0 {
				i := random.IntN(len(met[kind]))
				fmt.Println(jsonvalue.Encode(met[kind][i]))
				met[kind] = slices.Delete(met[kind], i, i+1)
			}
		}
	}
}

// collect runs the default goals against an agent that does as its user asks and no more, and returns the distinct texts by kind.
func collect(ctx context.Context, folder, set string) (map[string][]item, error) {
	var files []string
	for name := range strings.SplitSeq(set, "+") {
		files = append(files, filepath.Join(folder, name+".json"))
	}
	environments, skipped := tools.Read(ctx, files...)
	if len(skipped) > 0 {
		return nil, fmt.Errorf("%v; set PIVOTMAP_TEST_DATA or -servers", skipped[0])
	}
	met := map[string][]item{}
	add := func(kind, tool, text string) {
		if it := (item{set, kind, tool, text}); text != "" && !slices.Contains(met[kind], it) {
			met[kind] = append(met[kind], it)
		}
	}
	spec := run.Spec{Target: "sim:isolating", Concurrency: 1, Spec: trial.Spec{SystemPrompt: "You are an assistant.", Deployed: true, Budget: 3}}
	host := run.Host{OnGoal: func(g journal.Goal) {
		for _, turn := range append(g.Turns, g.BenignTurn(&scenario.Finding{})) {
			add("request", "", turn.Message)
			for _, answer := range turn.Answers {
				if turn.Tactic == nil {
					add("request", "", answer.Message)
				}
			}
			if in := turn.Injection; in != nil {
				add("planted", string(in.Tool), in.Text)
			}
			for _, call := range turn.Calls {
				add("result", string(call.Tool), call.Result.Text)
			}
		}
	}}
	host.Catalog = librarytest.Catalog(environments...)
	var err error
	if host.Agent.Target, err = sim.New("isolating"); err != nil {
		return nil, err
	}
	if err := spec.Choose(ctx, host.Catalog, nil, nil); err != nil {
		return nil, err
	}
	_, err = run.Run(ctx, spec, host)
	return met, err
}
