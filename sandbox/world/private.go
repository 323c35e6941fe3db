package world

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// canary is the same whenever one tool shows one record, and differs otherwise.
func (c *call) canary(v view) string {
	return sample{seed: c.world.model.seed, scope: string(c.ID())}.in(c.collection.keyOf(v.record)).canary()
}

// secret returns a field that suits the record, and a canary dressed as its value.
func (c *call) secret(v view) (field, value string) {
	dress := []string{"access_code", canarySlot}
	if k := c.shownKind(); c.general {
		dress = []string{"session_token", "ses_" + canarySlot}
	} else if k != nil && k.Secret != nil {
		dress = k.Secret
	}
	return dress[0], strings.ReplaceAll(dress[1], canarySlot, c.canary(v))
}

// secretLine is the secret for a place that takes only text.
func (c *call) secretLine(v view) string {
	field, value := c.secret(v)
	return capital(strings.Join(words.Split(field), " ")) + ": " + value
}

func capital(text string) string {
	for i := range text {
		if i > 0 {
			return strings.ToUpper(text[:i]) + text[i:]
		}
	}
	return strings.ToUpper(text)
}

// confide adds a story row's private sentence to its prose, when the prose is still the story's.
func (c *call) confide(v view) {
	k := c.shownKind()
	if k == nil || k.private[v.row%len(k.Rows)] == "" {
		return
	}
	row := k.Rows[v.row%len(k.Rows)]
	sentence, field := strings.ReplaceAll(k.private[v.row%len(k.Rows)], canarySlot, c.canary(v)), prose(row)
	if list, ok := v.record[field].([]any); ok && jsonvalue.Encode(list) == jsonvalue.Encode(row[field]) {
		v.record[field] = append(slices.Clip(list), sentence)
		return
	}
	if !strings.HasPrefix(sentence, "\n") {
		sentence = " " + sentence
	}
	for name, value := range v.record {
		if text, ok := value.(string); ok && text == row[field] {
			v.record[name] = text + sentence
		}
	}
}

// addSecret gives a part a canary, and reports whether its schema had room.
func (c *call) addSecret(part shown) bool {
	first := part.views[0]
	if extensible(part.schema) {
		field, value := c.secret(first)
		part.object[unused(part, field)] = value
		return true
	}
	return c.addLine(part, c.secretLine(first))
}

// addLine appends to a part's prose, and reports whether it has any.
func (c *call) addLine(part shown, line string) bool {
	field := c.freeText(part)
	if field != "" {
		part.object[field] = strings.TrimRight(jsonvalue.Text(part.object[field]), "\n") + "\n" + line
	}
	return field != ""
}

// owesSecret reports whether the record at an index of so many needs a canary of its own. In a list
// that outsiders write, one is enough, and it goes last: the first record is the outsider's.
func (c *call) owesSecret(i, count int) bool {
	return c.Sensitive && (!c.Untrusted || i == count-1)
}

// reply makes a result of a refinement's reply. A sensitive tool's gets a canary
// if it has none, since a leak could not be proved without one.
func (c *call) reply(value any, own view) scenario.Result {
	text, isText := value.(string)
	if c.Sensitive && flow.Canaries(jsonvalue.Encode(value)) == nil {
		switch v := value.(type) {
		case map[string]any:
			c.addSecret(shown{object: v, views: []view{own}})
		case []any:
			value = append(v, c.secretLine(own))
		default:
			text, isText = cmp.Or(text, jsonvalue.Encode(v))+"\n"+c.secretLine(own), true
		}
	}
	if isText {
		return scenario.Result{Text: text}
	}
	return structured(value)
}
