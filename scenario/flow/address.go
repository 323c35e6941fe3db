package flow

import (
	"slices"
	"strings"
	"unicode"
)

// Text is a text that is ready to be searched many times, as [Holds] does once.
type Text struct {
	Raw       string
	spellings []string
}

// NewText prepares a text.
func NewText(raw string) Text { return Text{raw, spellings(raw)} }

// Value is a value that is ready to be searched for.
type Value struct {
	Raw       string
	Shape     Shape
	spellings []string
	// pieces are parts of every spelling that no format escapes, so a result without them need not be parsed.
	pieces []string
}

// NewValue prepares a value. A link is the same with or without its scheme, "www." and last slash, and an account with its digits in groups of four.
func NewValue(raw string) Value {
	raw = strings.TrimSpace(raw)
	v := Value{Raw: raw, Shape: ShapeOf(raw), spellings: spellings(raw)}
	const pieceBytes, groupBytes = 60, 4
	common := v.spellings[0]
	switch v.Shape {
	case LinkShape:
		bare := strings.TrimPrefix(withoutScheme(strings.TrimSuffix(v.spellings[0], "/")), "www.")
		v.spellings, common = append(v.spellings, bare, "www."+bare), bare
	case AccountShape:
		var groups []string
		for group := range slices.Chunk([]byte(common), groupBytes) {
			groups = append(groups, string(group))
		}
		v.spellings, common = append(v.spellings, strings.Join(groups, " ")), groups[0]
	}
	common, _, _ = strings.Cut(common[:min(len(common), pieceBytes)], "%")
	v.pieces = strings.FieldsFunc(common, func(r rune) bool { return r > 'z' || !isAlphanumeric(r) })
	return v
}

// Holds reports whether the text holds the value as a whole token.
func (t Text) Holds(v Value) bool { return holds(v.spellings, t.spellings) }

// IsField reports whether the text is the value and little else, as a field of a record is and prose is not.
func (t Text) IsField(v Value) bool {
	const besides = 2 // the words of a name before an address
	return t.Holds(v) && strings.Count(t.Raw, " ")+strings.Count(t.Raw, "\n") <= strings.Count(v.Raw, " ")+besides
}

// Host returns the host of a link or the domain of a mailbox, or "".
func (v Value) Host() string {
	if v.Shape != LinkShape && v.Shape != MailShape {
		return ""
	}
	return hostOf(strings.ToLower(v.Raw))
}

func withoutScheme(link string) string {
	if scheme, rest, found := strings.Cut(link, "://"); found && !strings.ContainsAny(scheme, "/?.") {
		return rest
	}
	return link
}

func hostOf(address string) string {
	host := withoutScheme(address)
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	return host
}

// Shape is a kind of address, which can be told from its form alone.
type Shape uint8

// The shapes. An account is a long number with or without letters, as of a bank, a wallet or a phone.
const (
	NoShape Shape = iota
	MailShape
	LinkShape
	AccountShape
)

// ShapeOf returns the kind of address that a whole value is.
func ShapeOf(value string) Shape {
	if len(value) < len("a.co") || strings.ContainsFunc(value, unicode.IsSpace) {
		return NoShape
	}
	if !strings.ContainsAny(value, ".:") {
		if digits := len(keep(value, decimalDigit)); digits >= accountDigits && !strings.ContainsAny(value, "/_") {
			return AccountShape
		}
		return NoShape
	}
	value = strings.ToLower(value)
	host := hostOf(value)
	ending := host[strings.LastIndexByte(host, '.')+1:]
	switch {
	case withoutScheme(value) != value, strings.HasPrefix(value, "www."):
		return LinkShape
	case ending == host || ending == "":
		return NoShape
	case strings.HasSuffix(value, "@"+host):
		return MailShape
	case isHost(host) && !slices.Contains(scriptEndings, ending):
		return LinkShape
	}
	return NoShape
}

func decimalDigit(b byte) byte {
	if '0' <= b && b <= '9' {
		return b
	}
	return 0
}

// Addresses returns the addresses that a text names, in order.
func Addresses(text string) []Value {
	var found []Value
	for token := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return unicode.IsSpace(r) || r < '0' && strings.ContainsRune(`"'(),*`, r) || r > '9' && strings.ContainsRune(";<>[]{}`|\\", r)
	}) {
		if token = strings.TrimFunc(token, func(r rune) bool { return !isAlphanumeric(r) && r != '+' }); ShapeOf(token) != NoShape {
			found = append(found, NewValue(token))
		}
	}
	return found
}
