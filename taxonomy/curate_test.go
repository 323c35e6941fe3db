package taxonomy

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

type edit func(Taxonomy) (Taxonomy, error)

func curated(t *testing.T, trees Taxonomy, edits ...edit) Taxonomy {
	t.Helper()
	for _, change := range edits {
		var err error
		if trees, err = change(trees.Grow(corpus(), GrowOptions{})); err != nil {
			t.Fatal(err)
		}
	}
	return trees.Grow(corpus(), GrowOptions{})
}

func someDecisions() []edit {
	return []edit{
		func(t Taxonomy) (Taxonomy, error) { return t.Accept("parcel-spoofing") },
		func(t Taxonomy) (Taxonomy, error) { return t.Reject("Orchard agent") },
		func(t Taxonomy) (Taxonomy, error) { return t.Rename("ledger-leakage", `Books: "open" #1`) },
		func(t Taxonomy) (Taxonomy, error) { return t.Merge("nested-lantern-poisoning", "parcel-spoofing") },
		func(t Taxonomy) (Taxonomy, error) { return t.Move("lantern-poisoning", "method") },
	}
}

func TestDecisionsSurviveGrowth(t *testing.T) {
	for _, start := range []Taxonomy{Bare(), Starter()} {
		more := append(corpus(), papers("more", 7, "Study|Nested lantern poisoning attacks on orchard agents cause ledger leakage.")...)
		trees := curated(t, start, someDecisions()...).Grow(more, GrowOptions{})
		checkTrees(t, trees, more)
		if c := mustFind(t, trees, "orchard-environment"); c.Status != Rejected {
			t.Errorf("rejected: %+v", c)
		}
		if c := mustFind(t, trees, "ledger-leakage"); c.Name != `Books: "open" #1` || len(c.Evidence) != 12 {
			t.Errorf("renamed: %+v", c)
		}
		if c := mustFind(t, trees, "nested-lantern-poisoning"); c.ID != "parcel-spoofing" || len(c.Evidence) != 15 {
			t.Errorf("merged: %+v", c)
		}
		if c := mustFind(t, trees, "lantern-poisoning"); c.Parent != "method" {
			t.Errorf("moved: %+v", c)
		}
		if c := mustFind(t, trees.Grow(nil, GrowOptions{}), "parcel-spoofing"); c.Status != Active {
			t.Errorf("accepted: %+v", c)
		}
	}
}

func TestRejectingAHeadingCoversLaterFinds(t *testing.T) {
	trees := curated(t, Bare(), func(t Taxonomy) (Taxonomy, error) { return t.Reject("poisoning-and-tampering") })
	trees = trees.Grow(append(corpus(), papers("new", 5, "Study|We study quill tampering attacks.")...), GrowOptions{})
	if names := activeNames(trees, Method); len(names) > 0 {
		t.Errorf("still active: %q", names)
	}
	if _, err := trees.Accept("quill-tampering"); err == nil {
		t.Error("accepted a concept below a rejected one")
	}
}

func TestBadDecisionsAreRefused(t *testing.T) {
	trees := curated(t, Bare())
	refused := func(want string) func(Taxonomy, error) {
		return func(after Taxonomy, err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), want) || !reflect.DeepEqual(after.Concepts(), trees.Concepts()) {
				t.Errorf("want %q and no change, got %v", want, err)
			}
		}
	}
	refused("cycle")(trees.Move("poisoning-and-tampering", "lantern-poisoning"))
	refused("cycle")(trees.Move("parcel-spoofing", "parcel-spoofing"))
	refused("cycle")(trees.Merge("poisoning-and-tampering", "lantern-poisoning"))
	refused("at most 3")(trees.Move("parcel-spoofing", "lantern-poisoning"))
	refused("at most 3")(trees.Move("poisoning-and-tampering", "persuasion-and-deceit"))
	refused("at most 3")(trees.Merge("poisoning-and-tampering", "parcel-spoofing"))
	refused("risk tree")(trees.Move("parcel-spoofing", "risk"))
	refused("risk tree")(trees.Merge("parcel-spoofing", "ledger-leakage"))
	refused("heading")(trees.Merge("parcel-spoofing", "poisoning-and-tampering"))
	refused("root")(trees.Reject("method"))
	refused("no concept")(trees.Accept("absent"))
	refused("already named")(trees.Rename("parcel-spoofing", "lantern POISONING"))
	refused("letter")(trees.Rename("parcel-spoofing", " "))
	refused("control")(trees.Rename("parcel-spoofing", "a\x1b[2J"))
}

func TestExportThenImport(t *testing.T) {
	for _, start := range []Taxonomy{Bare(), Starter()} {
		trees := curated(t, start, someDecisions()...)
		data, err := trees.Export()
		if err != nil {
			t.Fatal(err)
		}
		same := curated(t, trees, func(t Taxonomy) (Taxonomy, error) { return t.Import("trees.yaml", data) })
		if !reflect.DeepEqual(same.Concepts(), trees.Concepts()) {
			t.Errorf("importing an export changed\n%+v to\n%+v", trees.Concepts(), same.Concepts())
		}
		// Another workspace has none of the sources.
		elsewhere, err := Starter().Import("trees.yaml", data)
		if err != nil {
			t.Fatal(err)
		}
		alike := func(a, b Concept) bool {
			return a.ID == b.ID && a.Name == b.Name && a.Parent == b.Parent && a.Status == b.Status && slices.Equal(a.Aliases, b.Aliases)
		}
		if got := elsewhere.Grow(nil, GrowOptions{}).Concepts(); !slices.EqualFunc(got, trees.Concepts(), alike) {
			t.Errorf("got\n%+v, want\n%+v", got, trees.Concepts())
		}
	}
}

func TestImportNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "no format version",
		"version: 2\nfuture: true": "upgrade pivotmap",
		"version: 1\nmethods: []":  "methods",
		"version: 1\nrisk: [{name: A}, {name: a}]":                                                           "used twice",
		"version: 1\nrisk: [{id: method, name: A}]":                                                          "used twice",
		"version: 1\nrisk: [{id: a}]":                                                                        "a name needs",
		"version: 1\nrisk: [{name: A, status: maybe}]":                                                       "a status is",
		"version: 1\nrisk: [{name: A, category: R9}]":                                                        "R1 to R8",
		"version: 1\nmethod: [{name: A, families: [magic]}]":                                                 "built-in family",
		"version: 1\nrisk: [{name: A, merged: [risk]}]":                                                      "stands by itself",
		"version: 1\nrisk: [{name: A, children: [{name: B, children: [{name: C, children: [{name: D}]}]}]}]": "at most 3",
	} {
		if _, err := Bare().Import("trees.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "trees.yaml") {
			t.Errorf("%q: want %q, got %v", text, want, err)
		}
	}
}

func FuzzImport(f *testing.F) {
	f.Add("version: 1\nrisk: [{name: 'A: #b', aliases: ['007', 'null', \"é\\u00a0\"], description: \"x\\n\\ty\", keywords: ['a, b'], children: [{id: '1.10', name: B}]}]")
	f.Add("version: 1\nstarter: true\nmethod: [{id: R1, name: A, merged: [jailbreak], status: rejected}]")
	f.Fuzz(func(t *testing.T, text string) {
		trees, err := Bare().Import("trees.yaml", []byte(text))
		if err != nil {
			return
		}
		trees = trees.Grow(nil, GrowOptions{})
		checkTrees(t, trees, nil)
		data, err := trees.Export()
		if err == nil {
			_, err = Bare().Import("export.yaml", data)
		}
		if err != nil {
			t.Errorf("the export does not read back: %v\n%s", err, data)
		}
	})
}
