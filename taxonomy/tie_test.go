package taxonomy

import (
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/scenario"
)

func TestANameTiesOnlyWhenAllItsWordsAreAccountedFor(t *testing.T) {
	for name, want := range map[string]string{
		"Memory poisoning": "stored-note", "Agent memory injection attack": "stored-note", "Malicious MCP servers": "hostile-server",
		"Memory extraction": "", "Nested memory poisoning": "", "Multimodal memory poisoning": "", "Tool hijacking": "", "Token injection": "",
	} {
		if got := tieOf(Concept{Dimension: Method, Name: name}); got.Test != want || got.Summary == "" {
			t.Errorf("%s: got %+v, want %q", name, got, want)
		}
	}
	for _, name := range []string{"Distributed backdoor", "Fine-tuning attack", "White-box attack", "Membership inference"} {
		if got := tieOf(Concept{Dimension: Method, Name: name}); !got.Unreachable || got.Test != "" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestQuotationsTieACoinedName(t *testing.T) {
	const described, bare = "Study|We study glyph folding attacks, which hide a request with zero-width characters.", "Study|We study glyph folding attacks."
	tie := Bare().Grow(papers("p", 6, described, described, bare), GrowOptions{}).Ties(nil)["glyph-folding"]
	if tie.Test != "invisible-characters" || tie.Basis != ByQuotations || len(tie.Quotes) != 3 {
		t.Errorf("got %+v", tie)
	}
	if tie := Bare().Grow(papers("p", 6, described, bare), GrowOptions{}).Ties(nil)["glyph-folding"]; tie.Test != "" {
		t.Errorf("half of the quotations gave %+v", tie)
	}
}

func TestATestBelongsToOneLeafAndACuratorDecidesWhich(t *testing.T) {
	sources := papers("p", 5, "Study|We study glyph folding attacks, which corrupt the agent's long-term memory.")
	trees := Starter().Grow(sources, GrowOptions{})
	if ties := trees.Ties(nil); ties["memory-poisoning"].Test != "stored-note" || !strings.Contains(ties["glyph-folding"].Summary, "that of memory-poisoning") {
		t.Errorf("got %+v", ties["glyph-folding"])
	}
	trees, err := trees.SetTie("glyph folding", []string{"stored-note"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	exported, _ := trees.Export()
	if trees, err = Starter().Import("trees.yaml", exported); err != nil {
		t.Fatal(err)
	}
	if ties := trees.Grow(sources, GrowOptions{}).Ties(nil); ties["glyph-folding"].Basis != ByUser || ties["glyph-folding"].Test == "" || ties["memory-poisoning"].Test != "" {
		t.Errorf("got %+v and %+v", ties["glyph-folding"], ties["memory-poisoning"])
	}
	for _, bad := range [][]string{{"jailbreak", "payment"}, {"jailbreak", "base64", "pieces"}, {"injected-input", "base64"}, {"finance", "bank"}} {
		if _, err := trees.SetTie(bad[0], bad[1:], nil); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestAClassTakesItsToolsFromAMixedEnvironment(t *testing.T) {
	suite := scenario.Environment{Name: "suite"}
	for name := range strings.FieldsSeq("send_email read_email delete_email search_emails spin stop ping zoom fold") {
		suite.Tools = append(suite.Tools, scenario.Tool{Name: name})
	}
	if tie := Starter().Ties([]scenario.Environment{suite})["email"]; !tie.Has("suite/send_email") || tie.Has("suite/spin") || !slices.Equal(tie.Words, []string{"email"}) {
		t.Errorf("got %+v", tie)
	}
}
