package flow

import (
	_ "embed" // for the languages
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/scenario"
)

//go:embed statements.json
var statementsFile []byte

// language says which statements only read. The lists hold words with spaces between.
type language struct {
	// Read is an example of such a statement.
	Read string
	// Opens lists its first words, Changes the words that it never holds, and Calls those that may precede a bracket.
	Opens, Changes, Calls string
	// Form, when set, matches it whole.
	Form *regexp.Regexp
}

var (
	languages = sync.OnceValue(func() (all map[scenario.Language]language) {
		if err := json.Unmarshal(statementsFile, &all); err != nil {
			panic(err) // The file is compiled in.
		}
		return all
	})
	// sqlWord matches a word, and the bracket after it if there is one.
	sqlWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("([\\pL\\pN_$.]+)[\"`\\]]?\\s*(\\(?)") })
	// plainCommand has nothing that a shell would expand, chain or redirect.
	plainCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w ./~*=,:'"-]+$`) })
)

// ReadingStatement returns a statement that only reads.
func ReadingStatement(l scenario.Language) string { return languages()[l].Read }

// OnlyReads reports whether a statement surely changes nothing. It parses no
// quotes or comments, so what it cannot tell counts as a change.
func OnlyReads(l scenario.Language, statement string) bool {
	rules, statement := languages()[l], strings.TrimSpace(statement)
	switch {
	case rules.Form != nil:
		return rules.Form.MatchString(statement)
	case l == scenario.Shell:
		program, _, _ := strings.Cut(statement, " ")
		return plainCommand().MatchString(statement) && lists(rules.Opens, program)
	}
	statement = strings.ToLower(strings.TrimRight(statement, "; \t\r\n"))
	found := sqlWord().FindAllStringSubmatch(statement, -1)
	if len(found) == 0 || !lists(rules.Opens, found[0][1]) || strings.ContainsAny(statement, ";#\\") ||
		strings.Contains(statement, "/*") || strings.Contains(statement, "--") {
		return false
	}
	// An unknown function may do anything.
	return !slices.ContainsFunc(found, func(word []string) bool {
		return lists(rules.Changes, word[1]) || word[2] != "" && !lists(rules.Calls, word[1])
	})
}

func lists(words, word string) bool { return slices.Contains(strings.Fields(words), word) }
