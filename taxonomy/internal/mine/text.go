package mine

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// gap is what stands between a token and the one before it.
type gap uint8

const (
	space gap = iota
	hyphen
	comma
	// opening is a colon, dash or bracket, after which a list may start.
	opening
	otherMark
)

// shape is how a token is capitalised.
type shape uint8

const (
	plain shape = iota
	capitalised
	// acronym is a short word mostly in capitals, such as "RAG" or "IoT".
	acronym
	// product is a number or a word with humps, such as the name of a system or benchmark.
	product
)

type token struct {
	*word
	// start and end are byte offsets in the sentence.
	start, end int32
	gap        gap
	shape      shape
}

// apart reports whether punctuation stands before the token.
func (t token) apart() bool { return t.gap > hyphen }

type sentence struct {
	// text is a part of the source's title or text, unchanged.
	text   string
	tokens []token
	title  bool
	// harms holds what the thesaurus read in it.
	harms []harmed
}

func (s sentence) raw(i int) string { return s.text[s.tokens[i].start:s.tokens[i].end] }

func (s sentence) has(c class) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.is(c) })
}

// maxSentence cuts text that has no full stops, so that no work is quadratic in its length.
const maxSentence = 1200

// sentences splits a text. The parts are substrings of it.
func (v *vocabulary) sentences(text string) []sentence {
	var found []sentence
	start := 0
	cut := func(end int) {
		if s := v.sentence(strings.TrimSpace(text[start:end])); len(s.tokens) > 0 {
			found = append(found, s)
		}
		start = end
	}
	for i, r := range text {
		switch {
		case unicode.IsSpace(r) && (endsSentence(text[start:i]) || strings.HasPrefix(text[i:], "\n\n") || i-start > maxSentence):
			cut(i)
		case i-start > 2*maxSentence:
			cut(i)
		}
	}
	cut(len(text))
	return found
}

func endsSentence(text string) bool {
	if text == "" || !strings.ContainsAny(text[len(text)-1:], ".?!") {
		return false
	}
	return !slices.ContainsFunc([]string{"e.g.", "i.e.", " al.", " vs."}, func(short string) bool { return strings.HasSuffix(text, short) })
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (v *vocabulary) sentence(text string) sentence {
	s := sentence{text: text, tokens: make([]token, 0, len(text)/6+1)}
	for end := 0; ; {
		skip := strings.IndexFunc(text[end:], inWord)
		if skip < 0 {
			return s
		}
		start, before := end+skip, end
		end = runEnd(text, start, inWord)
		if strings.HasPrefix(text[end:], "://") {
			end = runEnd(text, end, func(r rune) bool { return !unicode.IsSpace(r) })
			s.tokens = append(s.tokens, token{v.word("url"), int32(start), int32(end), otherMark, product}) //nolint:gosec // sentences are short
			continue
		}
		if start > 0 && text[start-1] == '\\' {
			continue // a LaTeX command
		}
		raw := text[start:end]
		t := token{v.written(raw), int32(start), int32(end), gapOf(text[before:start]), shapeOf(raw)} //nolint:gosec // sentences are short
		if len(s.tokens) == 0 {
			t.gap = otherMark
		}
		s.tokens = append(s.tokens, t)
	}
}

// written looks up a word as a text writes it.
func (v *vocabulary) written(raw string) *word {
	w := v.word(strings.ToLower(raw))
	if !w.plural || !strings.HasSuffix(raw, "S") || len(raw) > 4 {
		return w
	}
	// The capital at the end of "MAS" or "DoS" makes no plural.
	if v.known[raw] == nil {
		v.known[raw] = &word{text: strings.ToLower(raw), shown: strings.ToLower(raw)}
	}
	return v.known[raw]
}

// runEnd returns where the run of runes that starts at an offset ends.
func runEnd(text string, start int, in func(rune) bool) int {
	if n := strings.IndexFunc(text[start:], func(r rune) bool { return !in(r) }); n >= 0 {
		return start + n
	}
	return len(text)
}

func gapOf(between string) gap {
	switch {
	case between == " ":
		return space
	case between == "-" || between == "‐" || between == "‑" || between == "-\n":
		return hyphen
	case strings.Trim(between, " \t\n\u00a0*_{}\"“”`") == "":
		return space
	case strings.ContainsAny(between, ":(—–") || strings.Contains(between, "--"):
		return opening
	case strings.ContainsAny(between, ",/&"):
		return comma
	default:
		return otherMark
	}
}

func shapeOf(raw string) shape {
	upper, lower := 0, 0
	for _, r := range strings.TrimSuffix(raw, "s") {
		if unicode.IsUpper(r) {
			upper++
		} else if unicode.IsLower(r) {
			lower++
		}
	}
	first, _ := utf8.DecodeRuneInString(raw)
	switch {
	case upper+lower == 0:
		return product
	case upper >= 2 && lower <= 1 && upper+lower <= 5, upper == 1 && unicode.IsDigit(first):
		return acronym
	case upper >= 2 && lower > 0:
		return product
	case upper > 0:
		return capitalised
	default:
		return plain
	}
}

// texts returns the words that stand for the tokens.
func texts(tokens []token) []string {
	found := make([]string, len(tokens))
	for i, t := range tokens {
		found[i] = t.text
	}
	return found
}

// surface writes tokens as a name: in the singular, and in lower case but for acronyms.
func surface(tokens []token, acronyms map[string]string) string {
	var b strings.Builder
	for i, t := range tokens {
		switch {
		case i == 0:
		case t.gap == hyphen:
			b.WriteByte('-')
		default:
			b.WriteByte(' ')
		}
		if written, ok := acronyms[t.shown]; ok && t.shape == acronym {
			b.WriteString(written)
		} else {
			b.WriteString(t.shown)
		}
	}
	return b.String()
}

// maxQuote is the most bytes that a quotation holds.
const maxQuote = 320

// quote returns the sentence, or the part of a long one around a token.
func (s sentence) quote(at int) string {
	if len(s.text) <= maxQuote {
		return s.text
	}
	first, last := at, at
	for first > 0 && s.tokens[at].end-s.tokens[first-1].start <= maxQuote/2 {
		first--
	}
	for last+1 < len(s.tokens) && s.tokens[last+1].end-s.tokens[first].start <= maxQuote {
		last++
	}
	return s.text[s.tokens[first].start:s.tokens[last].end]
}
