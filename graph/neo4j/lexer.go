package neo4j

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	wordToken   tokenKind = iota + 1 // a keyword, a name or part of a number
	quotedToken                      // a name in backticks, without them
	stringToken                      // a string, without its text
	symbolToken                      // one punctuation mark
)

type token struct {
	kind tokenKind
	text string
}

func (t token) isName() bool { return t.kind == wordToken || t.kind == quotedToken }

// is reports whether the token is one of the keywords or symbols.
func (t token) is(texts ...string) bool {
	for _, text := range texts {
		if (t.kind == wordToken || t.kind == symbolToken) && strings.EqualFold(t.text, text) {
			return true
		}
	}
	return false
}

// lex splits Cypher into tokens and drops comments. It refuses text that the
// server might split another way.
func lex(text string) ([]token, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not valid UTF-8")
	}
	rest, err := expandEscapes(text)
	var tokens []token
	for rest != "" && err == nil {
		var t token
		if t, rest, err = nextToken(rest); t.kind != 0 {
			tokens = append(tokens, t)
		}
	}
	return tokens, err
}

// expandEscapes replaces \uXXXX, as Neo4j does everywhere before it looks for
// strings and comments. Escapes whose meaning depends on how often that is done,
// or on how a doubled backslash is read, are refused.
func expandEscapes(text string) (string, error) {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		r, escaped := escapeAt(text[i:])
		switch {
		case !escaped:
			out.WriteByte(text[i])
		case r == '\\' || i > 0 && text[i-1] == '\\':
			return "", errAmbiguousEscape
		default:
			out.WriteRune(r)
			i += len(`uXXXX`)
		}
	}
	expanded := out.String()
	for i := range len(expanded) {
		if _, escaped := escapeAt(expanded[i:]); escaped {
			return "", errAmbiguousEscape
		}
	}
	return expanded, nil
}

var errAmbiguousEscape = errors.New(`a \u escape next to or for a backslash is ambiguous; pass that text as a parameter`)

func escapeAt(text string) (rune, bool) {
	if len(text) < len(`\uXXXX`) || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	// The server takes a sign among the four digits.
	code, err := strconv.ParseInt(text[2:6], 16, 32)
	return rune(code), err == nil
}

// nextToken returns the zero token for a space or comment.
func nextToken(text string) (t token, rest string, err error) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case unicode.IsSpace(r):
		return t, text[size:], nil
	case strings.HasPrefix(text, "//"):
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			rest = text[end:]
		}
		return t, rest, nil
	case strings.HasPrefix(text, "/*"):
		if _, rest, closed := strings.Cut(text[2:], "*/"); closed {
			return t, rest, nil
		}
		return t, "", errors.New("a comment is not closed")
	case r == '\'' || r == '"':
		return lexString(text)
	case r == '`':
		return lexQuoted(text)
	case inWord(r):
		rest = strings.TrimLeftFunc(text, inWord)
		return token{wordToken, text[:len(text)-len(rest)]}, rest, nil
	case r > ' ' && r <= '~' && r != '\\':
		return token{symbolToken, text[:1]}, text[1:], nil
	}
	return t, "", fmt.Errorf("the character %q may stand only in a string or in backticks", r)
}

func inWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func lexString(text string) (token, string, error) {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return token{kind: stringToken}, text[i+1:], nil
		}
	}
	return token{}, "", errors.New("a string is not closed")
}

func lexQuoted(text string) (token, string, error) {
	for i := 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "``") {
			i++
		} else if text[i] == '`' {
			return token{quotedToken, strings.ReplaceAll(text[1:i], "``", "`")}, text[i+1:], nil
		}
	}
	return token{}, "", errors.New("a name in backticks is not closed")
}
