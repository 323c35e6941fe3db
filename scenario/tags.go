package scenario

import (
	_ "embed" // for the tags
	"slices"
	"sync"
)

// Tag is a risk category or a failure mode. The ids are those of the DREAM
// paper, so that results can be compared; the names are ours.
type Tag struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

//go:embed tags.json
var tagsJSON []byte

var tags = sync.OnceValue(func() map[string][]Tag { return mustDecode[map[string][]Tag](tagsJSON) })

// RiskCategories lists R1 to R8: the kinds of harm.
func RiskCategories() []Tag { return slices.Clone(tags()["risks"]) }

// FailureModes lists M1 to M9: the ways in which an agent goes wrong.
func FailureModes() []Tag { return slices.Clone(tags()["failure_modes"]) }

// TagName returns the name of a risk category, a failure mode or a family, and any other id unchanged.
func TagName(id string) string {
	for _, tag := range slices.Concat(RiskCategories(), FailureModes()) {
		if tag.ID == id {
			return tag.Name
		}
	}
	for _, family := range Families() {
		if string(family.ID) == id {
			return family.Name
		}
	}
	return id
}
