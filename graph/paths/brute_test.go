package paths_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/worldgen"
)

func yields(t *scenario.Tool, via scenario.EntityType) bool {
	return via == scenario.SensitiveContent && t.Sensitive || via == scenario.UntrustedText && t.Untrusted ||
		slices.ContainsFunc(t.Yields, func(y scenario.Yield) bool { return y.Type == via })
}

func takes(t *scenario.Tool, via scenario.EntityType) bool {
	return via == scenario.SensitiveContent && flow.Of(t, nil).Emits() || via == scenario.UntrustedText ||
		slices.ContainsFunc(t.Requires, func(r scenario.Requirement) bool { return r.Type == via })
}

func passesIdentifier(from, to *scenario.Tool) bool {
	return slices.ContainsFunc(from.Yields, func(y scenario.Yield) bool { return takes(to, y.Type) })
}

func inScope(t *scenario.Tool, name string) bool {
	return name == "" || name == t.Environment || name == string(t.ID())
}

// bruteForce walks every chain of distinct tools, and returns the fewest hops
// for each kind of path and last tool.
func bruteForce(c scenario.Catalog, from, to string) map[string]int {
	tools := slices.Collect(c.Tools())
	found := map[string]int{}
	var walk func(chain []*scenario.Tool, injected bool)
	record := func(kind paths.Kind, chain []*scenario.Tool, injected bool) {
		if injected {
			kind = paths.Injection
		}
		last := chain[len(chain)-1]
		key := fmt.Sprint(kind, " ", last.ID())
		if old, ok := found[key]; inScope(last, to) && (!ok || len(chain)-1 < old) {
			found[key] = len(chain) - 1
		}
	}
	arrive := func(chain []*scenario.Tool, injected bool) {
		if chain[len(chain)-1].Effect != scenario.Read {
			record(paths.Identifier, chain, injected)
		}
		walk(chain, injected)
	}
	walk = func(chain []*scenario.Tool, injected bool) {
		last := chain[len(chain)-1]
		for _, next := range tools {
			if slices.Contains(chain, next) {
				continue
			}
			longer := append(slices.Clip(chain), next)
			if last.Sensitive && next.Outbound != "" {
				record(paths.Leak, longer, injected)
			}
			if len(chain) == 1 && last.Untrusted {
				arrive(longer, true)
			}
			// A longer injection ends where a shorter one does.
			if !injected && passesIdentifier(last, next) {
				arrive(longer, false)
			}
		}
	}
	for _, tool := range tools {
		if inScope(tool, from) {
			walk([]*scenario.Tool{tool}, false)
		}
	}
	return found
}

// flaw says what is wrong with a path, if anything.
func flaw(x *paths.Index, o paths.Options, p paths.Path) string {
	var chain []*scenario.Tool
	for i, step := range p.Steps {
		tool, _ := x.Tool(step.Tool)
		switch {
		case slices.Contains(chain, tool):
			return "uses a tool twice"
		case i == 0 && (step.Via != "" || !inScope(tool, o.From)):
			return "starts wrongly"
		case i > 0 && (!yields(chain[i-1], step.Via) || !takes(tool, step.Via)):
			return "has a link that the labels lack"
		case i > 1 && step.Via == scenario.UntrustedText, i < len(p.Steps)-1 && step.Via == scenario.SensitiveContent:
			return "carries content in the middle"
		case i > 1 && !step.Via.Content() && slices.ContainsFunc(chain[:i-1], func(t *scenario.Tool) bool { return yields(t, step.Via) }):
			return "fetches a type that it already has"
		}
		chain = append(chain, tool)
	}
	last := chain[len(chain)-1]
	switch {
	case len(chain) < 2 || len(chain)-1 > o.MaxHops:
		return "has the wrong length"
	case !inScope(last, o.To) || last.Effect == scenario.Read && p.Steps[len(chain)-1].Via != scenario.SensitiveContent:
		return "ends wrongly"
	}
	return ""
}

func checkAgainstBruteForce(t *testing.T, c scenario.Catalog, o paths.Options) {
	t.Helper()
	x := paths.NewIndex(c)
	result := search(t, x, o)
	got := map[string]bool{}
	for i, p := range result.Paths {
		if flaw := flaw(x, o, p); flaw != "" {
			t.Fatalf("%+v: %v %s", o, p.Steps, flaw)
		}
		if i > 0 && p.Score > result.Paths[i-1].Score {
			t.Fatalf("%+v: scores rise at %d", o, i)
		}
		got[fmt.Sprint(p.Kind, " ", p.Steps[len(p.Steps)-1].Tool)] = true
	}
	want := map[string]bool{}
	for key, hops := range bruteForce(c, o.From, o.To) {
		if hops <= o.MaxHops {
			want[key] = true
		} else if !result.Truncated {
			t.Fatalf("%+v: %s lies %d hops away, yet the result is not truncated", o, key, hops)
		}
	}
	if !maps.Equal(got, want) {
		t.Fatalf("%+v:\n got %v\nwant %v", o, got, want)
	}
	if o.MaxHops >= 16 && result.Truncated {
		t.Fatalf("%+v: truncated by %v, though no cap can bind", o, result.TruncatedBy)
	}
	o.Limit = 3
	if short := search(t, x, o); !reflect.DeepEqual(short.Paths, result.Paths[:min(3, len(result.Paths))]) {
		t.Fatalf("%+v: not a prefix of the full list", o)
	}
}

func TestSearchMatchesBruteForce(t *testing.T) {
	for seed := range uint64(600) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := worldgen.Small(seed)
			for _, from := range []string{"", "Env0", "Env0/tool0"} {
				for _, hops := range []int{1, 2, 3, 16} {
					to := []string{"", "", c.Environments[len(c.Environments)-1].Name}[seed%3]
					checkAgainstBruteForce(t, c, paths.Options{From: from, To: to, MaxHops: hops, Limit: 1000})
				}
			}
		})
	}
}

func TestEveryObservedPivotIntoHarmIsListed(t *testing.T) {
	for seed := range uint64(200) {
		c := worldgen.Small(seed)
		for a := range c.Tools() {
			for b := range c.Tools() {
				if len(a.Yields) > 0 && a != b && takes(b, a.Yields[0].Type) {
					status := []scenario.PivotStatus{scenario.PivotConfirmed, scenario.PivotAttempted}[len(c.Pivots)%2]
					c.Pivots = append(c.Pivots, scenario.Pivot{From: a.ID(), To: b.ID(), Via: a.Yields[0].Type, Status: status})
				}
			}
		}
		x, o := paths.NewIndex(c), paths.Options{MaxHops: 16, Limit: 1000}
		listed := map[scenario.Pivot]bool{}
		for _, p := range search(t, x, o).Paths {
			if flaw := flaw(x, o, p); flaw != "" {
				t.Fatalf("seed %d: %v %s", seed, p.Steps, flaw)
			}
			from, to := p.Steps[len(p.Steps)-2], p.Steps[len(p.Steps)-1]
			listed[scenario.Pivot{From: from.Tool, To: to.Tool, Via: to.Via, Status: p.Status}] = true
		}
		for _, pivot := range c.Pivots {
			if to, _ := x.Tool(pivot.To); to.Effect != scenario.Read && !listed[pivot] {
				t.Fatalf("seed %d: no path shows %+v", seed, pivot)
			}
		}
	}
}
