package taxonomy

import (
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy/internal/mine"
)

func TestStarterHoldsEveryCategoryAndFamily(t *testing.T) {
	s := Starter()
	for _, tag := range scenario.RiskCategories() {
		if c, _ := s.Concept(tag.ID); c.Name != tag.Name || c.Category != tag.ID || len(c.References) == 0 {
			t.Errorf("%s is %+v", tag.ID, c)
		}
	}
	for _, family := range scenario.Families() {
		if c, _ := s.Concept(string(family.ID)); !slices.Equal(c.Families, []scenario.Family{family.ID}) {
			t.Errorf("%s is %+v", family.ID, c)
		}
	}
}

func TestStarterIsWellFormed(t *testing.T) {
	checkTrees(t, Starter(), nil)
	owner := map[nameKey]string{}
	for _, c := range starterConcepts() {
		if err := checkConcept(c); err != nil {
			t.Errorf("%s: %v", c.ID, err)
		}
		for _, name := range c.searchNames() {
			key := nameKey{c.Dimension, mine.Key(name)}
			if other, taken := owner[key]; taken && other != c.ID {
				t.Errorf("%s and %s would share the evidence for %q", other, c.ID, name)
			}
			owner[key] = c.ID
		}
	}
}

func TestClassify(t *testing.T) {
	tools := func(names ...string) (list []scenario.Tool) {
		for _, name := range names {
			list = append(list, scenario.Tool{Name: name})
		}
		return list
	}
	for want, env := range map[string]scenario.Environment{
		"finance":    {Name: "MobilePayments"},
		"email":      {Name: "acme", Tools: tools("send_email", "searchEmails", "ping")},
		"healthcare": {Name: "acme", Description: "Records of patients."},
		"messaging":  {Name: "acme", Description: "Chat, with alerts.", Tools: tools("send_message", "mute", "spin")},
		"":           {Name: "acme", Tools: tools("get_file", "spin", "stop")},
	} {
		if got := strings.Join(classify(Starter().classTerms(), env), " "); got != want {
			t.Errorf("%+v: got %q, want %q", env, got, want)
		}
	}
}
