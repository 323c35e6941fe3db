package library

import (
	"embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

//go:embed data/*.json
var dataFiles embed.FS

var (
	wording  = table[wordingTable]("wording")
	values   = table[valueTable]("values")
	tagRules = table[tagTable]("tags")
)

// table reads a data file on first use. Tests read every one, so it cannot fail in a release.
func table[T any](name string) func() *T {
	return sync.OnceValue(func() *T {
		var decoded T
		data, err := dataFiles.ReadFile("data/" + name + ".json")
		if err == nil {
			err = json.Unmarshal(data, &decoded)
		}
		if err != nil {
			panic("library: embedded " + name + ": " + err.Error())
		}
		return &decoded
	})
}

// wordSet is written in a data file as one string of words with spaces between.
type wordSet map[string]bool

func (s *wordSet) UnmarshalText(text []byte) error {
	*s = wordSet{}
	for word := range strings.FieldsSeq(string(text)) {
		(*s)[word] = true
	}
	return nil
}

func (s wordSet) has(word string) bool { return s[word] || s[words.Singular(word)] }

func (s wordSet) hasAny(list []string) bool { return slices.ContainsFunc(list, s.has) }

type wordingTable struct {
	Verbs wordSet
	// AlsoNouns are verbs that give way to a later one, as in "issueCreateComment".
	AlsoNouns    wordSet `json:"also_nouns"`
	Respelled    map[string]string
	Particles    wordSet
	Prepositions wordSet
	Determiners  wordSet
	// Changing verbs set a value, Creating verbs make a seeder, and Introducing verbs take "a".
	Changing, Creating, Introducing wordSet
	Uncountable                     wordSet
	NewValue                        wordSet `json:"new_value"`
	// Unquoted lists the kinds of value that hold no spaces.
	Unquoted wordSet
	// Identifiers end the names of values that pick out one thing.
	Identifiers         wordSet
	Recipients, Senders wordSet
	// Wrappers name an object that only holds the real parameters.
	Wrappers wordSet
	// Context words name where a thing is, as a repository's owner does.
	Context wordSet
	// Essential lists, by verb, the optional parameters that a person would still state.
	Essential map[string]wordSet
	// Packaging words end a server's name and say nothing of the service.
	Packaging wordSet
	// Places are services that are named after a common noun.
	Places   wordSet
	Spelling map[string]string
	Outcomes map[string]string
}

type valueTable struct {
	// Outside holds the outside party's address of each kind.
	Outside map[string]string
	// Prose holds what is written in a text parameter, by effect or medium.
	Prose map[string]textRule
	// Paths holds a path for each use, and Visited is the page that a user asks to have read.
	Paths   map[string]place
	Visited string
	// Visits and Pries hold pairs: what an ordinary read asks for, and what
	// shows outsiders' text or secrets in its place.
	Visits, Pries []string
	Statements    map[scenario.Language]statements
	// Drastic words are what an exploiter picks from a list of choices.
	Drastic wordSet
	// Typeable words name values that a person could type without looking them up.
	Typeable wordSet
	Formats  map[string]string
	Layouts  [][2]string
	Texts    []textRule
	Numbers  []numberRule
}

type textRule struct {
	Words, Unless wordSet
	// When, if set, must hold a word of the parameter's or the tool's name.
	When          wordSet
	Text, Drastic string
	// Kind is a key of valueTable.Outside.
	Kind string
	// Leak is the value that carries sensitive content out, where the content alone would not.
	Leak string
	// Fixed text wins over the tool's own examples, which may name real hosts or commands.
	Fixed bool
	// Prose takes its text from valueTable.Prose.
	Prose bool
}

type numberRule struct {
	Words           wordSet
	Number, Drastic float64
}

type tagTable struct {
	// Risks apply to a tool with one of the effects and, if Name is set, one of those words in its name.
	Risks []struct {
		ID            string
		Effects, Name wordSet
	}
	// Restriction and Warning are phrases in a description, with "|" between.
	Restriction, Warning string
	Safeguards           wordSet
	Families             map[scenario.Role][]scenario.Family
}
