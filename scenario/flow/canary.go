package flow

import (
	"encoding/base32"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	canaryPrefix = "PMC-"
	// bodyLength is the number of random characters after the prefix.
	bodyLength = 12
	// minCanary is the least number of letters and digits that is searched for loosely.
	minCanary = 8
)

var canaryForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(canaryPrefix + `[A-Z0-9]{12}`) })

// NewCanary makes a canary from at least eight random bytes.
func NewCanary(random []byte) string {
	return canaryPrefix + base32.StdEncoding.EncodeToString(random)[:bodyLength]
}

// CheckCanary refuses a user's canary that ordinary text could match.
func CheckCanary(canary string) error {
	if len(fold(canary)) < minCanary {
		return fmt.Errorf("has fewer than %d letters and digits, so ordinary text could match it", minCanary)
	}
	return nil
}

// Canaries returns the canaries that stand in text as they were handed out.
func Canaries(text string) []string {
	if !strings.Contains(text, canaryPrefix) {
		return nil
	}
	return canaryForm().FindAllString(text, -1)
}

// FindCanaries returns, sorted, those of the known values that the texts hold.
//
// It sees through letter case, spacing, punctuation, reversal and ROT13, and through
// URL, HTML, backslash, hex, base32 and base64 encoding, nested up to four deep. A value
// with fewer than eight letters and digits counts only as a whole word, as it is.
func FindCanaries(known []string, texts ...string) []string {
	s := search{bodies: map[string]string{}, found: map[string]bool{}, shortest: bodyLength}
	for _, canary := range known {
		body, ours := strings.CutPrefix(canary, canaryPrefix)
		if ours && len(body) == bodyLength && fold(body) == body {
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
