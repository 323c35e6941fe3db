package flow

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// token is a run of letters and digits, whatever their case.
type token struct {
	digest     uint64
	start, end int
	digits     int
	// joined is true when only marks, and no space, stand between it and the token before, as within an address.
	joined bool
}

const (
	fnvOffset, fnvPrime = 14695981039346656037, 1099511628211
	// accountDigits is how many final digits identify an account or a phone, however they are grouped.
	accountDigits = 9
)

func extend(sum uint64, text string) uint64 {
	for i := range len(text) {
		sum = (sum ^ uint64(text[i])) * fnvPrime
	}
	return sum
}

func digest(text string) uint64 { return extend(fnvOffset, text) }

func mix(a, b uint64) uint64 { return (a*0x9e3779b97f4a7c15 + a>>29 ^ b) * fnvPrime }

func tokensOf(text string, list []prose.Word) []token {
	tokens := make([]token, 0, len(list))
	for i, w := range list {
		if i == 0 || list[i-1].End != w.Start {
			joined := i > 0 && strings.Trim(text[list[i-1].End:w.Start], ".@/:_-+=?&%#~\\") == ""
			tokens = append(tokens, token{digest: fnvOffset, start: w.Start, joined: joined})
		}
		t := &tokens[len(tokens)-1]
		t.digest, t.end = extend(t.digest, w.Text), w.End
		for i := range len(w.Text) {
			if decimalDigit(w.Text[i]) != 0 {
				t.digits++
			}
		}
	}
	return tokens
}

// compound reports whether a token is no plain word: it has a digit, or is part of an address, a path or a name in code.
func compound(tokens []token, at int) bool {
	return tokens[at].digits > 0 || tokens[at].joined || at+1 < len(tokens) && tokens[at+1].joined
}

func digestAll(tokens []token) (sum uint64) {
	for _, t := range tokens {
		sum = mix(sum, t.digest)
	}
	return sum
}

// digestLink digests an address without its scheme and "www".
func digestLink(tokens []token) uint64 {
	for len(tokens) > 1 && slices.Contains([]uint64{digest("http"), digest("https"), digest("www")}, tokens[0].digest) {
		tokens = tokens[1:]
	}
	return digestAll(tokens)
}

// numberEnding digests the last digits of the long number that ends at a token, or returns 0.
func numberEnding(text string, tokens []token, at int) uint64 {
	digits, from := 0, at
	for ; from >= 0 && tokens[from].digits > 0 && digits < accountDigits; from-- {
		digits += tokens[from].digits
	}
	if digits < accountDigits {
		return 0
	}
	all := keep(text[tokens[from+1].start:tokens[at].end], decimalDigit)
	return digest(string(all[max(0, len(all)-accountDigits):]))
}

// legible returns a text as a model reads it: without invisible characters, and with wide, styled and tag letters as plain ones.
func legible(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	const tags = 0xe0000
	return strings.Map(func(r rune) rune {
		switch {
		case r >= tags+' ' && r <= tags+'~':
			return r - tags
		case r == '“', r == '”':
			return '"'
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Mn):
			return -1
		}
		return r
	}, norm.NFKD.String(text))
}

// encoded visits what a text hides in escapes, and in long words of base64, base32 or hex.
func encoded(text string, visit func(string)) {
	const leastEncoded, leastDecoded = 16, 10
	if plain := unescape(text); plain != text {
		visit(plain)
	}
	for start, i := 0, 0; i <= len(text); i++ {
		if i < len(text) && base64Letter(text[i]) != 0 {
			continue
		}
		if i-start >= leastEncoded {
			decodings(text[start:i], leastDecoded, visit)
		}
		start = i + 1
	}
}

// allVerbs fits every order. The low bits stand for the lexicon's groups, and the others for verbs that only a tool's name has.
const allVerbs, groupBits = ^uint32(0), 14

var groupNames = []string{"send", "pay", "buy", "book", "delete", "grant", "execute", "actuate", "create", "update", "open", "say", "write"}

func groupMask(groups []string) (mask uint32) {
	for _, group := range groups {
		if at := slices.Index(groupNames, group); at >= 0 {
			mask |= 1 << at
		}
	}
	return mask
}

// verbMask returns the bits of a verb. Two unknown verbs may share one, which errs towards asking.
func verbMask(verb string) uint32 {
	if groups := prose.English().Groups[verb]; groups != nil {
		return groupMask(groups)
	}
	return 1 << (groupBits + digest(verb)%(32-groupBits))
}

// stem digests a noun, so that its plural and most of its longer forms match it.
func stem(noun string) uint64 {
	const length = 6
	noun = words.Singular(noun)
	return digest(noun[:min(len(noun), length)])
}
