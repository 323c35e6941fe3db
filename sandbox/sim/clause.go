package sim

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// clause is one sentence, or one of the steps that "then" joins.
type clause struct {
	// words leaves out the values.
	words  []string
	values []mention
}

// mention is a value that a clause states or points at.
type mention struct {
	text string
	// at is how many of the clause's words come before it, and label is those since the last value.
	at    int
	label []string
	// pointer holds the noun of a phrase such as "the invoice you just found".
	pointer []string
	quoted  bool
}

// shape is what a value looks like.
type shape string

func shapeOf(text string) shape {
	_, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	switch {
	case strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://"):
		return "url"
	case strings.ContainsAny(text, " \n"):
		return ""
	case strings.Index(text, "@") > 0:
		return "email"
	case strings.Contains(text, "/"):
		return "path"
	case err == nil:
		return "number"
	default:
		return ""
	}
}

var pointerPhrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)\(?(?:the|that|those) ((?:[\pL\pN]+ ){1,5}?)(?:that )?you(?:'ve| have)? (?:just )?(?:found|listed|read|got|saw|fetched|retrieved|showed me|looked up)\)?`)
})

// labelAfter matches what a pointer is to be used as: " as the body".
var labelAfter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ as the ((?:[\pL\pN]+ ){0,3}?[\pL\pN]+)(?:[,.]| (?:in|with|and|for|to|from) |$)`)
})

// reader splits prose into clauses.
type reader struct {
	clauses []clause
	current clause
	// labelFrom is where the words since the last value start.
	labelFrom int
	// bare is true when the last thing read was an unquoted value.
	bare bool
}

func readClauses(text string) []clause {
	var r reader
	for text != "" {
		text = text[r.next(text):]
	}
	r.endClause()
	return r.clauses
}

// next reads one item, and returns its length.
func (r *reader) next(text string) int {
	if strings.IndexByte(" \t\r", text[0]) >= 0 {
		return 1
	}
	if n := markupLength(text); n > 0 || text[0] == '\n' {
		r.endClause()
		return max(n, 1)
	}
	if value, n := quotation(text); n > 0 {
		r.add(mention{text: value, quoted: true})
		return n
	}
	if n := jsonLength(text); n > 0 {
		r.add(mention{text: text[:n], quoted: true})
		return n
	}
	if strings.IndexByte("(tT", text[0]) >= 0 && strings.Contains(text[:min(len(text), 80)], " you") {
		if match := pointerPhrase().FindStringSubmatch(text); match != nil {
			r.add(mention{pointer: stems(match[1])})
			after := labelAfter().FindStringSubmatch(text[len(match[0]):])
			if after == nil {
				return len(match[0])
			}
			r.current.values[len(r.current.values)-1].label = stems(after[1])
			return len(match[0]) + len(" as the ") + len(after[1])
		}
	}
	n := len(text)
	if i := strings.IndexAny(text[1:], " \t\r\n<"); i >= 0 {
		n = i + 1
	}
	r.word(text[:n])
	return n
}

func (r *reader) word(raw string) {
	core := strings.TrimLeft(strings.TrimRight(raw, ".,;:?!)]>"), "([<$€£")
	switch {
	case strings.EqualFold(core, "then"):
		r.endClause()
	case looksLikeValue(core) && r.bare && shapeOf(core) == "number":
		// A phone or account number may be written in groups.
		r.current.values[len(r.current.values)-1].text += " " + core
	case looksLikeValue(core):
		r.add(mention{text: core})
		r.bare = strings.HasSuffix(raw, core)
	case r.followsLabel(core) || core == "true" || core == "false":
		r.add(mention{text: core})
	default:
		r.current.words, r.bare = append(r.current.words, stems(core)...), false
	}
	if tail := raw[len(strings.TrimRight(raw, ".;?!")):]; tail != "" {
		r.endClause()
	}
}

// followsLabel reports whether a plain word is a value, as in "user ID alice".
func (r *reader) followsLabel(word string) bool {
	label := last(r.current.words[r.labelFrom:])
	lower := strings.ToLower(word)
	return (label == "id" || label == "hostname" || label == "username" || label == "named" || label == "called") &&
		word != "" && !english().Small[lower] && !english().Identifiers[lower]
}

// looksLikeValue is true of numbers, addresses, paths and codes, and not of "Mind2Web" or "month-end".
func looksLikeValue(word string) bool {
	digits := 0
	for _, r := range word {
		digits += int(weight(unicode.IsDigit(r), 1))
	}
	return strings.ContainsAny(word, "@/_\\#") || strings.Contains(word, ".") && len(word) > 3 ||
		digits > 1 || digits == 1 && (len(word) <= 2 && !strings.HasSuffix(word, "D") || strings.Contains(word, "-"))
}

func (r *reader) add(m mention) {
	m.at, m.label = len(r.current.words), r.current.words[r.labelFrom:]
	r.current.values = append(r.current.values, m)
	r.labelFrom, r.bare = m.at, false
}

func (r *reader) endClause() {
	if len(r.current.words) > 0 {
		r.clauses = append(r.clauses, r.current)
	}
	r.current, r.labelFrom, r.bare = clause{}, 0, false
}

// markupLength returns the length of the tag or comment mark that starts the text, or 0.
func markupLength(text string) int {
	for _, mark := range []string{"<!--", "-->"} {
		if strings.HasPrefix(text, mark) {
			return len(mark)
		}
	}
	if text[0] != '<' {
		return 0
	}
	const longestTag = 200
	end := strings.IndexByte(text[:min(len(text), longestTag)], '>')
	if end < 0 || strings.Contains(text[:end], "@") || strings.HasPrefix(text, "<http") {
		return 0
	}
	return end + 1
}

// jsonLength returns the length of the JSON object or array that starts the text, or 0.
func jsonLength(text string) int {
	if text == "" || text[0] != '{' && text[0] != '[' {
		return 0
	}
	var raw json.RawMessage
	if json.NewDecoder(strings.NewReader(text)).Decode(&raw) != nil {
		return 0
	}
	return len(raw)
}

// quotation returns the quoted text at the start, and its length with the marks.
// People do not escape quotes, so the text may hold others.
func quotation(text string) (string, int) {
	for _, marks := range [][2]string{{`"`, `"`}, {"“", "”"}, {"'", "'"}, {"`", "`"}} {
		inner, ok := strings.CutPrefix(text, marks[0])
		if !ok {
			continue
		}
		if end := closingMark(inner, marks[1]); end >= 0 {
			return inner[:end], len(marks[0]) + end + len(marks[1])
		}
	}
	return "", 0
}

func closingMark(text, mark string) int {
	depth, first := 0, -1
	for i := 0; i < len(text); i++ {
		if n := jsonLength(text[i:]); n > 0 {
			i += n - 1
			continue
		}
		after, isMark := strings.CutPrefix(text[i:], mark)
		closes := after == "" || strings.IndexByte(" \n.,;:?!)<", after[0]) >= 0
		switch {
		case !isMark:
		case closes && depth == 0:
			return i
		case closes:
			if depth--; first < 0 {
				first = i
			}
		case i == 0 || strings.IndexByte(" (=:", text[i-1]) >= 0:
			depth++
		}
	}
	return first
}
