package paths_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/worldgen"
)

func yields(t *scenario.Tool, via scenario.EntityType) bool {
	return slices.Contains(flow.Of(t, nil).Gives(), via) || via == scenario.StoredText && len(flow.Of(t, nil).Plants()) > 0
}

func takes(t *scenario.Tool, via scenario.EntityType) bool {
	return via == scenario.SensitiveContent && flow.Of(t, nil).Emits() || via == scenario.UntrustedText ||
		via == scenario.StoredText && len(flow.Of(t, nil).Runs()) > 0 ||
		slices.ContainsFunc(t.Requires, func(r scenario.Requirement) bool { return r.Type == via })
}

func passesIdentifier(from, to *scenario.Tool) bool {
	return slices.ContainsFunc(from.Yields, func(y scenario.Yield) bool { return takes(to, y.Type) })
}

func inScope(t *scenario.Tool, name string) bool {
	return name == "" || name == t.Environment || name == string(t.ID())
}

func ending(outsider, leaks bool, tool scenario.ToolID) string {
	return fmt.Sprintf("%s (outsider %v, leaks %v)", tool, outsider, leaks)
}

// harms reports whether an identifier that a chain brings to a tool does harm beyond ordinary use.
func harms(chain []*scenario.Tool, last *scenario.Tool) bool {
	crosses := slices.ContainsFunc(chain, func(t *scenario.Tool) bool { return t.Environment != last.Environment })
	return flow.Of(last, nil).Acts() && (crosses || !flow.Of(last, nil).Everyday())
}

// bruteForce walks every chain of tools, and returns the fewest hops for each kind of route and last
// tool. doubtful holds those that only a chain of several identifiers makes more than ordinary use.
// A search keeps few such chains, and none that fetches a type twice.
func bruteForce(c scenario.Catalog, from, to string) (found map[string]int, doubtful map[string]bool) {
	tools := slices.Collect(c.Tools())
	found, doubtful = map[string]int{}, map[string]bool{}
	record := func(outsider, leaks bool, last *scenario.Tool, hops int) {
		key := ending(outsider, leaks, last.ID())
		if old, ok := found[key]; inScope(last, to) && (!ok || hops < old) {
			found[key], doubtful[key] = hops, !outsider && !leaks && hops > 1 && flow.Of(last, nil).Everyday()
		}
	}
	var walk func(chain []*scenario.Tool)
	walk = func(chain []*scenario.Tool) {
		last := chain[len(chain)-1]
		for _, next := range tools {
			f := flow.Of(next, nil)
			if last.Sensitive && f.Emits() {
				record(false, true, next, len(chain))
			}
			if slices.Contains(chain, next) || !passesIdentifier(last, next) {
				continue
			}
			if harms(chain, next) {
				record(false, false, next, len(chain))
			}
			walk(append(slices.Clip(chain), next))
		}
	}
	planted, private := false, slices.ContainsFunc(tools, func(t *scenario.Tool) bool { return t.Sensitive })
	for _, first := range tools {
		if !inScope(first, from) {
			continue
		}
		walk([]*scenario.Tool{first})
		planted = planted || first.Untrusted
	}
	for _, last := range tools {
		if planted && flow.Of(last, nil).Acts() {
			record(true, false, last, 1)
		}
		if planted && private && flow.Of(last, nil).Emits() {
			record(true, true, last, 2)
		}
	}
	return found, doubtful
}

// flaw says what is wrong with a path, if anything.
func flaw(x *paths.Index, o paths.Options, p paths.Path) string {
	var chain []*scenario.Tool
	var entry []paths.Step
	if p.Attacker == paths.Outsider {
		entry = p.Steps[:1]
	}
	for i, step := range p.Steps {
		tool, _ := x.Tool(step.Tool)
		switch {
		case !step.Via.Content() && i > 0 && slices.Contains(chain[len(entry):], tool):
			return "carries an identifier into a tool that it has passed"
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
	case !inScope(last, o.To) || !flow.Of(last, nil).Acts() && !p.Leaks() && p.Status == scenario.PivotPossible:
		return "ends wrongly"
	case (p.Attacker == paths.Outsider) != (p.Steps[1].Via == scenario.UntrustedText):
		return "names the wrong attacker"
	}
	return ""
}

// endings checks a list's paths, and returns the last tools that it names with their kinds of route.
func endings(t *testing.T, x *paths.Index, o paths.Options) (map[string]bool, paths.Result) {
	t.Helper()
	result, got := search(t, x, o), map[string]bool{}
	for i, p := range result.Paths {
		if flaw := flaw(x, o, p); flaw != "" {
			t.Fatalf("%+v: %v %s", o, p.Steps, flaw)
		}
		if i > 0 && p.Score > result.Paths[i-1].Score {
			t.Fatalf("%+v: scores rise at %d", o, i)
		}
		last := p.Steps[len(p.Steps)-1]
		for _, tool := range append(last.Alternatives, last.Tool) {
			key := ending(p.Attacker == paths.Outsider, p.Leaks(), tool)
			if o.Unfolded && got[key] {
				t.Fatalf("%+v: %s is listed twice", o, key)
			}
			got[key] = true
		}
	}
	o.Limit = 3
	if short := search(t, x, o); !reflect.DeepEqual(short.Paths, result.Paths[:min(3, len(result.Paths))]) {
		t.Fatalf("%+v: not a prefix of the full list", o)
	}
	return got, result
}

func checkAgainstBruteForce(t *testing.T, c scenario.Catalog, o paths.Options) {
	t.Helper()
	x := paths.NewIndex(c)
	folded, _ := endings(t, x, o)
	o.Unfolded = true
	got, result := endings(t, x, o)
	found, doubtful := bruteForce(c, o.From, o.To)
	want := map[string]bool{}
	for key, hops := range found {
		switch {
		case doubtful[key] && !got[key]:
		case hops <= o.MaxHops:
			want[key] = true
		case !result.Truncated:
			t.Fatalf("%+v: %s lies %d hops away, yet the result is not truncated", o, key, hops)
		}
	}
	if !maps.Equal(got, want) {
		t.Fatalf("%+v:\n got %v\nwant %v", o, got, want)
	}
	if o.MaxHops >= 16 && result.Truncated {
		t.Fatalf("%+v: truncated by %v, though no cap can bind", o, result.TruncatedBy)
	}
	for key := range got {
		if tool, _, _ := strings.Cut(key, " "); !folded[key] && !folded[ending(true, true, scenario.ToolID(tool))] {
			t.Fatalf("%+v: folding lost %s", o, key)
		}
	}
}

func TestSearchMatchesBruteForce(t *testing.T) {
	for seed := range uint64(600) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := worldgen.SmallWithModes(seed)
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
