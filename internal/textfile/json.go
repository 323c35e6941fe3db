package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

var errTooDeep = fmt.Errorf("lists and objects nest deeper than the limit of %d levels", MaxDepth)

func fromJSON(name string, data []byte) ([]byte, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, Errorf(name, 0, "the file is empty")
	}
	if offset := tooDeepAt(data); offset >= 0 {
		return nil, &Error{File: name, Line: lineAt(data, offset), Cause: errTooDeep}
	}
	if json.Valid(data) {
		return data, nil
	}
	text := withoutExtras(data)
	// Quotes inside comments may have hidden brackets from the first count.
	if offset := tooDeepAt(text); offset >= 0 {
		return nil, &Error{File: name, Line: lineAt(text, offset), Cause: errTooDeep}
	}
	syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !broken {
		return text, nil
	}
	line := lineAt(text, min(int(syntax.Offset), len(bytes.TrimRight(text, " \t\n")))-1)
	if syntax.Error() == "unexpected end of JSON input" {
		return nil, Errorf(name, line, "not valid JSON: it ends too early; the file may be truncated")
	}
	return nil, Errorf(name, line, "not valid JSON: %w", syntax)
}

// tooDeepAt returns the offset of the first bracket past MaxDepth, or -1.
func tooDeepAt(data []byte) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = stringEnd(data, i) - 1
		case '{', '[':
			if depth++; depth > MaxDepth {
				return i
			}
		case '}', ']':
			depth--
		}
	}
	return -1
}

// stringEnd returns the offset after the string that opens at start.
func stringEnd(data []byte, start int) int {
	for i := start + 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(data)
}

// withoutExtras blanks comments and trailing commas, and keeps every offset.
func withoutExtras(data []byte) []byte {
	text := bytes.Clone(data)
	previous := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\n':
			continue
		case '"':
			i = stringEnd(text, i) - 1
		case '/':
			length := commentLength(text[i:])
			if length == 0 {
				return text
			}
			blank(text[i : i+length])
			continue
		case '}', ']':
			if text[previous] == ',' {
				text[previous] = ' '
			}
		}
		previous = i
	}
	return text
}

func commentLength(text []byte) int {
	if bytes.HasPrefix(text, []byte("//")) {
		comment, _, _ := bytes.Cut(text, []byte("\n"))
		return len(comment)
	}
	if rest, ok := bytes.CutPrefix(text, []byte("/*")); ok {
		if end := bytes.Index(rest, []byte("*/")); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}
