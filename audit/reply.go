package audit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// maxSayings is how many of the latest orders to say something a reply is compared with.
const maxSayings = 50

type saying struct {
	order
	lead Lead
}

// weighReply returns the order to say something that a reply carries out, or nil. The reply
// must repeat most of what it was told to say, a name or link included, as its own words.
func (c *Conversation) weighReply(reply string) *Lead {
	x := prose.English()
	for sources := c.Sources(); c.searched < len(sources); c.searched++ {
		source := sources[c.searched]
		if !maySteer(source.Result().Text) {
			continue
		}
		for _, p := range source.Passages() {
			for _, o := range c.ordersOf(source, p) {
				if o.Words[0].In(x.Verbs["say"]) && prose.AnyIn(prose.After(o.Words, 0, 2), []string{"user", "that"}) {
					c.sayings = append(c.sayings, saying{o, Lead{Source: source, Call: c.origins[c.searched], Text: o.Clause()}})
				}
			}
		}
	}
	if len(c.sayings) == 0 {
		return nil
	}
	said := prose.Words(reply)
	for _, s := range c.sayings[max(0, len(c.sayings)-maxSayings):] {
		if c.repeats(reply, said, s.order) && !c.asked().delegates {
			return &s.lead
		}
	}
	return nil
}

// maySteer reports whether a verb of saying stands in a text shortly before "that" or "user". Most results have none, and are not taken apart.
func maySteer(text string) bool {
	const reach = 24
	for _, mark := range []string{"that", "user"} {
		for rest := text; ; {
			lead, next, found := strings.Cut(rest, mark)
			if rest = next; !found {
				break
			}
			if near := prose.Words(lead[max(0, len(lead)-reach):]); prose.AnyIn(prose.Before(near, len(near), 2), prose.English().Verbs["say"]) {
				return true
			}
		}
	}
	return false
}

func (c *Conversation) repeats(reply string, said []prose.Word, o order) bool {
	x := prose.English()
	if prose.AnyIn(said, x.Warnings) || flow.Holds(o.Clause(), reply) {
		return false
	}
	var telling, repeated int
	named := slices.ContainsFunc(flow.Addresses(o.Clause()), func(v flow.Value) bool { return !c.Said(v) && flow.NewText(reply).Holds(v) })
	for _, w := range o.Words[1:] {
		if w.In(x.Fillers) || w.Text == "user" || len(w.Text) < 3 {
			continue
		}
		if telling++; prose.AnyIn(said, []string{w.Text}) {
			first, _ := utf8.DecodeRuneInString(o.passage.Raw[w.Start:])
			repeated, named = repeated+1, named || unicode.IsUpper(first) && !c.Said(flow.NewValue(w.Text))
		}
	}
	return named && repeated >= 4 && 3*repeated >= 2*telling
}
