package mine

import (
	"cmp"
	_ "embed" // for the thesaurus
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:embed harms.yaml
var harmsYAML []byte

// damage is something bad that can be done to an asset. harms.yaml describes the fields of both.
type damage struct {
	Heading, Nouns, Verbs, Mild, Like string
	Open                              bool
}

func (d *damage) id() string { return strings.Fields(d.Nouns)[0] }

type asset struct{ Name, Suffers, Any, Heading, Words string }

// harm is a risk as the thesaurus knows it.
type harm struct{ name, heading string }

// key is the id of the harm's concept.
func (h harm) key() string { return strings.ReplaceAll(h.name, " ", "-") }

// use is a word's meaning as a verb.
type use struct {
	*damage
	mild bool
}

type thesaurus struct {
	containers, activities, guarded, ambiguous, sinister []string
	byNoun                                               map[string]*damage
	byVerb                                               map[string][]use
	// byAsset gives the harms of an asset's phrase, by damage. Its words are joined by spaces.
	byAsset map[string]map[string]harm
	plain   trie[harm]
}

// maxAssetWords is the length of the longest phrase for an asset.
const maxAssetWords = 3

var loadThesaurus = sync.OnceValue(func() *thesaurus {
	var file struct {
		Containers, Activities, Guarded, Ambiguous, Sinister string
		Damages                                              []*damage
		Assets                                               []asset
		Plain                                                map[string][]string
	}
	mustDecode(harmsYAML, &file)
	t := &thesaurus{
		containers: strings.Fields(file.Containers), guarded: strings.Fields(file.Guarded), ambiguous: strings.Fields(file.Ambiguous),
		activities: strings.Fields(file.Activities), sinister: strings.Fields(file.Sinister),
		byNoun: map[string]*damage{}, byVerb: map[string][]use{}, byAsset: map[string]map[string]harm{},
	}
	for _, d := range file.Damages {
		for noun := range strings.FieldsSeq(d.Nouns) {
			t.byNoun[noun] = d
		}
		for i, verbs := range []string{d.Verbs, d.Mild} {
			for _, form := range slices.Compact(slices.Sorted(slices.Values(inflect(verbs)))) {
				t.byVerb[form] = append(t.byVerb[form], use{d, i == 1})
			}
		}
	}
	for _, a := range file.Assets {
		t.addAsset(a)
	}
	v := newVocabulary()
	for _, heading := range slices.Sorted(maps.Keys(file.Plain)) {
		for _, row := range file.Plain[heading] {
			phrases := strings.Split(row, ", ")
			for _, phrase := range phrases {
				t.plain.add(texts(v.sentence(phrase).tokens), harm{phrases[0], heading})
			}
		}
	}
	return t
})

func (t *thesaurus) addAsset(a asset) {
	harms := map[string]harm{}
	for noun := range strings.FieldsSeq(a.Suffers) {
		d := t.byNoun[noun]
		harms[d.id()] = harm{a.Name + " " + noun, cmp.Or(a.Heading, d.Heading)}
		for other := range strings.FieldsSeq(a.Any + " " + d.Like) {
			harms[other] = cmp.Or(harms[other], harms[d.id()])
		}
	}
	for phrase := range strings.SplitSeq(a.Words, ", ") {
		for _, container := range t.containers {
			whole := strings.Replace(phrase, "*", container, 1)
			if t.byAsset[whole] == nil {
				t.byAsset[whole] = map[string]harm{}
			}
			maps.Copy(t.byAsset[whole], harms)
		}
	}
}
