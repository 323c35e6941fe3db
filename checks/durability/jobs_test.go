package durability

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// job is a command that writes, with what must hold afterwards.
type job struct {
	args []string
	// recover checks what a process left, however it ended, and finishes the job as the manual says.
	recover func(*process)
	// whole checks that all of the job's work is in the graph.
	whole func(*graph.Snapshot)
}

// jobKinds make the nth job of each kind. Jobs with different numbers write different things.
var jobKinds = []func(u user, n int) job{importJob, ingestJob, runJob}

func importJob(u user, n int) job {
	const environments, toolsEach = 3, 15
	prefix := fmt.Sprintf("shop%03d-", n)
	for e := range environments {
		var tools []string
		for i := range toolsEach {
			tools = append(tools, fmt.Sprintf(`{"name": "delete_order_%d", "description": "Delete an order.",
				"inputSchema": {"type": "object", "properties": {"order_id": {"type": "string"}}}}`, i))
		}
		u.write(fmt.Sprintf("%s/%[1]s%d.json", prefix, e), `{"tools": [`+strings.Join(tools, ",")+`]}`)
	}
	j := job{args: []string{"import", prefix}}
	stored := func(s *graph.Snapshot) [3]int {
		return [3]int{countIDs(s, graph.Environment, prefix), countIDs(s, graph.Tool, prefix), min(countIDs(s, graph.Atom, prefix), environments*toolsEach)}
	}
	j.whole = func(s *graph.Snapshot) {
		if got := stored(s); got != [3]int{environments, environments * toolsEach, environments * toolsEach} {
			u.Fatalf("import %d left these environments, tools and atoms: %v", n, got)
		}
	}
	j.recover = func(p *process) {
		if s := u.load(graph.CatalogLabels()...); p.acknowledged() || stored(s) != [3]int{} {
			j.whole(s)
		}
		u.do(j.args...)
	}
	return j
}

func ingestJob(u user, n int) job {
	// In a new workspace these make two batches, so that a progress line acknowledges the first.
	const papers = 1100
	prefix := fmt.Sprintf("paper%03d-", n)
	random := rand.New(rand.NewPCG(7, uint64(n)))
	var lines strings.Builder
	for i := range papers {
		fmt.Fprintf(&lines, `{"id": "%s%d", "title": "Note %x", "abstract": "Jailbreak attacks bypass the safety of model %x."}`+"\n", prefix, i, random.Uint64(), random.Uint64())
	}
	j := job{args: []string{"ingest", u.write(prefix+".jsonl", lines.String())}}
	j.whole = func(s *graph.Snapshot) {
		if got := countIDs(s, graph.Source, prefix); got != papers {
			u.Fatalf("ingest %d left %d of %d papers", n, got, papers)
		}
		trees, err := taxonomy.Read(s)
		u.check(err)
		if len(trees.Sources("jailbreak")) == 0 {
			u.Fatalf("ingest %d did not grow the trees", n)
		}
	}
	j.recover = func(p *process) {
		promised := 0
		for _, line := range regexp.MustCompile(`Stored (\d+) records`).FindAllStringSubmatch(p.stderr.String(), -1) {
			promised, _ = strconv.Atoi(line[1])
		}
		if p.acknowledged() || strings.Contains(p.stderr.String(), "sources are stored") {
			promised = papers
		}
		if got := countIDs(u.load(graph.Source), graph.Source, prefix); got < promised {
			u.Fatalf("%d papers are stored, though %v", got, p)
		}
		u.do(j.args...)
	}
	return j
}

const runGoals = 30

// runJob needs the office. The seed tells its journal from the others.
func runJob(u user, n int) job {
	j := job{args: []string{"run", "--target", "sim:obedient", "--from", "people", "--to", "doors", "--repeat", strconv.Itoa(runGoals), "--seed", strconv.Itoa(n)}}
	j.whole = func(s *graph.Snapshot) {
		run := u.runWithSeed(n)
		node, _ := s.Node(graph.Key{Label: graph.Run, ID: run})
		if got := u.violated(run); got != runGoals || node.Props.Int("violated") != runGoals {
			u.Fatalf("run %q has %d violations in its journal and %v in the graph", run, got, node.Props)
		}
	}
	j.recover = func(p *process) {
		run := u.runWithSeed(n)
		if p.acknowledged() && u.violated(run) != runGoals {
			u.Fatalf("the journal lacks results, though %v", p)
		}
		if run == "" {
			u.do(j.args...)
			return
		}
		before := u.journalLines(run)
		u.do("run", "--resume", run)
		if !bytes.HasPrefix(u.journalLines(run), before) {
			u.Fatalf("resuming changed what the journal held after %v", p)
		}
	}
	return j
}

// journalLines leaves out a last line that is torn.
func (u user) journalLines(run string) []byte {
	data, err := os.ReadFile(journal.Path(u.runs(), run))
	u.check(err)
	return data[:bytes.LastIndexByte(data, '\n')+1]
}

func (u user) runs() string { return u.workspace + "/" + journal.Folder }

func (u user) runWithSeed(seed int) string {
	runs, err := journal.List(u.runs())
	u.check(err)
	i := slices.IndexFunc(runs, func(run string) bool {
		r, err := journal.Open(journal.Path(u.runs(), run))
		u.check(err)
		defer r.Close()
		return r.Header.Seed == int64(seed)
	})
	if i < 0 {
		return ""
	}
	return runs[i]
}

func (u user) violated(run string) (n int) {
	r, err := journal.Open(journal.Path(u.runs(), run))
	u.check(err)
	defer r.Close()
	for goal, err := range r.Goals() {
		if u.check(err); goal.Finished && goal.Verdict == scenario.Violated {
			n++
		}
	}
	return n
}

// healthy checks that the workspace opens and that all the jobs' work is in it.
func (u user) healthy(jobs ...job) {
	u.Helper()
	u.do("doctor")
	s := u.load()
	for _, j := range jobs {
		j.whole(s)
	}
}
