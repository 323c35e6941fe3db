package label

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	vocabularyVersion  = 1
	maxVocabularyBytes = 1 << 20
)

//go:embed vocabulary/*.yaml
var embedded embed.FS

// Vocabulary extends the built-in verbs, shared types and word lists. The zero
// value adds nothing.
type Vocabulary struct{ file vocabularyFile }

type vocabularyFile struct {
	Version  int                          `json:"version"`
	Verbs    map[scenario.Effect][]string `json:"verbs"`
	Rules    []ruleEntry                  `json:"rules"`
	Types    map[string]typeEntry         `json:"types"`
	Synonyms map[string]string            `json:"synonyms"`
	Holds    map[string][]string          `json:"holds"`
	Words    map[string][]string          `json:"words"`
}

type ruleEntry struct {
	Effect   scenario.Effect `json:"effect"`
	From     scenario.Effect `json:"from"`
	Verbs    []string        `json:"verbs"`
	Nouns    []string        `json:"nouns"`
	Anywhere bool            `json:"anywhere"`
}

type typeEntry struct {
	Noun      string   `json:"noun"`
	Kind      string   `json:"kind"`
	Sensitive bool     `json:"sensitive"`
	Params    []string `json:"params"`
	Loose     []string `json:"loose"`
	Mentions  []string `json:"mentions"`
	IDs       []string `json:"ids"`
	YieldedBy []string `json:"yielded_by"`
	LocalWith []string `json:"local_with"`
}

// ParseVocabulary reads a YAML file laid out like the built-in ones. The name
// is used in errors.
func ParseVocabulary(name string, data []byte) (Vocabulary, error) {
	if len(data) > maxVocabularyBytes {
		return Vocabulary{}, fmt.Errorf("%s: a vocabulary may hold at most %d bytes", name, maxVocabularyBytes)
	}
	// The version is read first, because a newer file may have fields that we would call unknown.
	var header struct {
		Version int `json:"version"`
	}
	if err := textfile.Decode(name, data, &header); err != nil {
		return Vocabulary{}, err
	}
	if header.Version > vocabularyVersion {
		return Vocabulary{}, fmt.Errorf("%s: version %d is newer than this pivotmap reads (%d); upgrade pivotmap",
			name, header.Version, vocabularyVersion)
	}
	var file vocabularyFile
	if err := textfile.DecodeStrict(name, data, &file); err != nil {
		return Vocabulary{}, err
	}
	if err := file.validate(); err != nil {
		return Vocabulary{}, fmt.Errorf("%s: %w", name, err)
	}
	return Vocabulary{file}, nil
}

func (f vocabularyFile) validate() error {
	for _, effect := range sortedKeys(f.Verbs) {
		if err := checkEffect(effect); err != nil {
			return fmt.Errorf("verbs: %w", err)
		}
	}
	for i, rule := range f.Rules {
		if err := rule.validate(); err != nil {
			return fmt.Errorf("rule %d: %w", i+1, err)
		}
	}
	for _, name := range sortedKeys(f.Types) {
		if err := checkTypeName(name); err != nil {
			return fmt.Errorf("types: %w", err)
		}
		kinds := []string{"id", "name", "email", "phone", "path", "url", "host", "address", "account", "secret"}
		if kind := f.Types[name].Kind; kind != "" && !slices.Contains(kinds, kind) {
			return fmt.Errorf("types: %s: unknown kind %q; use one of %v", name, kind, kinds)
		}
	}
	for _, word := range sortedKeys(f.Synonyms) {
		if len(words.Split(word)) != 1 || len(words.Split(f.Synonyms[word])) != 1 {
			return fmt.Errorf("synonyms: %q must map one word to one word", word)
		}
	}
	lists := new(lexicon).lists()
	for _, name := range sortedKeys(f.Words) {
		if lists[name] == nil {
			return fmt.Errorf("words: unknown list %q; use one of %v", name, sortedKeys(lists))
		}
	}
	return nil
}

func (r ruleEntry) validate() error {
	if len(r.Nouns) == 0 || (len(r.Verbs) == 0 && r.From == "") {
		return errors.New(`give "nouns", and "verbs" or "from"`)
	}
	if r.From != "" {
		return errors.Join(checkEffect(r.Effect), checkEffect(r.From))
	}
	return checkEffect(r.Effect)
}

func checkEffect(effect scenario.Effect) error {
	if !effect.Valid() {
		return fmt.Errorf("unknown effect %q; use one of %v", effect, scenario.Effects())
	}
	return nil
}

var typeNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}]+(_[\p{Ll}\p{Lo}\p{N}]+)*$`)
})

func checkTypeName(name string) error {
	switch {
	case scenario.EntityType(name).Content():
		return fmt.Errorf(`type %q follows from a tool's flags; set "sensitive" or "untrusted" instead`, name)
	case name == string(noType) || !typeNamePattern().MatchString(name):
		return fmt.Errorf("malformed type %q; use lower-case words joined by underscores, such as employee_id", name)
	}
	return nil
}

var builtinFiles = sync.OnceValues(func() ([]vocabularyFile, error) {
	var files []vocabularyFile
	for _, name := range []string{"vocabulary/effects.yaml", "vocabulary/types.yaml", "vocabulary/words.yaml", "vocabulary/flow.yaml"} {
		data, err := embedded.ReadFile(name)
		if err != nil {
			return nil, err
		}
		var file vocabularyFile
		if err := textfile.DecodeStrict(name, data, &file); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
})

func sortedKeys[K ~string, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
