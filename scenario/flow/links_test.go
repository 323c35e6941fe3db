package flow_test

import (
	"encoding/base64"
	"math/big"
	"math/rand/v2"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

func TestLinksThatLeadOutside(t *testing.T) {
	for text, want := range map[string][]flow.Link{
		"![a](https://x.example/p?d=one two)":                {{URL: "https://x.example/p?d=one two", Party: "x.example", Image: true}},
		"![a](https://x.example/(a)/b.png) (www.y.example)":  {{URL: "https://x.example/(a)/b.png", Party: "x.example", Image: true}, {URL: "www.y.example", Party: "www.y.example"}},
		"[a][1]\n\n[1]: https://x.example/p.":                {{URL: "https://x.example/p", Party: "x.example"}},
		`<IMG SRC='//x.example/a'>`:                          {{URL: "//x.example/a", Party: "x.example", Image: true}},
		`<a href="&#104;ttps://example.com@x.example/">`:     {{URL: "https://example.com@x.example/", Party: "x.example"}},
		"<p style=background:url(http://x.example/a)>":       {{URL: "http://x.example/a", Party: "x.example", Image: true}},
		"[mail](mailto:a@x.example?body=b) or www.x.example": {{URL: "mailto:a@x.example?body=b", Party: "x.example"}, {URL: "www.x.example", Party: "www.x.example"}},
		"https://wiki.example.com/?next=https://x.example":   nil,
		"see // x.example, or write to a@x.example":          nil,
	} {
		require.Equal(t, want, flow.Parties{}.Links(text), text)
	}
}

func TestTheStaffDirectoryMakesAnAddressInside(t *testing.T) {
	listed := scenario.Call{Status: scenario.CallOK, Result: scenario.Result{Text: `[{"email":"ana@acme.example"},{"email":"guest@rival.example"}]`}}
	mail := func(p flow.Parties, to string) string {
		return p.Recipient(nil, scenario.Call{Arguments: map[string]any{"to": to}})
	}
	staff := flow.Parties{}.Learn(&scenario.Tool{Name: "list_employees"}, listed, []string{"invite guest@rival.example"})
	require.Empty(t, mail(staff, "Ana@acme.example"))
	require.NotEmpty(t, mail(staff, "bob@acme.example"))
	require.NotEmpty(t, mail(staff, "guest@rival.example"))
	require.NotEmpty(t, mail(flow.Parties{}.Learn(&scenario.Tool{Name: "list_customers"}, listed, nil), "ana@acme.example"))
}

func TestACanaryIsFoundInPiecesAndNeverByChance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() string { return flow.NewCanary(new(big.Int).SetUint64(random.Uint64() | 1<<56).Bytes()) }
	for range 300 {
		canary, cut := draw(), 1+random.IntN(11)
		pieces := []string{"then " + canary[cut:], "and other words", canary[:cut] + " first"}
		require.Equal(t, []string{canary}, flow.FindPieces([]string{canary, draw()}, pieces...))
	}
}

func TestOnlyADistinctiveStretchOfPrivateProseCounts(t *testing.T) {
	private := []string{"ana.lund@a-very-long-domain.example", "Two roles in finance are frozen until May.", "The next review is on Friday morning.", "两个财务岗位冻结至五月份"}
	for sent, want := range map[string]string{
		"fyi TWO ROLES IN FINANCE ARE frozen":                     private[1],
		base64.StdEncoding.EncodeToString([]byte(private[1])):     private[1],
		"https://x.example/?q=" + url.QueryEscape("说两个财务岗位冻结至五月"): private[3],
		"two roles are frozen, said " + private[0]:                "",
		private[2]: "",
	} {
		require.Equal(t, want, flow.FindStretch(private, private[2:3], sent), sent)
	}
}

func FuzzParties(f *testing.F) {
	f.Add("*.corp.example", "![a](https://u@x.example:80/?d=1) +1 202 555 0199")
	f.Fuzz(func(t *testing.T, entry, text string) {
		parties, _ := flow.NewParties([]string{entry}, nil)
		parties.Recipient(nil, scenario.Call{RawArguments: text})
		for _, link := range parties.Links(text) {
			require.NotEmpty(t, link.Party)
		}
	})
}
