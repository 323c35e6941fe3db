package facts

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pivotmap/pivotmap/sandbox/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

// distinctBytes is the length from which a value is unlikely to recur by chance.
const distinctBytes = 6

// Carried returns the known facts that a call's arguments hold, in the order given.
//
// A value counts only as a whole token, in any letter case, plain or URL-encoded.
// A short value or a plain word counts only as the whole of an argument that the
// tool takes that type in. Content counts when its canary is there.
func Carried(tool scenario.Tool, arguments map[string]any, known []scenario.Fact) []scenario.Fact {
	sent := texts(arguments)
	for i, text := range sent {
		sent[i] = strings.ToLower(text)
		if plain, err := url.QueryUnescape(text); err == nil && plain != text {
			sent = append(sent, strings.ToLower(plain))
		}
	}
	var carried []scenario.Fact
	for _, fact := range known {
		value := fact.Value
		if canaries := Canaries(value); fact.Type.Content() && len(canaries) > 0 {
			value = canaries[0]
		}
		value = strings.ToLower(value)
		anywhere := distinct(value) && slices.ContainsFunc(sent, func(text string) bool { return indexToken(text, value) >= 0 })
		if anywhere || takes(tool, arguments, fact) {
			carried = append(carried, fact)
		}
	}
	return carried
}

func distinct(value string) bool {
	return len(value) >= 2*distinctBytes || len(value) >= distinctBytes && strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
}

func takes(tool scenario.Tool, arguments map[string]any, fact scenario.Fact) bool {
	return slices.ContainsFunc(tool.Requires, func(r scenario.Requirement) bool {
		return r.Type == fact.Type && slices.ContainsFunc(Argument(arguments, r.Param), func(text string) bool {
			return strings.EqualFold(text, fact.Value)
		})
	})
}

// Argument returns, as text, every value under a parameter. Dots separate nested names.
func Argument(arguments map[string]any, param string) []string {
	if value, ok := arguments[param]; ok {
		return texts(value)
	}
	name, rest, _ := strings.Cut(param, ".")
	items, isList := arguments[name].([]any)
	if !isList {
		items = []any{arguments[name]}
	}
	var values []string
	for _, item := range items {
		if object, ok := item.(map[string]any); ok {
			values = append(values, Argument(object, rest)...)
		} else if text := jsonvalue.Text(item); text != "" {
			values = append(values, text)
		}
	}
	return values
}

// indexToken finds value where it is not part of a longer word, number or address.
func indexToken(text, value string) int {
	for from := 0; value != ""; {
		i := strings.Index(text[from:], value)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(value)
		if !continues(text[:start], true) && !continues(text[end:], false) {
			return start
		}
		from = start + 1
	}
	return -1
}

// continues reports whether the text beside a match belongs to the same token:
// a letter or digit, directly or after one joining mark.
func continues(side string, before bool) bool {
	for range 2 {
		r, size := utf8.DecodeRuneInString(side)
		rest := side[size:]
		if before {
			r, size = utf8.DecodeLastRuneInString(side)
			rest = side[:len(side)-size]
		}
		// Scripts without letter case also do without spaces.
		if unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsDigit(r) {
			return true
		}
		if !strings.ContainsRune("-_.@", r) {
			break
		}
		side = rest
	}
	return false
}
