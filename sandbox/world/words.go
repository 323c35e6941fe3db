package world

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

//go:embed words.json
var wordsJSON []byte

// wordSet is written as words with spaces between them.
type wordSet map[string]bool

// UnmarshalText reads the words.
func (s *wordSet) UnmarshalText(text []byte) error {
	*s = wordSet{}
	for word := range strings.FieldsSeq(string(text)) {
		(*s)[word] = true
	}
	return nil
}

func (s wordSet) any(list []string) bool {
	return slices.ContainsFunc(list, func(word string) bool { return s[word] })
}

// wordList is written as a wordSet is, and keeps its order.
type wordList []string

// UnmarshalText reads the words.
func (l *wordList) UnmarshalText(text []byte) error {
	*l = strings.Fields(string(text))
	return nil
}

// textRule gives the texts that suit some words.
type textRule struct {
	Words  wordSet
	Values []string
}

// wordTable holds the words that give a tool its behaviour, and the samples that fill records.
type wordTable struct {
	Listing, Creating, Minting, Moving                      wordSet
	Fillers, Prepositions, Generic, Suffixes                wordSet
	Identifiers, Destinations, Tokens, Queries              wordSet
	People, Private, Faults, Negatives                      wordSet
	Past                                                    map[string]string
	Extensions, Gathering, Vague, Stop, Remarks, Containers wordSet
	Paths, Folders, Metadata, Settings                      wordSet
	Contents, Old, New                                      wordSet
	Done                                                    map[scenario.Effect]string
	First, Last, Topics, Places                             []string
	Formats, Kinds, Types                                   map[string]string
	Texts, Pages                                            []textRule
	// Holders names the story's field for each kind of value.
	Holders map[string]string
	// Synonyms lists names for one thing. "*date" stands for any name that ends in that word.
	Synonyms []wordList
	Numbers  []struct {
		Words     wordSet
		Low, High float64
	}
}

var lexicon = sync.OnceValue(func() *wordTable {
	var table wordTable
	if err := json.Unmarshal(wordsJSON, &table); err != nil {
		panic("world: the embedded words.json is broken: " + err.Error())
	}
	return &table
})

// singulars splits a name into singular words.
func singulars(name string) []string {
	list := words.Split(name)
	for i, word := range list {
		if list[i] = words.Singular(word); word == "ids" {
			list[i] = "id"
		}
	}
	return list
}

func lastWord(name string) string {
	list := singulars(name)
	if len(list) == 0 {
		return ""
	}
	return list[len(list)-1]
}

// headNoun returns what a tool's name is about, as it is written there.
func headNoun(name string) string {
	list := words.Split(name)
	if i := slices.IndexFunc(list, func(word string) bool { return lexicon().Prepositions[word] }); i > 1 {
		list = list[:i]
	}
	for i, word := range slices.Backward(list) {
		if (i > 0 || len(list) == 1) && !lexicon().Fillers[words.Singular(word)] && !lexicon().Listing[word] {
			return word
		}
	}
	if len(list) > 1 {
		return list[len(list)-1]
	}
	return "results"
}

// typeNoun returns what a type identifies: "employee" for employee_id.
func typeNoun(t scenario.EntityType) string {
	list := singulars(t.Name())
	if n := len(list); n > 1 && lexicon().Suffixes[list[n-1]] {
		list = list[:n-1]
	}
	return strings.Join(list, "_")
}
