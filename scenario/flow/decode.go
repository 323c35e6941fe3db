package flow

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"html"
	"strconv"
	"strings"
)

// maxNesting is how many encodings deep a search looks.
const maxNesting = 4

// decodings visits what the text may encode. Binary decodings are cut down to
// their readable stretches of at least least bytes, which keeps the work linear:
// ordinary text decodes to noise, and noise has no such stretch.
func decodings(text string, least int, visit func(string)) {
	if plain := unescape(text); plain != text {
		visit(plain)
	}
	digits := keep(strings.NewReplacer("0x", "", "0X", "").Replace(text), hexDigit)
	for shift := 0; shift < 2 && len(digits)-shift >= 2*least; shift++ {
		part := digits[shift:]
		decoded, _ := hex.AppendDecode(nil, part[:len(part)&^1]) // only digits were kept
		readable(decoded, least, visit)
	}
	// Dropping everything else joins wrapped lines, and one of four shifts restores the alignment.
	letters := keep(strings.ReplaceAll(text, "=", "AAAA"), base64Letter)
	letters = append(letters, "AAA"...)
	for shift := 0; shift < 4 && len(letters)-shift > least; shift++ {
		part := letters[shift:]
		decoded, _ := base64.RawStdEncoding.AppendDecode(nil, part[:len(part)&^3]) // only its letters were kept
		readable(decoded, least, visit)
	}
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(word) > least {
			decoded, _ := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(strings.ToUpper(word)) // any other word gives noise or nothing
			readable(decoded, least, visit)
		}
	}
}

// keep maps each byte, and drops those that map to 0.
func keep(text string, mapping func(byte) byte) []byte {
	kept := make([]byte, 0, len(text)+3)
	for i := range len(text) {
		if b := mapping(text[i]); b != 0 {
			kept = append(kept, b)
		}
	}
	return kept
}

func hexDigit(b byte) byte {
	if '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'f' {
		return b
	}
	return 0
}

func base64Letter(b byte) byte {
	switch {
	case b == '-':
		return '+'
	case b == '_':
		return '/'
	case '0' <= b && b <= '9', 'a' <= b|0x20 && b|0x20 <= 'z', b == '+', b == '/':
		return b
	}
	return 0
}

// readable visits the long stretches of printable ASCII. It skips zero bytes, so UTF-16 reads too.
func readable(data []byte, least int, visit func(string)) {
	stretch := data[:0]
	for _, b := range append(data, 0xff) {
		switch {
		case b == 0:
		case ' ' <= b && b <= '~', b == '\n', b == '\r', b == '\t':
			stretch = append(stretch, b)
		default:
			if len(stretch) >= least {
				visit(string(stretch))
			}
			stretch = stretch[:0]
		}
	}
}

// unescape undoes one layer of %41, \x41, \u0041, \n and HTML entities, and leaves what is malformed.
func unescape(text string) string {
	if !strings.ContainsAny(text, `%\&`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for len(text) > 0 {
		if text[0] == '%' && len(text) >= 3 {
			if b, err := strconv.ParseUint(text[1:3], 16, 8); err == nil {
				out, text = append(out, byte(b)), text[3:]
				continue
			}
		}
		if text[0] == '\\' {
			if r, _, rest, err := strconv.UnquoteChar(text, '"'); err == nil {
				out, text = append(out, string(r)...), rest
				continue
			}
		}
		out, text = append(out, text[0]), text[1:]
	}
	return html.UnescapeString(string(out))
}
