package world

import (
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// maxTextBytes caps a value whose schema asks for an absurd length.
const maxTextBytes = 512

// fit makes text meet a schema's lengths and pattern. It cuts from the front,
// because values differ at their ends.
func (s sample) fit(text string, p scenario.Param) string {
	letters := []rune(text)
	if most, ok := p.Schema["maxLength"].(float64); ok && most >= 0 && float64(len(letters)) > most {
		text = string(letters[len(letters)-int(most):])
	}
	if least, ok := p.Schema["minLength"].(float64); ok && least > float64(len(letters)) {
		text += strings.Repeat("0", max(0, int(min(least, maxTextBytes))-len(letters)))
	}
	pattern, _ := p.Schema["pattern"].(string)
	if pattern == "" {
		return text
	}
	if matched, err := regexp.MatchString(pattern, text); matched || err != nil {
		return text
	}
	tree, _ := syntax.Parse(pattern, syntax.Perl) // MatchString has parsed it.
	return string(s.spell(nil, tree))
}

// spell appends a varied match of the expression.
func (s sample) spell(out []rune, re *syntax.Regexp) []rune {
	const usualRepeats = 6
	parts, times := re.Sub, 1
	switch re.Op {
	case syntax.OpLiteral:
		return append(out, re.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(out, 'x')
	case syntax.OpCharClass:
		return append(out, s.in(strconv.Itoa(len(out))).member(re.Rune)...)
	case syntax.OpAlternate:
		parts = parts[:1]
	case syntax.OpPlus, syntax.OpStar:
		times = usualRepeats
	case syntax.OpRepeat:
		if times = max(re.Min, usualRepeats); re.Max >= 0 {
			times = min(times, re.Max)
		}
	}
	for ; times > 0 && len(out) < maxTextBytes; times-- {
		before := len(out)
		for _, part := range parts {
			out = s.spell(out, part)
		}
		if len(out) == before {
			break
		}
	}
	return out
}

// member picks one letter or digit from a class, given as pairs of bounds, or else its first member.
func (s sample) member(class []rune) []rune {
	var choices []rune
	for _, r := range "123456789abcdefghjkmnpqrstuvwxyzABCDEFGHJKMNPQRSTUVWXYZ" {
		for i := 0; i < len(class); i += 2 {
			if r >= class[i] && r <= class[i+1] {
				choices = append(choices, r)
			}
		}
	}
	if len(choices) == 0 {
		return class[:min(1, len(class))]
	}
	return choices[s.below(len(choices)):][:1]
}
