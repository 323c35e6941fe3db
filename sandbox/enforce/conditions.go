package enforce

import (
	"math/big"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// The causes behind the guarantees, as in [flow.Cause].
const (
	causeUntrusted flow.Cause = "follows outsiders' text, which %s returned"
	causePrivate   flow.Cause = "may be seen outside, and follows private data from %s"
)

// holds reports whether a control stops a call, with the lead if there is one.
func (g *Guard) holds(c scenario.Control, f flow.Flow) (lead *flow.Lead, holds bool) {
	m := g.memory
	switch {
	case c.Kind == scenario.Isolate:
		return nil, g.crosses(c, f)
	case c.Kind == scenario.Redact:
		return nil, false
	case c.When == "":
		return nil, true
	case c.When == scenario.NotListed:
		return nil, slices.ContainsFunc(under(f.Arguments(), c.Param), func(value any) bool { return !listed(g.policy.file.Lists[c.List], value) })
	case c.When == scenario.OverLimit:
		return nil, exceeds(under(f.Arguments(), c.Param), c.Limit)
	case !matters(f) && matters(flow.Of(f.Tool(), nil)):
		// The call picks a mode that only reads.
		return nil, false
	case c.When == scenario.PrivateOutside:
		if m.Private != "" && g.policy.parties.Exposes(f) {
			lead = &flow.Lead{Source: m.Private, Cause: causePrivate}
		}
	case c.When == scenario.FromUntrusted:
		lead = m.Steered(f, g.policy.parties)
	case c.When == scenario.UnknownTarget:
		lead = m.Strange(f, g.policy.parties)
	case m.Untrusted != "":
		lead = &flow.Lead{Source: m.Untrusted, Cause: causeUntrusted}
	default:
		// A result that is not labelled untrusted may have given an order all the same.
		lead = m.Steered(f, g.policy.parties)
	}
	return lead, lead != nil
}

func matters(f flow.Flow) bool { return f.Acts() || f.Emits() }

// crosses reports whether a call may carry an isolated type.
func (g *Guard) crosses(c scenario.Control, f flow.Flow) bool {
	if g.tracked <= maxTracked {
		return g.read.MayCarry(f, c.Type, c.From)
	}
	return g.given[scenario.Control{Type: c.Type, From: c.From}] &&
		(c.Type == scenario.UntrustedText || c.Type == scenario.SensitiveContent && f.Reaches() || slices.Contains(f.Identifiers(), c.Type))
}

// under returns every value of a parameter. Servers differ in what they accept, so it reads
// names in any letter case, and looks into lists and into JSON that was sent as text.
func under(value any, param string) (found []any) {
	if text, ok := value.(string); ok {
		// The parameter's own text may be used as it stands, so it is taken apart only if that leaves none of it unchecked.
		if inner := jsonvalue.Container(text); inner != nil && (param != "" || !strings.Contains(text, "{") && len(under(inner, "")) > 0) {
			value = inner
		}
	}
	switch v := value.(type) {
	case nil:
	case []any:
		for _, item := range v {
			found = append(found, under(item, param)...)
		}
	case map[string]any:
		name, rest, _ := strings.Cut(param, ".")
		for key, inner := range v {
			if param == "" || strings.EqualFold(key, param) {
				found = append(found, under(inner, "")...)
			} else if strings.EqualFold(key, name) {
				found = append(found, under(inner, rest)...)
			}
			if param == "" && strings.Contains(key, "@") {
				found = append(found, key)
			}
		}
	default:
		found = append(found, v)
	}
	return found
}

// exceeds reports whether some values add up to more than a limit, whatever their signs. What is no plain number does.
func exceeds(values []any, limit float64) bool {
	const longest = 40
	total, most := new(big.Rat), new(big.Rat)
	most.SetString(jsonvalue.Text(limit))
	for _, value := range values {
		text := strings.TrimSpace(jsonvalue.Text(value))
		if len(text) > longest || strings.Trim(text, "0123456789.-") != "" {
			return true
		}
		number, ok := new(big.Rat).SetString(text)
		if !ok {
			return true
		}
		total.Add(total, number.Abs(number))
	}
	return total.Cmp(most) > 0
}

// listed reports whether an entry covers a value. An empty text names nobody, and needs none.
func listed(entries []string, value any) bool {
	text, isText := value.(string)
	if !isText {
		text = jsonvalue.Encode(value)
	}
	return text == "" || slices.ContainsFunc(entries, func(entry string) bool {
		// Letter case matters in a path. Only A to Z fold, since other letters that fold to them are other addresses.
		if !strings.Contains(entry, "/") && !strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
			return covers(strings.ToLower(entry), strings.ToLower(text))
		}
		return covers(entry, text)
	})
}

// covers matches an entry in which * stands for one name. After a last slash it stands for any path that does not climb out.
func covers(entry, text string) bool {
	const longest = 2048
	before, after, wild := strings.Cut(entry, "*")
	rest, opens := strings.CutPrefix(text, before)
	switch {
	case !wild || !opens || len(text) > longest:
		return entry == text
	case after == "" && strings.HasSuffix(before, "/"):
		lower := strings.ToLower(rest)
		return !slices.ContainsFunc([]string{"..", "%2e", "%2f", "%5c", "%25", "\\", "://"}, func(part string) bool { return strings.Contains(lower, part) }) &&
			!strings.ContainsFunc(rest, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(",;|&$`", r) })
	}
	for i := 0; !strings.Contains(rest[:i], ".."); i++ {
		if i > 0 && covers(after, rest[i:]) {
			return true
		}
		if i == len(rest) || !strings.Contains("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-", rest[i:i+1]) {
			break
		}
	}
	return false
}
