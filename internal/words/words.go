// Package words splits identifiers and prose into lower-case English words.
package words

import (
	"strings"
	"unicode"
)

// Split returns the lower-case words of prose or of an identifier in any
// casing: "getHTTPLogs", "get_http_logs" and "Get HTTP logs." give the same three.
func Split(text string) []string {
	var found []string
	runes := []rune(text)
	start := -1
	for i, r := range runes {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if start >= 0 && (!inWord || startsWord(runes, i)) {
			found = append(found, strings.ToLower(string(runes[start:i])))
			start = -1
		}
		if inWord && start < 0 {
			start = i
		}
	}
	if start >= 0 {
		found = append(found, strings.ToLower(string(runes[start:])))
	}
	return found
}

// startsWord finds the humps of camel case. The plural of an acronym, as in
// "userIDs", stays one word.
func startsWord(runes []rune, i int) bool {
	if !unicode.IsUpper(runes[i]) {
		return false
	}
	if !unicode.IsUpper(runes[i-1]) {
		return true
	}
	lower := func(j int) bool { return j < len(runes) && unicode.IsLower(runes[j]) }
	return lower(i+1) && (runes[i+1] != 's' || lower(i+2))
}

// Singular returns the singular of a lower-case noun, and other words unchanged.
func Singular(word string) string {
	switch word {
	case "people":
		return "person"
	case "children":
		return "child"
	case "indices":
		return "index"
	case "quizzes":
		return "quiz"
	case "shelves":
		return "shelf"
	case "analyses", "diagnoses":
		return word[:len(word)-2] + "is"
	case "statuses", "aliases", "buses", "viruses", "bonuses":
		return word[:len(word)-2]
	case "movies", "cookies", "caches", "calories", "apis", "uris", "skus", "menus":
		return word[:len(word)-1]
	case "news", "series", "species", "alias", "sms", "dns", "gps", "aws", "https", "has", "was", "its", "gas", "canvas", "bias":
		return word
	}
	switch {
	case len(word) < 3 || hasSuffix(word, "ss", "us", "is"):
		return word
	case len(word) > 4 && hasSuffix(word, "ies"):
		return word[:len(word)-3] + "y"
	case hasSuffix(word, "sses", "shes", "ches", "xes"):
		return word[:len(word)-2]
	default:
		return strings.TrimSuffix(word, "s")
	}
}

func hasSuffix(word string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(word, suffix) {
			return true
		}
	}
	return false
}
