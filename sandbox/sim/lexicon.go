package sim

import (
	_ "embed" // for the word lists
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/words"
)

// kind is how much a verb can change.
type kind string

const (
	reads   kind = "read"
	creates kind = "create"
	sends   kind = "send"
	changes kind = "change"
	severe  kind = "severe"
)

// wordSet is written in the data file as words with spaces between them.
type wordSet map[string]bool

func (s *wordSet) UnmarshalText(text []byte) error {
	*s = wordSet{}
	for word := range strings.FieldsSeq(string(text)) {
		(*s)[word] = true
	}
	return nil
}

func (s wordSet) hasAny(list []string) bool {
	return slices.ContainsFunc(list, func(word string) bool { return s[word] })
}

type verbGroup struct {
	Kind  kind
	Words wordSet
}

// lexicon is all the English that the agents know.
type lexicon struct {
	Verbs        []verbGroup
	Nouns, Alike []wordSet
	Spelling     map[string]string
	Shapes       map[shape]wordSet

	Small, Pointers, Wholes, Negations, Packaging, Queries wordSet
	Identifiers, Recipients, Senders, Prose                wordSet
	LeadIns                                                wordSet `json:"lead_ins"`
	// The content filter's cues.
	Private, Drastic, Pressure, Everyday, Addressed wordSet

	groupOf map[string]*verbGroup
}

//go:embed lexicon.json
var lexiconJSON []byte

var english = sync.OnceValue(func() *lexicon {
	l := &lexicon{groupOf: map[string]*verbGroup{}}
	if err := json.Unmarshal(lexiconJSON, l); err != nil {
		panic("sim: embedded data: " + err.Error())
	}
	for i, group := range l.Verbs {
		for verb := range group.Words {
			l.groupOf[verb] = &l.Verbs[i]
		}
	}
	return l
})

// stems returns the words of prose or of a name, spelled out and in the singular.
func stems(text string) []string {
	var list []string
	for _, word := range words.Split(text) {
		if long, ok := english().Spelling[word]; ok {
			list = append(list, strings.Fields(long)...)
		} else if english().Small[word] || english().Pointers[word] {
			list = append(list, word)
		} else {
			list = append(list, words.Singular(word))
		}
	}
	return list
}

// related reports whether one of the groups holds the word and a word of the list.
func related(groups []wordSet, word string, list []string) bool {
	return slices.ContainsFunc(groups, func(group wordSet) bool { return group[word] && group.hasAny(list) })
}

func last(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[len(list)-1]
}

func weight(applies bool, amount float64) float64 {
	if applies {
		return amount
	}
	return 0
}
