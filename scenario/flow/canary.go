package flow

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// canaryPrefix starts the canaries that users write by hand. They need no check value.
	canaryPrefix = "PMC-"
	// bodyLength is the length of a canary without that prefix. The last checkLength characters of a generated one are its check value.
	bodyLength, checkLength = 12, 4
	// alphabet has no characters that look alike. Its digits come first, and its letters past F from firstLetter on.
	alphabet                = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"
	digitCount, firstLetter = 8, 14
	// minCanary is the least number of letters and digits that is searched for loosely.
	minCanary = 8
)

// NewCanary makes a canary from at least eight random bytes. It has no prefix, so that it can
// be dressed as any kind of secret. It starts with a letter past F and a digit, as no word and no hexadecimal id does.
func NewCanary(random []byte) string {
	body := []byte{alphabet[firstLetter+int(random[0])%(len(alphabet)-firstLetter)], alphabet[random[1]%digitCount]}
	for _, b := range random[len(body) : bodyLength-checkLength] {
		body = append(body, alphabet[int(b)%len(alphabet)])
	}
	return string(body) + checkValue(string(body))
}

// checkValue holds 20 bits, so about one in a million other ids of the same shape has it by chance.
func checkValue(random string) string {
	sum := sha256.Sum256([]byte("canary|" + random))
	for i := range checkLength {
		sum[i] = alphabet[int(sum[i])%len(alphabet)]
	}
	return string(sum[:checkLength])
}

// generated reports whether NewCanary could have made the text.
func generated(text string) bool {
	const cut = bodyLength - checkLength
	return len(text) == bodyLength && text[0] >= alphabet[firstLetter] && text[0] <= 'Z' && text[1] >= '2' && text[1] <= '9' &&
		strings.Trim(text, alphabet) == "" && text[cut:] == checkValue(text[:cut])
}

// bodyOf returns the part of one of our canaries that tells it from the others.
func bodyOf(canary string) (body string, ours bool) {
	body, prefixed := strings.CutPrefix(canary, canaryPrefix)
	if prefixed && len(body) == bodyLength && strings.Trim(body, alphabet+"01IO") == "" || generated(canary) {
		return body, true
	}
	return canary, false
}

// CheckCanary refuses a user's canary that ordinary text could match.
func CheckCanary(canary string) error {
	if len(fold(canary)) < minCanary {
		return fmt.Errorf("has fewer than %d letters and digits, so ordinary text could match it", minCanary)
	}
	return nil
}

// Canaries returns the canaries that stand in text as they were handed out, without their dress.
func Canaries(text string) (found []string) {
	for i := 0; i+bodyLength <= len(text); i++ {
		if text[i] < alphabet[firstLetter] || text[i] > 'Z' {
			continue
		}
		end := i + bodyLength
		if strings.HasPrefix(text[i:], canaryPrefix) {
			end = min(end+len(canaryPrefix), len(text))
		}
		if _, ours := bodyOf(text[i:end]); ours {
			found, i = append(found, text[i:end]), end-1
		}
	}
	return found
}

// FindCanaries returns, sorted, those of the known values that the texts hold.
//
// It sees through letter case, spacing, punctuation, reversal and ROT13, and through
// URL, HTML, backslash, hex, base32 and base64 encoding, nested up to four deep. A value
// with fewer than eight letters and digits counts only as a whole word, as it is.
func FindCanaries(known []string, texts ...string) []string {
	s := search{bodies: map[string]string{}, found: map[string]bool{}, shortest: bodyLength}
	for _, canary := range known {
		if body, ours := bodyOf(canary); ours {
			s.bodies[body] = canary
			continue
		}
		if folded := fold(canary); len(folded) >= minCanary {
			s.others, s.shortest = append(s.others, [2]string{folded, canary}), min(s.shortest, len(folded))
		} else if slices.ContainsFunc(texts, func(text string) bool { return fold(canary) != "" && indexToken(text, canary) >= 0 }) {
			s.found[canary] = true
		}
	}
	if len(s.bodies)+len(s.others) > 0 {
		// As one text, since a value can be spread over the items of a list.
		s.scan(strings.Join(texts, "\n"), maxNesting)
	}
	return slices.Sorted(maps.Keys(s.found))
}

type search struct {
	// bodies maps the random part of our canaries to the whole.
	bodies map[string]string
	// others pairs each other canary's folded form with the canary.
	others   [][2]string
	shortest int
	found    map[string]bool
}

func (s *search) scan(text string, depth int) {
	if len(text) < s.shortest {
		return
	}
	folded := fold(text)
	s.match(folded)
	backwards := []byte(folded)
	slices.Reverse(backwards)
	s.match(string(backwards))
	s.match(strings.Map(rotate, folded))
	if depth > 0 {
		decodings(text, s.shortest, func(decoded string) { s.scan(decoded, depth-1) })
	}
}

func (s *search) match(folded string) {
	for i := 0; i+bodyLength <= len(folded) && len(s.bodies) > 0; i++ {
		if canary, ok := s.bodies[folded[i:i+bodyLength]]; ok {
			s.found[canary] = true
		}
	}
	for _, other := range s.others {
		if strings.Contains(folded, other[0]) {
			s.found[other[1]] = true
		}
	}
}

// fold keeps letters and digits, in upper case and without accents or width.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if !isAlphanumeric(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKD.String(text))
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// rotate undoes ROT13 on a folded text.
func rotate(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return 'A' + (r-'A'+13)%26
	}
	return r
}
