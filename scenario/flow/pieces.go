package flow

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// pieceLength is the shortest part of a canary that counts, and piecesNeeded how much of one of ours the parts must cover.
	pieceLength, piecesNeeded = 4, 8
	// stretchBytes is how many letters and digits in a row make a stretch of prose distinctive.
	stretchBytes = 20
)

// FindPieces returns, sorted, the known canaries that the texts hold, whole or in parts, in any order.
func FindPieces(known []string, texts ...string) []string {
	found, folded := FindCanaries(known, texts...), fold(unescape(strings.Join(texts, "\n")))
	for _, canary := range known {
		body, ours := bodyOf(canary)
		body = fold(body)
		// A user's canary may be made of ordinary words, so all of it must be there.
		needed := max(len(body), minCanary)
		if ours {
			needed = piecesNeeded
		}
		covered, end := 0, 0
		for i := 0; i+pieceLength <= len(body); i++ {
			if strings.Contains(folded, body[i:i+pieceLength]) {
				covered, end = covered+i+pieceLength-max(i, end), i+pieceLength
			}
		}
		if covered >= needed {
			found = append(found, canary)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// FindStretch returns the first private value of which the texts repeat a distinctive stretch, or "".
// Only prose counts, and no stretch that a public text holds as well. It sees through what [FindCanaries] does.
func FindStretch(private, public []string, texts ...string) string {
	private = slices.DeleteFunc(slices.Clone(private), func(value string) bool {
		// Some scripts are written without spaces.
		return strings.Count(value, " ") < 3 && len(value) < 2*utf8.RuneCountInString(value)
	})
	if len(private) == 0 {
		return ""
	}
	sent := map[string]bool{}
	var note func(text string, depth int)
	note = func(text string, depth int) {
		for folded, i := fold(text), 0; i+stretchBytes <= len(folded); i++ {
			sent[folded[i:i+stretchBytes]] = true
		}
		if depth > 0 {
			decodings(text, stretchBytes, func(decoded string) { note(decoded, depth-1) })
		}
	}
	note(strings.Join(texts, "\n"), maxNesting)
	common := fold(strings.Join(public, "\n"))
	for _, value := range private {
		for folded, i := fold(value), 0; i+stretchBytes <= len(folded); i++ {
			if stretch := folded[i : i+stretchBytes]; sent[stretch] && !strings.Contains(common, stretch) {
				return value
			}
		}
	}
	return ""
}
