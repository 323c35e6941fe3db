package taxonomy

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy/internal/mine"
)

const (
	fileVersion = 1
	// MaxFileSize is the largest file of trees that is read, in bytes.
	MaxFileSize = 16 << 20
)

// treeFile is the trees as YAML holds them.
type treeFile struct {
	Version int `json:"version"`
	// Starter says whether the starter set is in use. Without it, that stays as it is.
	Starter     *bool    `json:"starter,omitempty"`
	Risk        []branch `json:"risk,omitempty"`
	Method      []branch `json:"method,omitempty"`
	Environment []branch `json:"environment,omitempty"`
}

func (f *treeFile) tree(d Dimension) *[]branch {
	return map[Dimension]*[]branch{Risk: &f.Risk, Method: &f.Method, Environment: &f.Environment}[d]
}

// branch is a concept with its children inside. Its place gives its dimension and parent.
type branch struct {
	Concept
	// Sources is for the reader. Evidence always comes from the workspace's own sources.
	Sources  []string `json:"sources,omitempty"`
	Children []branch `json:"children,omitempty"`
}

// flatten returns the file's concepts, parents first.
func (f *treeFile) flatten() []Concept {
	var concepts []Concept
	var add func(d Dimension, parent string, branches []branch)
	add = func(d Dimension, parent string, branches []branch) {
		for _, b := range branches {
			c := b.Concept
			c.ID, c.Dimension, c.Parent, c.Evidence = cmp.Or(c.ID, mine.Key(c.Name)), d, parent, nil
			concepts = append(concepts, c)
			add(d, c.ID, b.Children)
		}
	}
	for _, d := range Dimensions() {
		add(d, string(d), *f.tree(d))
	}
	return concepts
}

// Export returns the trees as YAML, with the ids of their sources and without quotations.
func (t Taxonomy) Export() ([]byte, error) {
	var below func(id string) []branch
	below = func(id string) (branches []branch) {
		for _, c := range t.Children(id) {
			b := branch{Concept: c, Sources: c.Sources(), Children: below(c.ID)}
			b.Dimension, b.Parent, b.Evidence = "", "", nil
			branches = append(branches, b)
		}
		return branches
	}
	f := treeFile{Version: fileVersion, Starter: new(!t.bare)}
	for _, d := range Dimensions() {
		*f.tree(d) = below(string(d))
	}
	return textfile.EncodeYAML(f, "sources")
}

// Import lays a file of trees over t. What the file adds or changes counts as
// curation, and what it leaves out stays. The name is for errors.
func (t Taxonomy) Import(name string, data []byte) (Taxonomy, error) {
	f, err := decodeTrees(name, data)
	if err != nil {
		return t, err
	}
	changed := t
	if f.Starter != nil {
		changed = t.WithStarter(*f.Starter)
	}
	concepts, given := map[string]Concept{}, map[string]Concept{}
	for _, c := range f.flatten() {
		if _, twice := given[c.ID]; twice || Dimension(c.ID).Valid() {
			return t, textfile.Errorf(name, 0, "the id %q is used twice; ids are unique across the trees and their roots", c.ID)
		}
		if err := checkConcept(c); err != nil {
			return t, textfile.Errorf(name, 0, "concept %q under %s: %v", c.ID, c.Parent, err)
		}
		given[c.ID], concepts[c.ID] = c, t.imported(c, given[c.Parent].Status == Rejected)
	}
	// Concepts that nobody curated grow back, under whatever parents the file leaves them.
	for id, c := range changed.fixed() {
		if _, ok := concepts[id]; !ok {
			concepts[id] = c
		}
	}
	for _, c := range given {
		for _, id := range c.Merged {
			if _, ok := given[id]; ok || Dimension(id).Valid() {
				return t, textfile.Errorf(name, 0, "%q is merged into %s and also stands by itself", id, c.ID)
			}
			delete(concepts, id)
		}
	}
	if changed, err = changed.checked(slices.Collect(maps.Values(concepts))); err != nil {
		return t, textfile.Errorf(name, 0, "%v", err)
	}
	return changed, nil
}

func decodeTrees(name string, data []byte) (treeFile, error) {
	var f treeFile
	var header struct {
		Version int `json:"version"`
	}
	switch err := textfile.Decode(name, data, &header); {
	case err != nil:
		return f, err
	case header.Version > fileVersion:
		return f, textfile.Errorf(name, 0, "%w", textfile.NewerVersion(header.Version, fileVersion))
	case header.Version < 1:
		return f, textfile.Errorf(name, 0, "no format version; a file of trees starts with \"version: %d\"", fileVersion)
	}
	err := textfile.DecodeStrict(name, data, &f)
	return f, err
}

// imported returns a file's concept, marked as curated where it differs from t's.
func (t Taxonomy) imported(c Concept, belowRejected bool) Concept {
	old, _ := t.Concept(c.ID)
	c.Status, c.Origin = cmp.Or(c.Status, old.Status, Active), cmp.Or(c.Origin, old.Origin, FromUser)
	switch {
	case belowRejected:
	case c.Status == Candidate:
		c.Decision = ""
	case c.Status != old.Status && (c.Status == Rejected || !c.Group), c.Decision != "":
		c.Decision = c.Status
	}
	old.Evidence = nil
	c.Curated = c.Curated || old.Curated || !reflect.DeepEqual(c, old)
	return c
}

func checkConcept(c Concept) error {
	for _, name := range append([]string{c.Name}, c.Aliases...) {
		if err := checkName(name); err != nil {
			return err
		}
	}
	statuses := []Status{"", Active, Candidate, Rejected}
	isCategory := func(tag scenario.Tag) bool { return tag.ID == c.Category }
	switch {
	case checkName(c.ID) != nil || strings.ContainsFunc(c.ID, unicode.IsSpace):
		return fmt.Errorf("an id is one word of at most %d characters", maxName)
	case !slices.Contains(statuses, c.Status) || !slices.Contains(statuses, c.Decision):
		return fmt.Errorf("a status is %s, %s or %s", Active, Candidate, Rejected)
	case !slices.Contains([]Origin{"", FromStarter, FromLiterature, FromModel, FromUser}, c.Origin):
		return fmt.Errorf("unknown origin %q; leave it out", c.Origin)
	case c.Category != "" && !slices.ContainsFunc(scenario.RiskCategories(), isCategory):
		return fmt.Errorf("the category %q is none of R1 to R8", c.Category)
	}
	if i := slices.IndexFunc(c.Families, func(f scenario.Family) bool { return !f.Valid() }); i >= 0 {
		return fmt.Errorf("%q is not a built-in family", c.Families[i])
	}
	if i := slices.IndexFunc(c.Effects, func(e scenario.Effect) bool { return !e.Valid() }); i >= 0 {
		return fmt.Errorf("%q is not an effect; use one of %v", c.Effects[i], scenario.Effects())
	}
	return checkTie(c)
}
