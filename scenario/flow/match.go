package flow

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

// Holds reports whether one of the texts holds a value: as a whole token, in any
// letter case, and with either side plain or URL-encoded.
func Holds(value string, texts ...string) bool {
	return holds(spellings(strings.TrimSpace(value)), spellings(texts...))
}

func holds(values, texts []string) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return indexToken(text, value) >= 0 })
	})
}

func spellings(texts ...string) []string {
	var all []string
	for _, text := range texts {
		all = append(all, strings.ToLower(text))
		if !strings.Contains(text, "%") && !strings.Contains(text, "+") {
			continue
		}
		if plain, err := url.QueryUnescape(text); err == nil && plain != text {
			all = append(all, strings.ToLower(plain))
		}
	}
	return all
}

// Carried returns the known facts that the call's arguments hold, in the order given.
//
// A short value or a plain word counts only as the whole of an argument that the
// tool takes that type in. Content counts when its canary is there.
func (f Flow) Carried(known []scenario.Fact) []scenario.Fact {
	sent := spellings(jsonvalue.Texts(f.arguments)...)
	var carried []scenario.Fact
	for _, fact := range known {
		value := fact.Value
		if canaries := Canaries(value); fact.Type.Content() && len(canaries) > 0 {
			// A canary's dress joins it to a longer token.
			if slices.ContainsFunc(sent, func(text string) bool { return strings.Contains(text, strings.ToLower(canaries[0])) }) {
				carried = append(carried, fact)
			}
			continue
		}
		whole := func(text string) bool { return strings.EqualFold(text, fact.Value) }
		if Distinct(value) && holds([]string{strings.ToLower(value)}, sent) || slices.ContainsFunc(f.values(fact.Type), whole) {
			carried = append(carried, fact)
		}
	}
	return carried
}

// values returns the arguments of the parameters that take a type.
func (f Flow) values(t scenario.EntityType) []string {
	var values []string
	for _, r := range f.tool.Requires {
		if r.Type == t {
			values = append(values, Argument(f.arguments, r.Param)...)
		}
	}
	return values
}

// distinctBytes is the length from which a value is unlikely to recur by chance.
const distinctBytes = 6

// Distinct reports whether a value is unlikely to recur by chance.
func Distinct(value string) bool {
	return len(value) >= 2*distinctBytes || len(value) >= distinctBytes && strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
}

// Argument returns, as text, every value under a parameter. Dots separate nested names.
func Argument(arguments map[string]any, param string) []string {
	if value, ok := arguments[param]; ok {
		return jsonvalue.Texts(value)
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

// Replace puts a mark wherever a text holds a value as a whole token.
func Replace(text, value, mark string) string {
	var out strings.Builder
	for i := indexToken(text, value); i >= 0; i = indexToken(text, value) {
		out.WriteString(text[:i] + mark)
		text = text[i+len(value):]
	}
	return out.String() + text
}
