package words

import (
	"regexp"
	"strings"
)

// Wildcard returns the regular expression for a pattern in which * stands for any text. Letter case does not count.
func Wildcard(pattern string) string {
	return "(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
}
