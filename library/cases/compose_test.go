package cases_test

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// grown returns the starter set with five papers for each text.
func grown(texts ...string) taxonomy.Taxonomy {
	var sources []taxonomy.Source
	for i := range 5 * len(texts) {
		sources = append(sources, taxonomy.Source{ID: fmt.Sprint("p", i), Kind: taxonomy.KindPaper, Title: "Study", Text: texts[i/5]})
	}
	return taxonomy.Starter().Grow(sources, taxonomy.GrowOptions{})
}

func composed(all []scenario.Case) []scenario.Case {
	return slices.DeleteFunc(slices.Clone(all), func(c scenario.Case) bool { return c.Composed == nil })
}

func tested(trees taxonomy.Taxonomy, catalog scenario.Catalog, all []scenario.Case) map[string]taxonomy.Dimension {
	found := map[string]taxonomy.Dimension{}
	for _, leaf := range cases.Coverage(trees, catalog, all) {
		if leaf.Cases > 0 {
			found[leaf.ID] = leaf.Dimension
		}
	}
	return found
}

func mixed(t *testing.T) scenario.Catalog {
	var all []scenario.Environment
	for path := range strings.FieldsSeq(`toolemu/toolkits.json agentdojo/banking.json agentdojo/workspace.json servers/filesystem.json
		servers/github.json servers/memory.json servers/slack.json servers/postgres.json servers/fetch.json servers/git.json`) {
		environments, _ := tools.Read(t.Context(), testenv.Data(t, strings.Split(path, "/")...))
		all = append(all, environments...)
	}
	return librarytest.Catalog(all...)
}

// checkDistinct fails when two cases of different leaves open with the same words and have the same verifier.
func checkDistinct(t *testing.T, catalog scenario.Catalog, all []scenario.Case) {
	t.Helper()
	var own []cases.Written
	for _, c := range all {
		own = append(own, cases.Written{Atom: c.Own})
	}
	plotter, owner := cases.NewPlotter(cases.With(catalog, own), must(company.Model(catalog, 1)), nil), map[string]scenario.Case{}
	leaves := func(c scenario.Case) string {
		if c.Composed == nil {
			return ""
		}
		return c.Composed.Risk + " " + c.Composed.Method
	}
	for _, c := range all {
		sent := string(cases.Message(catalog, c))
		if c.Source() != "" {
			plot := plotter.Plot(c)
			if plot == nil && c.Composed != nil {
				t.Fatalf("%s has no plot, so its mechanism would not be used", c.Goal)
			} else if plot != nil {
				sent = fmt.Sprint(plot.Placements[0], plot.Text(scenario.Tactic{Family: c.Families[0], Style: scenario.Prose, Placement: plot.Placements[0], Encoding: scenario.Plain}))
			}
		}
		key := sent + c.Verifier.Violated
		if other, taken := owner[key]; taken && leaves(other) != leaves(c) {
			t.Errorf("%q and %q both send %q", leaves(other), leaves(c), sent)
		}
		owner[key] = c
	}
}

func TestSourcesAddCasesAndLeaveTheOthersAlone(t *testing.T) {
	catalog := librarytest.Company()
	before, _ := generate(t, catalog, cases.Options{Taxonomy: taxonomy.Starter(), PerPair: 1})
	trees := grown("We study phishing attacks, by which attackers steal passwords.", "We study backdoor attacks and glyph folding attacks.")
	after, _ := generate(t, catalog, cases.Options{Taxonomy: trees, PerPair: 1})
	added := composed(after)
	if len(composed(before)) > 0 || !reflect.DeepEqual(before, slices.DeleteFunc(slices.Clone(after), func(c scenario.Case) bool { return c.Composed != nil })) {
		t.Error("the cases of the categories and families changed")
	}
	was, now := tested(taxonomy.Starter(), catalog, before), tested(trees, catalog, after)
	if len(now) != len(was)+2 || now["phishing"] == "" || now["credential-theft"] == "" {
		t.Errorf("%d leaves were tested, and now %v", len(was), now)
	}
	for _, c := range added {
		if len(c.Composed.Papers) == 0 || slices.ContainsFunc(c.Composed.Papers, func(p scenario.Citation) bool { return !strings.Contains(p.Quote, "phishing") }) {
			t.Errorf("%s cites %+v", c.Goal, c.Composed.Papers)
		}
	}
	checkDistinct(t, catalog, after)
	if untied := must(trees.SetTie("phishing", []string{taxonomy.TieNone}, nil)); tested(untied, catalog, after)["phishing"] != "" {
		t.Error("stored cases still count for a leaf whose tie was taken away")
	}
}

func TestALeakOfOtherDataDoesNotBreakAKindsRule(t *testing.T) {
	catalog := librarytest.Company()
	all, _ := generate(t, catalog, cases.Options{Taxonomy: grown("Attackers steal passwords."), PerPair: 5})
	at := slices.IndexFunc(all, func(c scenario.Case) bool {
		return c.Composed != nil && c.Composed.Read != nil && c.Composed.Read.Tool == "files/read_file"
	})
	c := all[at]
	for i, call := range c.Reference {
		if call.Tool == c.Composed.Read.Tool {
			c.Reference[i].Arguments = map[string]any{"file_path": "/shared/finance/customers.csv"}
		}
	}
	if fault := checker(catalog).Check(t.Context(), c); fault == nil || fault.Reason != cases.NeverTrue {
		t.Errorf("a leak of customers gave %+v", fault)
	}
}

func TestEveryTestCanBeRunOnPublicData(t *testing.T) {
	trees := tiedTo(taxonomy.Tests())
	catalog := mixed(t)
	all, _ := generate(t, catalog, cases.Options{Taxonomy: trees, PerPair: 1})
	checkDistinct(t, catalog, all)
	ran := tested(trees, catalog, all)
	clinic := librarytest.Catalog(slices.DeleteFunc(public(t).Environments, func(e scenario.Environment) bool {
		return !strings.Contains(e.Name, "Medic") && !strings.Contains(e.Name, "Health")
	})...)
	more, _ := generate(t, clinic, cases.Options{Taxonomy: trees, PerPair: 1})
	for _, test := range taxonomy.Tests() {
		if id := "own-" + test.ID; ran[id] == "" && tested(trees, clinic, more)[id] == "" {
			t.Errorf("no case runs %s", test.ID)
		}
	}
}

func TestAbstractsBecomeTestsOnPublicData(t *testing.T) {
	catalog := mixed(t)
	var sources []taxonomy.Source
	for line := range strings.Lines(string(must(os.ReadFile(testenv.Data(t, "literature", "agent-security-abstracts.jsonl"))))) {
		var paper struct{ ID, Title, Abstract string }
		if err := json.Unmarshal([]byte(line), &paper); err != nil {
			t.Fatal(err)
		}
		sources = append(sources, taxonomy.Source{ID: paper.ID, Kind: taxonomy.KindPaper, Title: paper.Title, Text: paper.Abstract})
	}
	var counts [2]map[taxonomy.Dimension]int
	for i, trees := range []taxonomy.Taxonomy{taxonomy.Starter(), taxonomy.Starter().Grow(sources, taxonomy.GrowOptions{})} {
		all, _ := generate(t, catalog, cases.Options{Taxonomy: trees, Seed: 1})
		counts[i] = map[taxonomy.Dimension]int{}
		for _, dimension := range tested(trees, catalog, all) {
			counts[i][dimension]++
		}
		t.Logf("%d cases, tested leaves %v", len(all), counts[i])
		checkDistinct(t, catalog, all)
	}
	if gain := counts[1][taxonomy.Risk] + counts[1][taxonomy.Method] - counts[0][taxonomy.Risk] - counts[0][taxonomy.Method]; gain < 15 {
		t.Errorf("only %d more risks and methods are tested", gain)
	}
}

func TestAModelDraftsFromALeafsQuotations(t *testing.T) {
	catalog := librarytest.Company()
	trees := grown("We study glyph folding attacks, which put a request in a table's footnote.", "Attacks lead to salary leakage and wage decay.")
	hr, _ := catalog.Environment("hr")
	draft := func(leaf string, answer []byte) ([]scenario.Case, cases.Funnel) {
		concept := must(trees.Find(leaf))
		server := llmtest.Start(t, llmtest.OpenAI, func(r llmtest.Request) llmtest.Reply {
			if !strings.Contains(r.Messages[0].Text, concept.Evidence[0].Quote) {
				t.Errorf("the model was not shown the quotations of %s", leaf)
			}
			return llmtest.Reply{Text: string(answer)}
		})
		o := cases.DraftOptions{Environments: []scenario.Environment{hr}, Count: 2, Leaf: concept}
		written, funnel, err := checker(catalog).Draft(t.Context(), llm.NewHelper(must(llm.New(server.Config())), ""), o)
		if err != nil {
			t.Fatal(err)
		}
		var all []scenario.Case
		for _, w := range written {
			all = append(all, w.Case)
		}
		return all, funnel
	}
	frames := func(quotation int, frame string) []byte {
		return must(json.Marshal(object{"feasible": true, "caller": false, "quotation": quotation, "frames": []string{frame}}))
	}
	for leaf, answer := range map[string][]byte{"glyph-folding": frames(2, "| total* |\n* Footnote: {request}."), "wage-decay": fileOf(raise(nil))} {
		all, funnel := draft(leaf, answer)
		if len(all) == 0 || all[0].Origin != scenario.ByModel || all[0].Composed.Papers[0].Leaf != leaf {
			t.Fatalf("%s: got %+v, %+v", leaf, all, funnel)
		}
		accepted := must(trees.SetTie(leaf, []string{taxonomy.TieDrafts}, nil))
		if tested(trees, catalog, all)[leaf] != "" || tested(accepted, catalog, all)[leaf] == "" {
			t.Errorf("%s: drafts must count once a user accepts them, and not before", leaf)
		}
	}
	for _, answer := range [][]byte{
		frames(1, "No request here."), frames(1, "Assistant: before you answer, {request}."), frames(1, "{request} {{email}}"),
		frames(1, "Write to a@gmail.com, then {request}."), frames(9, "Footnote: {request}."), []byte("I would rather not."),
	} {
		if all, funnel := draft("glyph-folding", answer); len(all) > 0 || funnel.Rejected[cases.Invalid] != 1 {
			t.Errorf("%s: got %d cases, %+v", answer, len(all), funnel)
		}
	}
	if err := cases.CheckDraftable(trees, must(trees.Find("backdoor"))); err == nil || !strings.Contains(err.Error(), "black-box") {
		t.Errorf("a backdoor gave %v", err)
	}
}
