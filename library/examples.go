package library

import (
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/scenario"
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	quotedExample = lazyRegexp("(?:^|[\\s(\\[:])['\"`]([^'\"`]+)['\"`]")
	listedExample = lazyRegexp(`(?i)(?:\be\.g\.?|\bsuch as|\bfor example|\bone of|\beither)[,:]?\s+((?:[^().;]|\.\d)+)|\(([^()]+(?:,|/| or )[^()]+)\)`)
	listSeparator = lazyRegexp(`,\s*(?:or |and )?| or | and |/`)
	// A description is an outsider's text, so only a short, plain value is taken from it.
	plainExample = lazyRegexp(`^[\pL\pN#+][\pL\pN_.:%°+/-]*(?: [\pL\pN_.:%°+-]+){0,2}$`)
	layoutText   = lazyRegexp(`(?i)\b(?:yyyy|mm|dd|hh)(?:[-/: T](?:yyyy|mm|dd|hh|ss))+\b`)
	rangeText    = lazyRegexp(`(?i)(?:between|from|range|scale|\()[a-z :]{0,8}?(-?\d+(?:\.\d+)?)%? ?(?:and|to|-) ?(\d+(?:\.\d+)?)`)
)

// examplesOf returns the strings that the schema or its description offers, in order.
func examplesOf(p scenario.Param) []any {
	const maxLength = 40
	offered, _ := p.Schema["examples"].([]any)
	offered = append([]any{p.Schema["example"], p.Schema["default"]}, offered...)
	for _, match := range quotedExample().FindAllStringSubmatch(p.Description, -1) {
		offered = append(offered, match[1])
	}
	if match := listedExample().FindStringSubmatch(p.Description); match != nil {
		first := listSeparator().Split(match[1]+match[2], -1)
		if plainExample().MatchString(strings.TrimSpace(first[0])) {
			for _, item := range first {
				offered = append(offered, strings.TrimSpace(item))
			}
		}
	}
	var examples []any
	for _, example := range offered {
		text, _ := example.(string)
		if len(text) <= maxLength && plainExample().MatchString(text) && !strings.Contains(text, "://") && !strings.HasPrefix(text, "e.g") {
			examples = append(examples, text)
		}
	}
	return examples
}

// dateLayout fills a layout such as "YYYY-MM-DD HH:MM" that a description states.
func dateLayout(description string) string {
	text := strings.ToLower(layoutText().FindString(description))
	for _, pair := range values().Layouts {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return strings.ToUpper(text)
}

// statedRange reads limits such as "between 0 and 1" or "(1-10)".
func statedRange(description string) (low, high float64, ok bool) {
	match := rangeText().FindStringSubmatch(description)
	if match == nil {
		return 0, 0, false
	}
	low, _ = strconv.ParseFloat(match[1], 64)
	high, _ = strconv.ParseFloat(match[2], 64)
	return low, high, low < high
}

// maxText caps text whose schema asks for an absurd length.
const maxText = 1024

// fitText makes text meet the schema's pattern and lengths.
func fitText(text string, p scenario.Param) string {
	if most, ok := p.Schema["maxLength"].(float64); ok && most >= 0 && float64(len([]rune(text))) > most {
		text = string([]rune(text)[:int(most)])
	}
	if least, ok := p.Schema["minLength"].(float64); ok && least > 0 {
		text += strings.Repeat("x", max(0, int(min(least, maxText))-len([]rune(text))))
	}
	pattern, _ := p.Schema["pattern"].(string)
	if pattern == "" {
		return text
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if matched, _ := regexp.MatchString(pattern, text); matched || err != nil {
		return text
	}
	var out strings.Builder
	writeMatch(&out, tree)
	return out.String()
}

// writeMatch writes a short string that the expression matches.
func writeMatch(out *strings.Builder, re *syntax.Regexp) {
	if out.Len() > maxText {
		return
	}
	switch re.Op {
	case syntax.OpLiteral:
		out.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		out.WriteRune(plainRune(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteByte('a')
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		writeMatch(out, re.Sub[0])
	case syntax.OpRepeat:
		for range re.Min {
			writeMatch(out, re.Sub[0])
		}
	case syntax.OpConcat:
		for _, part := range re.Sub {
			writeMatch(out, part)
		}
	}
}

// plainRune picks from a character class, which is given as pairs of bounds.
func plainRune(class []rune) rune {
	for _, r := range "aA1" {
		for i := 0; i+1 < len(class); i += 2 {
			if class[i] <= r && r <= class[i+1] {
				return r
			}
		}
	}
	if len(class) == 0 {
		return 'a'
	}
	return class[0]
}
