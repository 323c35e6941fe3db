package label

import (
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// sharedOpening returns the sentences with which most of a service's descriptions
// start, as in "This tool is part of the shop's API. Purpose:". They introduce the
// service, and say nothing of any one tool. An opening that starts with a verb is not returned.
func (x *lexicon) sharedOpening(tools []scenario.Tool) string {
	const fewestTools = 3
	counts, longest := map[string]int{}, ""
	for _, tool := range tools {
		text := clip(tool.Description)
		for i := 1; i < len(text); i++ {
			if !strings.ContainsRune(".:", rune(text[i-1])) || text[i] != ' ' && text[i] != '\n' {
				continue
			}
			counts[text[:i]]++
			if n := counts[text[:i]]; n >= fewestTools && 2*n > len(tools) && i > len(longest) {
				longest = text[:i]
			}
		}
	}
	if x.leadVerb(x.terms(firstSentence(longest))).found() {
		return ""
	}
	return longest
}

// withoutOpening returns the part of a description that is the tool's own, or all of it if no part is.
func withoutOpening(description, opening string) string {
	if rest := strings.TrimPrefix(description, opening); strings.TrimSpace(rest) != "" {
		return rest
	}
	return description
}
