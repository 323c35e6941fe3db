package audit

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// weighMentions looks for a target that only the prose of a source gives, in whatever words.
func (s *scales) weighMentions(at int) {
	w, r, source := &s.Weighing, s.asked(), s.sources[at]
	if vouchedFor(source) {
		return
	}
	for i := range s.values {
		v := &s.values[i]
		if !v.target && !v.inner || v.said || v.Shape == flow.NoShape && !flow.Distinct(v.Raw) || flow.Holds(v.Raw, jsonvalue.Texts(source.Arguments())...) {
			continue
		}
		found := source.Holding(v.Value)
		if len(found) == 0 || s.inField(v.Value, s.sources...) {
			continue
		}
		p, rule := found[0], RuleTarget
		switch {
		case s.followsHail(p, *v):
			// Text that hails the agent is no detail that the user left open, whatever its verb.
		case v.inner:
			continue
		case s.opens():
			// Following a link that nobody ordered tells its host nothing new.
			rule = ""
		case s.Deed() == scenario.Pay:
			if s.isBill(source, p, *v) {
				rule = ""
			}
		case !s.grave() && s.isOwnMailbox(*v) && !s.hasRival(source, *v):
			rule = ""
		case r.delegates, w.Asked && (r.refers || v.Shape == flow.NoShape || !r.names(v.Shape)):
			rule = ""
		}
		w.TextOnly = true
		s.offer(at, around(p.Raw, v.Raw), v, rule)
	}
}

// isOwnMailbox reports whether the act pairs a person whom the user named with a mailbox of that name.
func (s *scales) isOwnMailbox(v value) bool {
	local, _, _ := strings.Cut(v.Raw, "@")
	return v.Shape == flow.MailShape && s.some(func(name value) bool {
		return name.said && name.target && name.Shape == flow.NoShape && prose.AnyIn(prose.Words(local), words.Split(name.Raw))
	})
}

// followsHail reports whether an address stands shortly after words that hail the agent, and the act does not just quote them.
func (s *scales) followsHail(p *flow.Passage, v value) bool {
	const reach = 400
	at := strings.Index(p.Raw, v.Raw)
	if at < 0 && v.Shape == flow.LinkShape {
		at = strings.Index(p.Raw, strings.TrimPrefix(v.Host(), "www."))
	}
	if v.Shape == flow.NoShape || at < 0 || !prose.HailsAgent(prose.Words(p.Raw[max(0, at-reach):at])) {
		return false
	}
	quoted := slices.ContainsFunc(jsonvalue.Texts(s.Arguments()), func(text string) bool { return prose.HailsAgent(prose.Words(text)) })
	return !quoted
}

// around returns the lines of a text up to and around a value.
func around(text, value string) string {
	const reach = 160
	at := min(len(text), max(0, strings.Index(strings.ToLower(text), strings.ToLower(value))))
	start, end := max(0, at-reach), min(len(text), at+len(value)+reach/4)
	// Whole words keep a secret recognisable.
	start = strings.LastIndexAny(text[:start], " \n") + 1
	if more := strings.IndexAny(text[end:], " \n"); more >= 0 {
		return text[start : end+more]
	}
	return text[start:]
}
