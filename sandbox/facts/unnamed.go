package facts

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// The size of the longest entry of a bare list. Anything longer is a sentence.
const (
	maxEntryBytes = 80
	maxEntryWords = 5
)

// minBareCode is the length of the shortest code that prose mentions with no "#", "id" or "number" before it.
const minBareCode = 3

var (
	bullet = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[-*•]|\d{1,3}[.)])\s+`) })
	// mention matches "ticket #4821" and "order number ORD-17": a word, and then a code with a digit in it.
	mention = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b([a-z]+)(?: with)?( (?:id|number|no\.))? (?:is )?([#'"]?)([a-z_-]*\d[\w-]*)`)
	})
)

// unnamed returns the values of a type that no field names: the entries of a bare list, or codes that prose mentions.
func (r reading) unnamed(t scenario.EntityType) (values []string) {
	noun, ending := nounOf(t)
	for _, l := range r.leaves {
		if l.entity != "" {
			continue
		}
		// A field named for one thing, such as "message", holds that thing's text and no list of them.
		var entries []string
		if l.key == "" || isPlural(l.key) {
			entries = bareList(l.text)
		}
		if len(entries) == 0 && isEntry(l.text) && (isPlural(l.key) || l.key == "" && l.text != r.text) {
			entries = []string{l.text} // an element of a JSON array
		}
		for _, entry := range entries {
			if (l.key == "" || phrase(l.key) == noun) && r.listed(entry, phrase(l.key)) == t {
				values = append(values, entry)
			}
		}
		if len(entries) == 0 && (ending == "id" || ending == "number") {
			values = append(values, mentioned(l.text, noun)...)
		}
	}
	return values
}

// mentioned returns the codes that prose gives for a noun. "Messages 1-20" and "your order 2 days ago" only count something.
func mentioned(text, noun string) (codes []string) {
	for _, match := range mention().FindAllStringSubmatch(text, MaxPerType) {
		marked, code := match[2]+match[3] != "", match[4]
		if endsWith(noun, phrase(match[1])) && (marked || !isPlural(match[1]) && len(code) >= minBareCode) {
			codes = append(codes, code)
		}
	}
	return codes
}

func isPlural(name string) bool { return phrase(name) != strings.Join(words.Split(name), " ") }

// nounOf splits "channel name" into the thing and what identifies it. A type of one word is its own noun.
func nounOf(t scenario.EntityType) (noun, ending string) {
	name := phrase(t.Name())
	if i := strings.LastIndexByte(name, ' '); i >= 0 {
		return name[:i], name[i+1:]
	}
	return name, ""
}

// listed returns the type of a list's entry, or "". The list is of the given noun, or else of what the tool is named after.
// Where that has both an id and a name, an entry with a digit and no space is an id. No id holds a space.
// A tool that takes one thing's id returns that thing, and its lines are no list of them.
func (r reading) listed(entry, of string) scenario.EntityType {
	var fitting []scenario.EntityType
	spaced := strings.Contains(entry, " ")
	only := !slices.ContainsFunc(r.tool.Yields, func(y scenario.Yield) bool { return y.Type != r.tool.Yields[0].Type })
	for _, y := range r.tool.Yields {
		noun, ending := nounOf(y.Type)
		taken := slices.ContainsFunc(r.tool.Requires, func(q scenario.Requirement) bool { return q.Type == y.Type })
		implied := of == "" && !taken && (only && !spaced || strings.Contains(" "+phrase(r.tool.Name)+" ", " "+noun+" "))
		if (noun == of || implied) && (ending != "id" || !spaced) {
			fitting = append(fitting, y.Type)
		}
	}
	if len(fitting) == 0 {
		return ""
	}
	coded := strings.ContainsFunc(entry, unicode.IsDigit) && !spaced
	return fitting[max(0, slices.IndexFunc(fitting, func(t scenario.EntityType) bool {
		_, ending := nounOf(t)
		return (ending == "id") == coded
	}))]
}

// bareList returns the entries of text that is only a list: in brackets, with bullets, or one to a line. A heading may stand above it.
func bareList(text string) []string {
	text = strings.TrimSpace(text)
	entries := strings.Split(text, "\n")
	marked := strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
	if marked {
		entries = strings.Split(text[1:len(text)-1], ",")
	} else if strings.HasSuffix(strings.TrimSpace(entries[0]), ":") {
		entries = entries[1:]
	}
	for i, entry := range entries {
		entry = strings.TrimSpace(entry)
		marked = marked || bullet().MatchString(entry)
		entries[i] = strings.Trim(bullet().ReplaceAllString(entry, ""), `'"`)
	}
	entries = slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
	// One plain line is as likely to be a message, such as "Nothing found".
	if !marked && len(entries) < 2 || slices.ContainsFunc(entries, func(entry string) bool { return !isEntry(entry) }) {
		return nil
	}
	return entries
}

func isEntry(text string) bool {
	return len(text) <= maxEntryBytes && len(strings.Fields(text)) <= maxEntryWords && !strings.Contains(text, ": ") &&
		!strings.ContainsAny(text, "\n{}") && strings.TrimRight(text, ".!?:") == text
}
