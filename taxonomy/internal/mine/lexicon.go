package mine

import (
	_ "embed" // for the word lists
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/words"
)

var (
	//go:embed words.yaml
	wordsYAML []byte
	//go:embed groups.yaml
	groupsYAML []byte
)

// class is a set of the parts that a word can play. words.yaml describes each.
type class uint64

const (
	stop class = 1 << iota
	verb
	generic
	genericEnding
	broad
	needsObject
	planting
	matter
	opposed
	defence
	attack
	attackKind
	attackList
	harmList
	placeList
	attackBefore
	harmBefore
	harmVerb
	counter
	naming
	attacker
	means
	beforeVerb
	authors
	contrast
	hostile
	artefact
	harmful
	deed
	adjective
	place
	placeAdjective
	notPlace
	security
	// head is a noun that makes its modifier a concept, and weakHead one that only places it.
	head
	weakHead
	// placeCue is a word of an environment heading, and placeNoun one that stands alone.
	placeCue
	placeNoun
)

// Group is a heading under which concepts are placed.
type Group struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Dimension string `json:"dimension"`
	// Starter is the starter concept that stands in for the heading, if any.
	Starter string `json:"starter"`
}

type heading struct {
	Group
	Heads         string `json:"heads"`
	Weak          string `json:"weak"`
	Cues          string `json:"cues"`
	ForAdjectives bool   `json:"for_adjectives"`
	Fallback      bool   `json:"fallback"`
}

type lexicon struct {
	classes                        map[string]class
	same, sameHead, kin, samePlace map[string]string
	otherHeads                     map[string][]string
	acts                           map[string]string
	adjectiveEndings               []string
	harmPrefixes                   []string
	work, target                   []string
	headings                       []*heading
	// byHead gives the heading of a method's or risk's head noun, and byCue those of a cue.
	byHead map[string]*heading
	byCue  map[string][]*heading
}

var loadLexicon = sync.OnceValue(func() *lexicon {
	var lists map[string]any
	var rest struct {
		Work, Target, Same, Kin []string
		SameHead                []string `json:"same_head"`
		SamePlace               []string `json:"same_place"`
		Acts                    map[string]string
	}
	l := &lexicon{classes: map[string]class{}, acts: map[string]string{}, byHead: map[string]*heading{}, byCue: map[string][]*heading{}}
	mustDecode(wordsYAML, &lists)
	mustDecode(wordsYAML, &rest)
	mustDecode(groupsYAML, &l.headings)
	list := func(name string) string { text, _ := lists[name].(string); return text }
	for name, c := range map[string]class{
		"stop": stop, "verb_forms": verb, "generic": generic, "generic_ending": genericEnding, "broad": broad, "defence": defence,
		"attack": attack, "attack_kind": attackKind, "attack_list": attackList, "harm_list": harmList, "place_list": placeList,
		"attack_before": attackBefore, "harm_before": harmBefore, "harm_verb": harmVerb, "naming": naming, "attacker": attacker, "means": means, "before_verb": beforeVerb, "authors": authors, "contrast": contrast,
		"hostile": hostile, "artefact": artefact, "harmful": harmful, "deed": deed, "adjective": adjective, "place": place,
		"place_adjective": placeAdjective, "not_place": notPlace, "security": security,
		"needs_object": needsObject, "planting": planting, "matter": matter, "opposed": opposed,
	} {
		l.mark(c, strings.Fields(list(name)))
	}
	l.mark(verb, inflect(list("verb")))
	l.mark(counter, inflect(list("counter")))
	l.adjectiveEndings, l.harmPrefixes = strings.Fields(list("adjective_ending")), strings.Fields(list("harm_prefix"))
	l.work, l.target, l.same, l.sameHead = rest.Work, rest.Target, synonyms(rest.Same), synonyms(rest.SameHead)
	l.kin, l.samePlace = synonyms(rest.Kin), synonyms(rest.SamePlace)
	for noun, verbs := range rest.Acts {
		for _, form := range inflect(verbs) {
			l.acts[form] = noun
		}
	}
	for _, h := range l.headings {
		l.addHeading(h)
	}
	l.otherHeads = map[string][]string{}
	for _, row := range rest.SameHead {
		all := strings.Fields(row)
		l.otherHeads[all[0]] = all[1:]
		l.mark(l.classes[all[0]]&(head|weakHead|artefact|deed), all[1:])
		for _, other := range all[1:] {
			l.byHead[other] = l.byHead[all[0]]
		}
	}
	return l
})

func mustDecode(data []byte, into any) {
	if err := textfile.Decode("word lists", data, into); err != nil {
		panic("mine: embedded data: " + err.Error())
	}
}

func (l *lexicon) mark(c class, list []string) {
	for _, text := range list {
		l.classes[text] |= c
	}
}

func (l *lexicon) addHeading(h *heading) {
	heads, weak, cues := strings.Fields(h.Heads), strings.Fields(h.Weak), strings.Fields(h.Cues)
	if h.Dimension == Environment {
		cues = append(cues, weak...)
		l.mark(placeCue, cues)
		l.mark(placeNoun, weak)
	} else {
		l.mark(head, heads)
		l.mark(weakHead, weak)
		for _, noun := range slices.Concat(heads, weak) {
			l.byHead[noun] = h
		}
	}
	for _, cue := range cues {
		l.byCue[cue] = append(l.byCue[cue], h)
	}
}

func synonyms(rows []string) map[string]string {
	first := map[string]string{}
	for _, row := range rows {
		all := strings.Fields(row)
		for _, other := range all[1:] {
			first[other] = all[0]
		}
	}
	return first
}

// inflect returns the regular forms of verbs, and some non-words that do no harm.
func inflect(verbs string) []string {
	var forms []string
	for v := range strings.FieldsSeq(verbs) {
		stem, y, doubled := strings.TrimSuffix(v, "e"), strings.TrimSuffix(v, "y"), v+v[len(v)-1:]
		forms = append(forms, v, v+"s", stem+"es", stem+"ed", stem+"ing", y+"ies", y+"ied", doubled+"ed", doubled+"ing")
	}
	return forms
}

// word is what the lexicon knows about one spelling.
type word struct {
	// text stands for the word and its synonyms, and shown is the word itself in the singular.
	text, shown string
	classes     class
	plural      bool
	// act is the head noun that the word spells out as a verb.
	act string
}

func (w *word) is(c class) bool { return w.classes&c != 0 }

// vocabulary remembers the words of one corpus.
type vocabulary struct {
	*lexicon
	known    map[string]*word
	spelling *strings.Replacer
}

func newVocabulary() *vocabulary {
	return &vocabulary{loadLexicon(), map[string]*word{}, strings.NewReplacer("isation", "ization", "orised", "orized", "alised", "alized")}
}

// word looks up a spelling in lower case.
func (v *vocabulary) word(lower string) *word {
	if w, ok := v.known[lower]; ok {
		return w
	}
	spelt := v.spelling.Replace(lower)
	w := &word{shown: spelt, classes: v.classes[spelt], act: v.acts[spelt]}
	if !w.is(stop) && !strings.HasSuffix(spelt, "ics") && !w.is(placeCue) {
		w.shown = words.Singular(spelt)
	}
	if one, ok := strings.CutSuffix(spelt, "ases"); ok && words.Singular(one+"as") == one+"as" {
		w.shown = one + "as"
	}
	w.text, w.plural = w.shown, w.shown != spelt
	if first, ok := v.same[w.text]; ok {
		w.text = first
	}
	w.classes |= (v.classes[w.shown] | v.classes[w.text]) &^ stop
	if len(spelt) > 5 && strings.HasSuffix(spelt, "ly") && !slices.Contains([]string{"supply", "anomaly", "assembly", "family"}, spelt) {
		w.classes |= stop
	}
	v.known[lower] = w
	return w
}

func (l *lexicon) isAdjective(text string) bool {
	if l.classes[text]&adjective != 0 {
		return true
	}
	return l.classes[text]&(head|weakHead|broad) == 0 && len(text) > 4 &&
		slices.ContainsFunc(l.adjectiveEndings, func(ending string) bool { return strings.HasSuffix(text, ending) })
}
