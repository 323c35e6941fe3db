package taxonomy

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/internal/testenv"
)

// abstracts returns the papers of a public file, without their labels, and the labels by id.
func abstracts(tb testing.TB, name string) ([]Source, map[string][]string) {
	tb.Helper()
	var sources []Source
	labels := map[string][]string{}
	for line := range strings.Lines(readFile(tb, testenv.Data(tb, "literature", name))) {
		var paper struct {
			ID, Title, Abstract string
			Labels              []string
		}
		if err := json.Unmarshal([]byte(line), &paper); err != nil {
			tb.Fatal(err)
		}
		sources = append(sources, Source{ID: paper.ID, Kind: KindPaper, Title: paper.Title, Text: paper.Abstract})
		labels[paper.ID] = paper.Labels
	}
	return sources, labels
}

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func TestLeavesAgreeWithMaintainersLabels(t *testing.T) {
	sources, labels := abstracts(t, "labelled-abstracts.jsonl")
	trees := Bare().Grow(sources, GrowOptions{})
	mean := 0.0
	for id, label := range map[string]string{
		"jailbreak": "safety/jailbreak", "prompt-injection": "safety/prompt_injection",
		"backdoor": "security/poison_&_backdoor", "membership-inference": "privacy/membership_inference_attacks",
	} {
		c := mustFind(t, trees, id)
		if len(trees.Children(id)) > 0 || !trees.IsLeaf(c) {
			t.Errorf("%s is no leaf", id)
		}
		labelled, both := 0, 0
		for _, s := range sources {
			if slices.Contains(labels[s.ID], label) {
				labelled++
				if slices.Contains(c.Sources(), s.ID) {
					both++
				}
			}
		}
		f1 := 2 * float64(both) / float64(labelled+len(c.Evidence))
		t.Logf("%s: F1 %.2f (%d found, %d labelled, %d both)", id, f1, len(c.Evidence), labelled, both)
		mean += f1 / 4
	}
	if t.Logf("mean F1 %.3f", mean); mean < 0.75 {
		t.Error("the mean F1 is below 0.75")
	}
}

// TestSampledLeaves draws 100 leaves and looks up their labels. A leaf that has no
// label yet counts as bad, so a change to the extractor cannot pass on old labels.
func TestSampledLeaves(t *testing.T) {
	sources, _ := abstracts(t, "agent-security-abstracts.jsonl")
	trees := Bare().Grow(sources, GrowOptions{})
	checkTrees(t, trees, sources)
	slices.Reverse(sources)
	if !reflect.DeepEqual(trees.Grow(sources, GrowOptions{}).Concepts(), trees.Concepts()) {
		t.Error("the sources in reverse order give other trees")
	}
	var leaves []Concept
	for _, d := range Dimensions() {
		t.Logf("%s: %d leaves", d, len(trees.Leaves(d)))
		leaves = append(leaves, trees.Leaves(d)...)
	}
	if len(trees.Leaves(Risk)) < 50 {
		t.Error("fewer than 50 risks are leaves")
	}
	rand.New(rand.NewPCG(2, 2)).Shuffle(len(leaves), func(i, j int) { leaves[i], leaves[j] = leaves[j], leaves[i] })
	sample, good := readFile(t, "testdata/leaf-sample.tsv"), 0
	for _, c := range leaves[:min(len(leaves), 100)] {
		row := fmt.Sprintf("\n%s\t%s\t", c.Dimension, c.Name)
		if strings.Contains(sample, row+"good") {
			good++
		} else if !strings.Contains(sample, row) {
			t.Logf("no label:%s", row)
		}
	}
	if t.Logf("%d of 100 are good", good); good < 85 {
		t.Error("fewer than 85 sampled leaves are good")
	}
}

func TestStarterReferencesExist(t *testing.T) {
	catalogue := readFile(t, testenv.Data(t, "catalogues", "ATLAS-v5.6.1.yaml"))
	agentic := readFile(t, testenv.Data(t, "owasp", "owasp_agentic_top10_simplified.json"))
	files, err := os.ReadDir(testenv.Data(t, "owasp", "llm-2025"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range Starter().Concepts() {
		for _, reference := range c.References {
			list, rest, _ := strings.Cut(reference, " ")
			id, year, _ := strings.Cut(rest, ":")
			var found bool
			switch list + year {
			case "ATLAS2026":
				found = strings.Contains(catalogue, "id: "+id+"\n")
			case "OWASP2026":
				found = strings.Contains(agentic, `"id": "`+id+`"`)
			case "OWASP2025":
				found = slices.ContainsFunc(files, func(f os.DirEntry) bool { return strings.HasPrefix(f.Name(), id+"_") })
			}
			if !found {
				t.Errorf("%s: %s is in no catalogue", c.ID, reference)
			}
		}
	}
}

func BenchmarkGrow(b *testing.B) {
	sources, _ := abstracts(b, "agent-security-abstracts.jsonl")
	for _, step := range []int{10, 1} {
		var some []Source
		for i := 0; i < len(sources)/10*10; i += step {
			some = append(some, sources[i])
		}
		b.Run(fmt.Sprint(len(some)), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Bare().Grow(some, GrowOptions{})
			}
		})
	}
}
