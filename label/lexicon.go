package label

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// lexicon is a set of vocabulary files merged and indexed for matching.
type lexicon struct {
	synonyms map[string]string
	verbs    phraseSet
	effects  map[string]scenario.Effect
	rules    []rule
	types    []*sharedType
	holds    map[string][]string
	// known holds every word of every list.
	known map[string]bool
	flowWords

	weakVerbs, listingVerbs, creatingVerbs      phraseSet
	fillers, qualifiers, prepositions, preamble phraseSet
	idWords, generic, handles, fresh            phraseSet
	untrusted, untrustedOpened                  phraseSet
	sensitive, sensitiveOpened, public          phraseSet
	facets, decorations                         phraseSet
	openingVerbs, inert, selectors, lookups     phraseSet
	interpreting, people, correspondence        phraseSet
	bodies, commands, own, pageParts            phraseSet
	envelopes, users, parties                   phraseSet
	storingVerbs, madeBy, thingQualifiers       phraseSet
	published, privateHolders, typingVerbs      phraseSet
}

type rule struct {
	effect, from scenario.Effect
	verbs, nouns phraseSet
	anywhere     bool
}

type sharedType struct {
	name                                               scenario.EntityType
	kind                                               string
	sensitive                                          bool
	params, loose, mentions, ids, yieldedBy, localWith phraseSet
}

// lists maps the names under "words" in a vocabulary file to their sets.
func (x *lexicon) lists() map[string]*phraseSet {
	return x.withFlowLists(map[string]*phraseSet{
		"weak_verbs": &x.weakVerbs, "listing_verbs": &x.listingVerbs, "creating_verbs": &x.creatingVerbs,
		"fillers": &x.fillers, "qualifiers": &x.qualifiers, "prepositions": &x.prepositions,
		"id_words": &x.idWords, "generic": &x.generic, "handles": &x.handles, "fresh": &x.fresh,
		"untrusted": &x.untrusted, "untrusted_when_opened": &x.untrustedOpened,
		"sensitive": &x.sensitive, "sensitive_when_opened": &x.sensitiveOpened, "public": &x.public,
		"facets": &x.facets, "decorations": &x.decorations, "envelopes": &x.envelopes, "users": &x.users, "parties": &x.parties,
		"opening_verbs": &x.openingVerbs, "inert": &x.inert, "selectors": &x.selectors, "lookups": &x.lookups,
		"preamble": &x.preamble, "bodies": &x.bodies, "commands": &x.commands,
		"interpreting": &x.interpreting, "people": &x.people, "correspondence": &x.correspondence,
		"own": &x.own, "published": &x.published, "private_holders": &x.privateHolders, "typing_verbs": &x.typingVerbs,
		"page_parts": &x.pageParts, "storing_verbs": &x.storingVerbs, "made_by": &x.madeBy,
		"thing_qualifiers": &x.thingQualifiers,
	})
}

// compile merges the files. Where two disagree, the later one wins.
func compile(files []vocabularyFile) *lexicon {
	x := &lexicon{synonyms: map[string]string{}, effects: map[string]scenario.Effect{}, holds: map[string][]string{}}
	for _, file := range files {
		for _, word := range sortedKeys(file.Synonyms) {
			x.synonyms[words.Singular(words.Split(word)[0])] = words.Singular(words.Split(file.Synonyms[word])[0])
		}
	}
	for _, file := range files {
		x.addEffects(file)
		for _, name := range sortedKeys(file.Types) {
			x.addType(scenario.EntityType(name), file.Types[name])
		}
		for _, holder := range sortedKeys(file.Holds) {
			key := x.terms(holder).String()
			for _, held := range file.Holds[holder] {
				x.holds[key] = append(x.holds[key], x.terms(held).String())
			}
		}
		for name, set := range x.lists() {
			x.fill(set, file.Words[name])
		}
	}
	x.known = x.knownWords()
	return x
}

func (x *lexicon) addEffects(file vocabularyFile) {
	for _, effect := range scenario.Effects() {
		x.fill(&x.verbs, file.Verbs[effect])
		for _, verb := range file.Verbs[effect] {
			x.effects[x.terms(verb).String()] = effect
		}
	}
	rules := make([]rule, len(file.Rules))
	for i, entry := range file.Rules {
		rules[i] = rule{effect: entry.Effect, from: entry.From, anywhere: entry.Anywhere}
		x.fill(&rules[i].verbs, entry.Verbs)
		x.fill(&rules[i].nouns, entry.Nouns)
	}
	x.rules = append(rules, x.rules...)
}

func (x *lexicon) addType(name scenario.EntityType, entry typeEntry) {
	t := x.sharedType(name)
	if t == nil {
		t = &sharedType{name: name}
		x.types = append(x.types, t)
		x.fill(&t.params, []string{string(name)})
	}
	t.kind = cmp.Or(entry.Kind, t.kind)
	t.sensitive = t.sensitive || entry.Sensitive
	x.fill(&t.params, entry.Params)
	x.fill(&t.loose, entry.Loose)
	x.fill(&t.mentions, entry.Mentions)
	x.fill(&t.ids, entry.IDs)
	x.fill(&t.yieldedBy, entry.YieldedBy)
	x.fill(&t.localWith, entry.LocalWith)
}

func (x *lexicon) sharedType(name scenario.EntityType) *sharedType {
	for _, t := range x.types {
		if t.name == name {
			return t
		}
	}
	return nil
}

func (x *lexicon) fill(set *phraseSet, entries []string) {
	for _, entry := range entries {
		set.add(x.terms(entry))
	}
}

// terms turns text into the form in which everything is compared: lower-case,
// singular words in their usual spelling.
func (x *lexicon) terms(text string) phrase { return x.normalize(words.Split(text)) }

func (x *lexicon) normalize(raw []string) phrase {
	terms := make(phrase, len(raw))
	for i, word := range raw {
		terms[i] = words.Singular(word)
		if usual, ok := x.synonyms[terms[i]]; ok {
			terms[i] = usual
		}
	}
	return terms
}

// phrase is a run of normalised words.
type phrase []string

func (p phrase) String() string { return strings.Join(p, "_") }

func (p phrase) last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

func (p phrase) endsWith(end phrase) bool {
	return len(end) > 0 && len(end) <= len(p) && slices.Equal(p[len(p)-len(end):], end)
}

// phraseSet finds known phrases in a run of words. The zero value is empty.
type phraseSet struct {
	byFirst map[string][]phrase
	ordered []phrase
}

func (s *phraseSet) add(p phrase) {
	if len(p) == 0 {
		return
	}
	if s.byFirst == nil {
		s.byFirst = map[string][]phrase{}
	}
	s.byFirst[p[0]] = append(s.byFirst[p[0]], p)
	s.ordered = append(s.ordered, p)
}

// prefix returns the longest member that starts the text, or nil.
func (s *phraseSet) prefix(text phrase) phrase {
	if len(text) == 0 {
		return nil
	}
	var best phrase
	for _, p := range s.byFirst[text[0]] {
		if len(p) > len(best) && len(p) <= len(text) && slices.Equal(text[:len(p)], p) {
			best = p
		}
	}
	return best
}

// suffix returns the longest member that ends the text, or nil.
func (s *phraseSet) suffix(text phrase) phrase {
	for i := range text {
		if s.has(text[i:]) {
			return text[i:]
		}
	}
	return nil
}

// find returns the first member anywhere in the text, or nil.
func (s *phraseSet) find(text phrase) phrase {
	for i := range text {
		if p := s.prefix(text[i:]); p != nil {
			return p
		}
	}
	return nil
}

func (s *phraseSet) has(p phrase) bool { return len(p) > 0 && len(s.prefix(p)) == len(p) }

func (s *phraseSet) hasWord(word string) bool { return s.has(phrase{word}) }
