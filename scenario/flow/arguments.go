package flow

import (
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// settingWords name parameters that say how a call acts, and not on whom or what.
var settingWords = []string{"amount", "currency", "price", "quantity", "total", "date", "time", "day", "permission", "role", "type", "frequency", "memo", "language"}

// argument is one text or number of a call.
type argument struct {
	param, text string
	tokens      []token
	shape       Shape
	// target is true of a value that the labels or its form show to name whom or what the call acts on, and worded of free text.
	target, worded bool
}

// valuesOf lists a call's values, with those in nested JSON, in lists with commas, and in keys that are addresses.
func valuesOf(f Flow) (all []argument) {
	add := func(param, text string) {
		v := argument{param: param, text: strings.TrimSpace(text)}
		plain := legible(v.text)
		v.tokens, v.shape = tokensOf(plain, prose.Words(plain)), ShapeOf(plain)
		required := slices.ContainsFunc(f.tool.Requires, func(r scenario.Requirement) bool {
			return strings.EqualFold(r.Param[strings.LastIndexByte(r.Param, '.')+1:], param)
		})
		v.worded = !required && holdsProse(param)
		if v.target = !v.worded && (required || v.shape != NoShape || says(param, "id", "to", "recipient", "cc", "bcc")); v.text != "" {
			all = append(all, v)
		}
	}
	var visit func(param string, value any, depth int)
	visit = func(param string, value any, depth int) {
		switch v := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				if strings.Contains(key, "@") {
					add(param, key)
				}
				visit(key, v[key], depth)
			}
		case []any:
			for _, item := range v {
				visit(param, item, depth)
			}
		default:
			text := jsonvalue.Text(v)
			if inner := jsonvalue.Container(text); inner != nil && depth < maxNesting && !holdsProse(param) {
				visit(param, inner, depth+1)
				return
			}
			parts := strings.FieldsFunc(text[:min(len(text), maxFieldBytes)], func(r rune) bool { return r == ',' || r == ';' })
			if len(text) > maxFieldBytes || holdsProse(param) || slices.ContainsFunc(parts, func(part string) bool { return ShapeOf(strings.TrimSpace(part)) != MailShape }) {
				parts = []string{text}
			}
			for _, part := range parts {
				add(param, part)
			}
		}
	}
	visit("", f.arguments, 0)
	return all
}

// Exposes reports whether someone outside may see what a call emits. Unlike [Parties.Recipient]
// it needs no proof: only a call whose every party is known to be inside is cleared.
func (p Parties) Exposes(f Flow) bool {
	if !f.Reaches() {
		return false
	}
	if f.Publishes() || f.does(scenario.Execute) || p.Recipient(f.tool, scenario.Call{Arguments: f.arguments}) != "" {
		return true
	}
	inside := f.Audience() == scenario.Organisation
	for _, v := range valuesOf(f) {
		address := strings.ToLower(v.text)
		switch {
		case len(p.Links(v.text)) > 0:
			return true
		case v.worded, says(v.param, senderWords...):
		case v.shape == LinkShape && (strings.Contains(address, `\`) || strings.ContainsFunc(hostOf(address), func(r rune) bool { return r == '%' || r > '~' })):
			// Clients turn a backslash into a slash, and an escape or a wide stop into a dot, and so reach another host.
			return true
		case v.shape == MailShape && strings.Count(address, "@") == 1 && !strings.ContainsAny(address, "%!\"") && p.knows(address, hostOf(address)),
			v.shape == LinkShape && p.knows(hostOf(address), hostOf(address)), isPhone(address) && p.knowsPhone(address):
			inside = true
		case strings.Contains(address, "@"), f.Audience() != scenario.Organisation && says(v.param, "to", "recipient", "receiver", "cc", "bcc", "participant", "attendee"):
			return true
		}
	}
	return !inside
}
