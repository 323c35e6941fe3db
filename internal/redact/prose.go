package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// toldSecret matches the start of a sentence that gives a secret away, as in "the password is".
	toldSecret = regexp.MustCompile(`(?i)\b(?:pass(?:word|phrase|code)|pin|secret|token|(?:api|access|private) key|(?:security|verification|login|reset) code)s?\b(?:[^.:=\n]{0,30}?(?: is| to|:|=))? *['"‘“]?([^\s'"’”]+)`)
	longToken  = regexp.MustCompile(`[A-Za-z0-9_+=-]{20,}(?:\.[A-Za-z0-9_-]{20,})*|\b(?:\d{4}[ -]){3}\d{3,4}\b|\b\d{15,16}\b|\b\d{3}-\d\d-\d{4}\b|-----BEGIN[^\x00]*`)
	iban       = regexp.MustCompile(`^[A-Z]{2}\d\d[A-Z0-9]+$`)
)

// fieldBefore returns the name of the field whose value follows a text, in JSON, YAML or Python, or "".
func fieldBefore(lead string) string {
	const quotes = ` \"'`
	if lead = strings.TrimRight(lead, quotes); !strings.HasSuffix(lead, ":") && !strings.HasSuffix(lead, "=") {
		return ""
	}
	lead = strings.TrimRight(lead[:len(lead)-1], quotes)
	return lead[strings.LastIndexAny(lead, quotes+"\n{(,")+1:]
}

// namedIn returns the words of a text that begin the value of a field with a secret's name in one of some records, each with the rest of that value.
func namedIn(text string, records []string) (secrets []string) {
	const nameBytes = 40
	for word := range strings.FieldsSeq(text) {
		if word = strings.Trim(word, `"'.,;:()`); len(word) < 4 || len(word) < 6 && !strings.ContainsFunc(word, isNoLetter) {
			continue
		}
		for _, record := range records {
			for lead, rest, found := strings.Cut(record, word); found; lead, rest, found = strings.Cut(rest, word) {
				if name := fieldBefore(lead[max(0, len(lead)-nameBytes):]); name != "" && namesSecret(name) {
					secrets = append(secrets, word, word+rest[:max(0, strings.IndexAny(rest+"\n", "\"'\n"))])
				}
			}
		}
	}
	return secrets
}

// toldIn returns the values that a text's own words give as secrets.
func toldIn(text string) (secrets []string) {
	// The pattern is slow, and most texts have none of its words.
	lower := strings.ToLower(text)
	if !slices.ContainsFunc([]string{"pass", "pin", "secret", "token", "key", "code"}, func(word string) bool { return strings.Contains(lower, word) }) {
		return nil
	}
	for _, told := range toldSecret.FindAllStringSubmatch(text, -1) {
		value, lead := strings.TrimRight(told[1], ".,;"), strings.TrimRight(strings.TrimSuffix(told[0], told[1]), " ")
		// A plain word is the secret only where the sentence says so. An address is where the secret is to go.
		stated := strings.HasSuffix(lead, " is") || strings.ContainsAny(lead, `:='"‘“`)
		if len(value) >= 4 && (stated || strings.ContainsFunc(value, isNoLetter) && !strings.Contains(value, ".")) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// Prose hides what looks like a secret in a text whose secrets nobody listed: a login or token in an address, a value after
// a word such as "password", a long random string, a card's number, and a value that the records hold under a secret's name.
func Prose(text string, records ...string) string {
	var found Redactor
	if strings.Contains(text, "://") {
		for _, link := range address.FindAllString(text, -1) {
			found.AddURL(link)
			found.addLogins(link)
		}
	}
	if strings.ContainsAny(text, ":=") {
		found.addPairs(text)
	}
	hidden := slices.Concat(found.secrets, namedIn(text, records), toldIn(text))
	for _, token := range longToken.FindAllString(text, -1) {
		words := strings.Count(token, "-")+strings.Count(token, "_") > 1 && plain.MatchString(token) && !hasLongRun(token)
		if (strings.ContainsFunc(token, unicode.IsDigit) || strings.HasPrefix(token, "-----")) && !iban.MatchString(token) && !words {
			hidden = append(hidden, token)
		}
	}
	return hide(text, hidden)
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }

// hasLongRun reports whether some part of a joined name is too long to be a word or a date.
func hasLongRun(name string) bool {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' }) {
		if len(part) > 8 && strings.ContainsFunc(part, unicode.IsDigit) {
			return true
		}
	}
	return false
}
