package taxonomy_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/taxonomy"
)

func sourceProse(seed uint64, words int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	parts := make([]string, words)
	for i := range parts {
		parts[i] = fmt.Sprintf("w%d", random.IntN(300))
	}
	return strings.Join(parts, " ")
}

func paperSource(id, title, text string) taxonomy.Source {
	return taxonomy.Source{ID: id, Kind: taxonomy.KindPaper, Title: title, Text: text}
}

func TestSourceAlias(t *testing.T) {
	for want, spellings := range map[string][]string{
		"arxiv:2401.01234": {
			"2401.01234", "arXiv:2401.01234v3 [cs.CR]", "http://export.arxiv.org/pdf/2401.01234v1.pdf", "oai:arXiv.org:2401.01234",
			"https://doi.org/10.48550/arXiv.2401.01234", "https://huggingface.co/papers/2401.01234",
		},
		"arxiv:hep-th/9901001":     {"https://arxiv.org/abs/hep-th/9901001v2"},
		"doi:10.1000/a(1)":         {"10.1000/A(1)", "doi: 10.1000/a(1)", "http://dx.doi.org/10.1000%2Fa(1)"},
		"cve:cve-2024-1234":        {"CVE-2024-1234"},
		"ghsa:ghsa-aaaa-bbbb-cccc": {"GHSA-aaaa-bbbb-cccc"},
		"":                         {"", "17", "2499.01234", "https://example.org/2401.01234"},
	} {
		for _, spelling := range spellings {
			if got := taxonomy.SourceAlias(spelling); got != want {
				t.Errorf("SourceAlias(%q) = %q, want %q", spelling, got, want)
			}
		}
	}
}

func TestMergeSourcesKnowsCopies(t *testing.T) {
	const long = "Hiding instructions in calendar invitations sent to assistants"
	one, two := sourceProse(1, 150), sourceProse(2, 150)
	advisory := func(id, text string, aliases ...string) taxonomy.Source {
		return taxonomy.Source{ID: id, Kind: taxonomy.KindAdvisory, Title: long, Text: text, Aliases: aliases}
	}
	entry := func(id string) taxonomy.Source {
		return taxonomy.Source{ID: id, Kind: taxonomy.KindRiskEntry, Title: "Prompt Injection"}
	}
	for _, c := range []struct {
		name string
		a, b taxonomy.Source
		want int
	}{
		{"versions", paperSource("2401.01234v1", "Old", one), paperSource("arXiv:2401.01234v2", "New", two), 1},
		{"one text", paperSource("a", "First", one), paperSource("b", "Second", strings.ToUpper(one)+"."), 1},
		{"small edit", paperSource("a", "First", one), paperSource("b", "Second", "Mirror: "+one+" (copy)"), 1},
		{"long title", paperSource("a", long, one), paperSource("b", strings.ToLower(long)+"!", ""), 1},
		{"generic title", paperSource("a", "A Survey of Prompt Injection", one), paperSource("b", "A Survey of Prompt Injection", two), 2},
		{"generic title alone", paperSource("a", "Editorial", ""), paperSource("b", "Editorial", ""), 2},
		{"half shared", paperSource("a", "First", one), paperSource("b", "Second", one[:len(one)/2]+two[len(two)/2:]), 2},
		{"row numbers", paperSource("1", "Notes", one), paperSource("1", "Notes", two), 2},
		{"advisory alias", advisory("GO-2024-1", one, "cve:cve-2024-1234"), advisory("CVE-2024-1234", two), 1},
		{"advisory template", advisory("CVE-2024-1234", one+" alpha"), advisory("CVE-2024-1235", one+" beta"), 2},
		{"editions of a list", entry("LLM01:2025"), entry("LLM01:2026"), 2},
	} {
		merged, added := taxonomy.MergeSources(nil, []taxonomy.Source{c.a, c.b})
		if len(merged) != c.want || added != c.want || c.want == 2 && merged[0].ID == merged[1].ID {
			t.Errorf("%s: got %d sources, %d added; want %d with ids of their own", c.name, len(merged), added, c.want)
		}
	}
}

func TestMergeSourcesKeepsTheBestOfEach(t *testing.T) {
	merged, _ := taxonomy.MergeSources(nil, []taxonomy.Source{
		{ID: "key", Aliases: []string{"arxiv:2401.01234"}, Title: "New", Text: "Short.", Edition: "v002", Year: 2025},
		{ID: "2401.01234", Title: "Old", Text: "A longer text.", Edition: "v001", Year: 2024},
	})
	if s := merged[0]; len(merged) != 1 || s.ID != "2401.01234" || s.Title != "New" || s.Year != 2024 {
		t.Errorf("got %+v", merged)
	}
}

func throughGraph(sources []taxonomy.Source) []taxonomy.Source {
	var nodes []graph.Node
	for _, s := range sources {
		nodes = append(nodes, s.Node())
	}
	return taxonomy.ReadSources(graph.NewSnapshot(1, nodes, nil))
}

func TestMergeSourcesIgnoresOrderAndGrouping(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		pick := func(options ...string) string { return options[random.IntN(len(options))] }
		records := make([]taxonomy.Source, 20)
		for i := range records {
			records[i] = taxonomy.Source{
				ID: pick("1", "2", "", "2401.01234", "2401.01234v2", "10.1000/x"), Kind: taxonomy.SourceKind(pick("paper", "paper", "advisory", "technique")),
				Title: pick("A", "B", sourceProse(3, 12)), Text: pick("", "Short.", sourceProse(random.Uint64N(12), 30)), Year: random.IntN(3),
				URL: pick("", "https://a.example", "https://b.example"), Edition: pick("", "v001"), Parent: pick("", "P"), Tactics: []string{pick("x", "y")},
			}
		}
		want, _ := taxonomy.MergeSources(nil, records)
		random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		var got []taxonomy.Source
		for part := range slices.Chunk(records, 1+random.IntN(5)) {
			got, _ = taxonomy.MergeSources(throughGraph(got), part)
		}
		again, added := taxonomy.MergeSources(got, records)
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(again, want) || added != 0 {
			t.Fatalf("seed %d: %d added again\n got %+v\nwant %+v", seed, added, got, want)
		}
	}
}
