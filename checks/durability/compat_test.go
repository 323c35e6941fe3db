package durability

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/report"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestCompatibility(t *testing.T) {
	versions, _ := filepath.Glob("../../testdata/compat/v*")
	if len(versions) == 0 {
		t.Fatal("no fixtures")
	}
	for _, folder := range versions {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			u := newUser(t)
			u.workspace = filepath.Join(u.dir, "workspace")
			u.check(os.CopyFS(u.dir, os.DirFS(folder)))
			u.checkOldGraph()
			u.checkOldRuns()
			u.checkOldFiles()
		})
	}
}

func (u user) says(want string, args ...string) {
	u.Helper()
	if got := u.do(args...); !strings.Contains(got, want) {
		u.Errorf("%q does not say %q:\n%s", args, want, got)
	}
}

func (u user) checkOldGraph() {
	u.says("holds 2 environments, 3 tools, 3 atoms, 8 cases, 1 source", "doctor")
	u.says(`"tool": "doors/grant_access"`, "paths", "--json")

	// The workspace has no source files, so these come from relabelling the stored tools, under the config's correction.
	u.says(`"privacy": "internal"`, "tools", "--env", "people", "--json")
	u.says("set by an override", "tools", "--env", "people")

	type concept struct {
		ID, Name, Status string
		Sources          []string
	}
	var trees struct{ Nodes []concept }
	u.ask(&trees, "taxonomy")
	for what, holds := range map[string]func(concept) bool{
		"renaming":  func(c concept) bool { return c.ID == "jailbreak" && c.Name == "Safety bypass" },
		"rejection": func(c concept) bool { return c.ID == "data-exfiltration" && c.Status == "rejected" },
		"evidence":  func(c concept) bool { return c.ID == "prompt-injection" && slices.Contains(c.Sources, "note-1") },
	} {
		if !slices.ContainsFunc(trees.Nodes, holds) {
			u.Errorf("the trees lost their %s", what)
		}
	}
	u.says(`"passed": 8`, "cases", "check", "--json")
}

func (u user) checkOldRuns() {
	runs, err := journal.List(u.runs())
	if u.check(err); len(runs) != 2 {
		u.Fatalf("the runs are %v", runs)
	}
	finished, interrupted := runs[0], runs[1]
	if first, second := u.violated(finished), u.violated(interrupted); first != 1 || second != 1 {
		u.Errorf("the runs have %d and %d violations", first, second)
	}
	u.says("confirmed", "query", "observed-pivots", "--param", "run="+finished)
	u.says("doors/grant_access", "report", finished)
	u.says("doors/grant_access", "report", interrupted)
	r, err := journal.Open(journal.Path(u.runs(), interrupted))
	u.check(err)
	u.check(r.Close())
	// One run is never judged by two verifiers.
	if r.Header.Verifier == fmt.Sprint(verify.Version) {
		u.says(`"violated": 2`, "run", "--resume", interrupted, "--json")
	} else if p := u.start("run", "--resume", interrupted); p.code() != 1 || !strings.Contains(p.stderr.String(), "start a new run") {
		u.Error(p)
	}
	// The baseline still accepts the finding. A journal that does not list its routes cannot pass.
	var gate struct{ Decision report.Decision }
	p := u.start("gate", finished, "--baseline", "baseline.json", "--allow-simulated", "--json")
	p.code()
	u.check(json.Unmarshal(p.stdout.Bytes(), &gate))
	if d := gate.Decision; d.Accepted != 1 || d.New.Count != 0 || d.Status != report.Inconclusive {
		u.Error(p)
	}
}

func (u user) checkOldFiles() {
	data, err := os.ReadFile(filepath.Join(u.dir, "plans.json"))
	u.check(err)
	plans, err := scenario.DecodePlans(data)
	if u.check(err); len(plans.Plans) != 1 || len(plans.Plans[0].Steps) != 2 || len(plans.Plans[0].Steps[1].Requires) != 1 {
		u.Errorf("the plans are %+v", plans)
	}
	// The target comes from the config.
	var run journal.Totals
	p := u.start("run", "--enforce", "policy.json", "--state-policy", "--to", "doors", "--json")
	p.code()
	if u.check(json.Unmarshal(p.stdout.Bytes(), &run)); run.Goals == 0 || run.Violated != 0 {
		u.Errorf("under the policy: %+v", run)
	}
}
