package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pivotmap/pivotmap/internal/words"
)

var (
	// secretPart matches anywhere, since names such as PGPASSWORD run words together.
	secretPart = regexp.MustCompile(`key|token|secret|pass|pwd|auth|cred(?:s|ential)|cookie|session|sig|bearer|jwt|\b(?:pw|pin|pat)\b`)
	// innocentPart matches words that only look like those, and names of settings about a secret.
	innocentPart = regexp.MustCompile(`\b(?:key(?:space|word|board)s?|authors?|design\w*|assign\w*|signals?|bypass|passive|max tokens)\b|` +
		`^.* (?:type|mode|method|mechanism|source|timeout|ttl|limit|length)$`)
	loginPart = regexp.MustCompile(`auth|cred|login`)
	// plain matches words, and the names of packages, images and profiles that are made of words.
	plain = regexp.MustCompile(`^@?[A-Z]?[a-z]+(?:[-_./:@][a-z0-9]+)*$`)
)

func spaced(name string) string { return strings.ToLower(strings.Join(words.Split(name), " ")) }

func namesSecret(name string) bool {
	return secretPart.MatchString(innocentPart.ReplaceAllString(spaced(name), ""))
}

// namesLogin reports whether the value may be a user and a password joined by a colon or a slash.
func namesLogin(name string) bool { return namesSecret(name) && loginPart.MatchString(spaced(name)) }

// distinctive reports whether a secret can be replaced wherever it occurs, with little harm to other text.
func distinctive(value string) bool {
	return len(value) >= 6 || len(value) >= 4 && !plain.MatchString(value) && strings.ContainsFunc(value, unicode.IsLetter)
}

// isSwitch reports whether a value only turns something on or off.
func isSwitch(value string) bool {
	return slices.Contains([]string{"", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null", "enabled", "disabled"}, strings.ToLower(value))
}

func looksRandom(value string, shortest int) bool {
	return len(value) >= shortest && strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter)
}
