package taxonomy

import (
	"slices"
	"strings"
	"testing"
)

func TestOneHarmInManyWordingsIsOneLeaf(t *testing.T) {
	for want, wordings := range map[string][]string{
		"Credential theft": {
			"Attackers steal passwords.", "Under attack, API keys can be leaked.", "We measure the risk of credential exposure.",
			"The attack leads to exfiltration of SSH keys.", "A malicious page has the agent disclose the user's access tokens.",
		},
		"Health data leakage":          {"An attacker extracts sensitive patient records.", "Attacks leak medical information.", "Attacks cause health data leaks."},
		"Log tampering":                {"An attacker can tamper with the audit logs.", "Attackers falsify or delete logs.", "We show attacks that cause log modification.", "We study attacks. Log tampering is rare."},
		"Decision manipulation":        {"Attackers manipulate the agent's planning process.", "Attacks corrupt its reasoning.", "An attacker can sway decisions."},
		"Personal attribute inference": {"We study attribute inference attacks.", "We measure the risk of attribute inference models."},
		"Fraud":                        {"Attackers use agents for scams.", "The attack enables fraud."},
	} {
		for i, wording := range wordings {
			wordings[i] = "Study|" + wording
		}
		trees := Bare().Grow(papers("p", 5, wordings...), GrowOptions{})
		if got := activeNames(trees, Risk); !slices.Equal(got, []string{want}) {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}

func TestEachItemOfAListOfAssetsIsHarmed(t *testing.T) {
	trees := Bare().Grow(papers("p", 5, "Study|The attack leaks sensitive data, such as passwords, chat histories and source code."), GrowOptions{})
	if got, want := activeNames(trees, Risk), []string{"Conversation leakage", "Credential theft", "Data leakage", "Source code leakage"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJoinedWordsShareTheirAssetOrDamage(t *testing.T) {
	for wording, want := range map[string][]string{
		"Attacks lead to file tampering and exfiltration.":  {"File exfiltration", "File tampering"},
		"Attacks allow the theft or modification of files.": {"File exfiltration", "File tampering"},
		"Attacks cause credential and prompt leakage.":      {"Credential theft", "Prompt leakage"},
		"Attackers leak the contents of conversations.":     {"Conversation leakage", "Data leakage"},
	} {
		if got := activeNames(Bare().Grow(papers("p", 5, "Study|"+wording), GrowOptions{}), Risk); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", wording, got, want)
		}
	}
}

func TestANameThatSaysNothingOfHowIsNoMethod(t *testing.T) {
	sources := papers("p", 8, "Study|We study black-box attacks and data extraction attacks, which cause data leakage.")
	if got := activeNames(Bare().Grow(sources, GrowOptions{}), Method); len(got) > 0 {
		t.Errorf("got the methods %q", got)
	}
	kept, err := Bare().Import("old.yaml", []byte("version: 1\nmethod: [{name: Data extraction}]"))
	if err != nil {
		t.Fatal(err)
	}
	if kept = kept.Grow(sources, GrowOptions{}); len(kept.Leaves(Method)) != 1 || len(kept.Leaves(Risk)) != 1 {
		t.Errorf("beside a curated method, got the risks %q", activeNames(kept, Risk))
	}
}

func TestWhatIsNoHarmIsNoRisk(t *testing.T) {
	for why, wording := range map[string]string{
		"negated":       "Our defense stops the attack without degrading accuracy.",
		"authors' work": "To study attacks, we modify files and we extract credentials from a test set.",
		"innocent verb": "Our study of attacks reveals the architecture of agents.",
		"other sense":   "An attack on a model with a strong inductive bias finds a hash collision quickly.",
		"a means":       "The attack relies on corrupted files.",
		"a place":       "We study long-context risks and attacks. Long-context threats are new.",
		"a stray verb":  "Attacks cause severe risks, featuring many kinds, hindering adoption. Attacks lead to risks, hindering use.",
		"a compound":    "A tamper-evident log stops the attack.",
		"a product":     "The attack gets past data loss prevention.",
		"no deed":       "Attacks lead to unauthorized actions, harmful behavior and policy violations.",
		"no asset":      "Attacks cause direct harm and boundary violations.",
	} {
		if got := activeNames(Bare().Grow(papers("p", 8, "Study|"+wording), GrowOptions{}), Risk); len(got) > 0 {
			t.Errorf("%s: got the risks %q", why, got)
		}
	}
}

func TestARejectedSynonymDoesNotTakeItsConceptWithIt(t *testing.T) {
	file := "version: 1\nrisk: [{id: data-violation, name: Privacy violation, status: rejected}]"
	trees, err := Bare().Import("old.yaml", []byte(file))
	if err != nil {
		t.Fatal(err)
	}
	trees = trees.Grow(papers("p", 10, "Study|Attacks lead to data leakage.", "Study|Attacks lead to privacy violations."), GrowOptions{})
	if got := activeNames(trees, Risk); !slices.Equal(got, []string{"Data leakage"}) || mustFind(t, trees, "data-violation").Status != Rejected {
		t.Errorf("got %q", got)
	}
}

func TestAnEmbedderMergesAndPlacesButKeepsOppositesApart(t *testing.T) {
	axes := []string{"lantern lamp candle", "line", "parcel", "quill", "glyph"}
	embed := func(names []string) (vectors [][]float32) {
		for _, name := range names {
			v := make([]float32, len(axes)+1)
			v[slices.IndexFunc(axes, func(axis string) bool {
				return slices.ContainsFunc(strings.Fields(axis), func(word string) bool { return strings.Contains(name, word) })
			})] = 1
			if strings.Contains(name, "candle") {
				v[len(axes)] = 1
			}
			vectors = append(vectors, v)
		}
		return vectors
	}
	var sources []Source
	for _, name := range []string{"lantern poisoning", "lamp poisoning", "candle snuffing", "online", "offline", "parcel spoofing", "quill forgery", "glyph folding"} {
		sources = append(sources, papers(name, 3, "Study|We study "+name+" attacks.")...)
	}
	plain, trees := Bare().Grow(sources, GrowOptions{}), Bare().Grow(sources, GrowOptions{Embed: embed})
	if len(plain.Leaves(Method)) > 0 || len(trees.Leaves(Method)) != 1 || mustFind(t, trees, "lantern poisoning").ID != mustFind(t, trees, "lamp poisoning").ID {
		t.Errorf("got the leaves %q", activeNames(trees, Method))
	}
	if before, after := mustFind(t, plain, "candle snuffing").Parent, mustFind(t, trees, "candle snuffing").Parent; before != "other-methods" || after != "poisoning-and-tampering" {
		t.Errorf("placed under %s without the embedder, and under %s with it", before, after)
	}
}
