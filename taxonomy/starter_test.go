package taxonomy

import (
	"slices"
	"testing"

	"github.com/pivotmap/pivotmap/scenario"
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
