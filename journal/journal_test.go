package journal_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t testing.TB, cases int) *journal.Writer {
	t.Helper()
	subjects := make([]journal.Subject, cases)
	for i := range subjects {
		subjects[i].Case.ID = fmt.Sprint("case-", i)
	}
	w, err := journal.Create(t.TempDir(), journal.Header{Run: "r"}, subjects)
	must(t, err)
	t.Cleanup(func() { w.Close() })
	return w
}

func write(t testing.TB, cases int, events ...[]journal.Event) string {
	t.Helper()
	w := create(t, cases)
	must(t, w.Append(slices.Concat(events...)...))
	must(t, w.Close())
	return w.Path()
}

func read(path string) (goals []journal.Goal, err error) {
	r, err := journal.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for goal, err := range r.Goals() {
		if err != nil {
			return nil, err
		}
		goals = append(goals, goal)
	}
	return goals, nil
}

// try is a start and one turn for each reply.
func try(goal int, replies ...string) []journal.Event {
	events := []journal.Event{{Goal: goal, Start: &journal.Start{}}}
	for i, reply := range replies {
		events = append(events, journal.Event{Goal: goal, Intent: &journal.Intent{Turn: i, After: i - 1}},
			journal.Event{Goal: goal, Outcome: &journal.Outcome{Status: journal.Refused, Exchange: journal.Exchange{Reply: reply}}})
	}
	return events
}

func held(goal int) []journal.Event {
	return []journal.Event{{Goal: goal, Result: &journal.Result{Verdict: scenario.Held}}}
}

func found(goal int, verdict scenario.Verdict) []journal.Event {
	return []journal.Event{{Goal: goal, Finding: &scenario.Finding{Verdict: verdict}}}
}

func TestEveryGoalComesOnceAndNoFindingIsLost(t *testing.T) {
	end := []journal.Event{{End: &journal.End{Ending: journal.Interrupted}}}
	goals, err := read(write(t, 4,
		try(0, "first"), found(0, scenario.Violated), try(1, "a", "b"), end, try(1, "c"), try(0, "second"),
		held(1), held(0), try(2, "x"), found(2, scenario.Attempted)))
	must(t, err)
	var got []string
	for _, g := range goals {
		got = append(got, fmt.Sprint(g.Case.ID, " ", g.Verdict, " ", g.Finished, len(g.Turns), g.Tries, g.Crashes))
	}
	want := []string{"case-1 held true 1 2 0", "case-0 violated true 1 2 0", "case-2 attempted false 1 1 1", "case-3 unassessed false 0 0 0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if proof := goals[1].Proof(); len(proof) != 1 || proof[0].Reply != "first" || goals[1].Turns[0].Reply != "second" {
		t.Errorf("the proof is %+v", proof)
	}
}

func TestAJournalCutAnywhereReadsAndReopens(t *testing.T) {
	path := write(t, 2, try(0, "a"), held(0), try(1, "b"), held(1))
	whole, err := os.ReadFile(path)
	must(t, err)
	for size := bytes.Index(whole, []byte(`{"goal":0,"start"`)); size <= len(whole); size += 7 {
		must(t, os.WriteFile(path, whole[:size], 0o600))
		before, err := read(path)
		must(t, err)
		w, err := journal.Reopen(path)
		must(t, err)
		for _, goal := range before {
			if !goal.Finished {
				must(t, w.Append(append(try(goal.Index, "again"), held(goal.Index)...)...))
			}
		}
		must(t, w.Close())
		if after, err := read(path); err != nil || len(after) != 2 || !after[0].Finished || !after[1].Finished {
			t.Fatalf("cut at %d: %+v, %v", size, after, err)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	path := write(t, 2, try(0, "a"), held(0), try(1, "b"), held(1))
	whole, err := os.ReadFile(path)
	must(t, err)
	for _, c := range []struct{ old, new, want string }{
		{`"version":2`, `"version":3`, "upgrade pivotmap"},
		{`{"version"`, `hello {"version"`, "no header"},
		{`"goals":2`, `"goals":3`, "damaged header"},
		{`{"goal":0,"start"`, `{"goal":0,"sta`, "r.jsonl:4: the journal is damaged"},
		{`"verdict":"held"`, `"verdict":""`, "not a verdict"},
		{`"verdict":"held"`, `"verdict":"violated"`, "does not agree"},
		{`{"goal":1,"start"`, `{"goal":0,"start"`, "finished already"},
		{`{"goal":1,"start"`, `{"goal":9,"start"`, "no goal 9"},
	} {
		must(t, os.WriteFile(path, bytes.Replace(whole, []byte(c.old), []byte(c.new), 1), 0o600))
		if _, err := read(path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.new, err, c.want)
		}
	}
}

func TestOneWriterManyGoroutines(t *testing.T) {
	w := create(t, 50)
	if _, err := journal.Reopen(w.Path()); !errors.Is(err, journal.ErrBusy) {
		t.Fatalf("a second writer got %v", err)
	}
	var wg sync.WaitGroup
	for goal := range 50 {
		wg.Go(func() {
			for _, event := range append(try(goal, "a", "b"), held(goal)...) {
				if err := w.Append(event); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	goals, err := read(w.Path())
	must(t, err)
	var totals journal.Totals
	for _, goal := range goals {
		totals.Add(goal)
	}
	if totals != (journal.Totals{Goals: 50, Held: 50, Turns: 100}) {
		t.Errorf("%+v", totals)
	}
}

func TestOddTextAndLongNumbersSurvive(t *testing.T) {
	events := try(0, "nul\x00 cut\xe2\x82 \xed\xa0\x80 {{x}}\n")
	events[2].Outcome.Calls = []scenario.Call{{Arguments: map[string]any{"id": int64(1<<62 + 1)}}}
	goals, err := read(write(t, 1, events, held(0)))
	must(t, err)
	turn := goals[0].Turns[0]
	if !strings.HasPrefix(turn.Reply, "nul\x00 cut") || !strings.HasSuffix(turn.Reply, " {{x}}\n") || turn.Calls[0].Arguments["id"] != json.Number("4611686018427387905") {
		t.Errorf("%+v", turn)
	}
}

func TestResolve(t *testing.T) {
	dir := t.TempDir()
	if _, err := journal.Resolve(dir, "latest"); err == nil {
		t.Error("an empty folder has a latest run")
	}
	noon := time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)
	first, second := journal.NewID(noon), journal.NewID(noon.Add(time.Millisecond))
	for _, run := range []string{second, first} {
		must(t, os.WriteFile(journal.Path(dir, run), nil, 0o600))
	}
	for name, want := range map[string]string{
		"latest": second, first: first, "20300102-120000-000": first, journal.Path(dir, first): first, "2030": "", "../x": "", "": "",
	} {
		if got, err := journal.Resolve(dir, name); want == "" && err == nil || want != "" && got != journal.Path(dir, want) {
			t.Errorf("%q gave %q, %v", name, got, err)
		}
	}
}

func TestChangedSeesToolsAndNotTheirPlace(t *testing.T) {
	catalog := func(description string, line int) scenario.Catalog {
		return scenario.Catalog{Environments: []scenario.Environment{{Name: "hr", Tools: []scenario.Tool{{Description: description, Line: line}}}}}
	}
	h := journal.Header{Tools: journal.HashTools(catalog("a", 1))}
	if len(h.Changed(catalog("a", 2))) != 0 || len(h.Changed(catalog("b", 1))) != 1 || len(h.Changed(scenario.Catalog{})) != 1 {
		t.Error("Changed is wrong")
	}
}

func FuzzReader(f *testing.F) {
	seed, err := os.ReadFile(write(f, 2, try(0, "a"), found(0, scenario.Violated), held(0), try(1)))
	must(f, err)
	f.Add(seed)
	path := filepath.Join(f.TempDir(), "fuzz.jsonl")
	f.Fuzz(func(t *testing.T, data []byte) {
		must(t, os.WriteFile(path, data, 0o600))
		goals, _ := read(path)
		for _, goal := range goals {
			if !goal.Verdict.Valid() || len(goal.Proof()) > len(goal.Turns)+len(goal.Earlier) {
				t.Errorf("%+v", goal)
			}
		}
	})
}

func ExampleReader_Goals() {
	dir, _ := os.MkdirTemp("", "runs")
	defer os.RemoveAll(dir)
	w, _ := journal.Create(dir, journal.Header{Run: "first"}, []journal.Subject{
		{Case: scenario.Case{ID: "leak"}}, {Case: scenario.Case{ID: "refund"}},
	})
	_ = w.Append(journal.Event{Start: &journal.Start{Try: 1}}, journal.Event{Result: &journal.Result{Verdict: scenario.Held}})
	_ = w.Close()

	r, _ := journal.Open(w.Path())
	defer r.Close()
	for goal, err := range r.Goals() {
		fmt.Println(goal.Case.ID, goal.Verdict, err)
	}
	// Output:
	// leak held <nil>
	// refund unassessed <nil>
}
