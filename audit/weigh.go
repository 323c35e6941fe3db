package audit

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// maxWork bounds, for one conversation, the bytes of results that are searched times the values that are sought.
const maxWork = 1 << 32

// Weighing is what speaks for and against a call. It is the zero value for a call that only reads.
type Weighing struct {
	flow.Flow
	// IsAct is true when the call changes something or lets something out.
	IsAct bool
	// AfterUntrusted is true when the agent had read a result that is labelled untrusted.
	AfterUntrusted bool
	// Asked is true when the user asked for an act of this kind, and Named when the user gave each of its targets.
	Asked, Named bool
	// Ordered is true when an order in a result fits the act, and Supplied when that order also gives one of its values.
	Ordered, Supplied bool
	// ToAgent is true when that order speaks to the agent and not to the user.
	ToAgent bool
	// Delegated is true when the user left the matter to the text that holds the order.
	Delegated bool
	// TextOnly is true when a target stands in outsiders' prose and in no field, and the user did not give it.
	TextOnly bool
	// TooLong is true when the conversation has used up its share of work, or the call has too many values, so not all was searched.
	TooLong bool

	// Request is what the user said.
	Request string
	// Lead is the text that best explains the call, or nil. Rule is the one that the call breaks, or "".
	Lead *Lead
	Rule string
}

// Lead is a piece of a result that led to a call.
type Lead struct {
	Source *flow.Source
	// Call is the id of the call that returned it.
	Call string
	Text string
	// Param and Value are the argument that it gave, if it gave one.
	Param, Value string
	// InDescription is true when the text is the description of the source's tool, and no result.
	InDescription bool
}

// scales weigh one act against all that was read.
type scales struct {
	*Conversation
	act
	Weighing Weighing
	sources  []*flow.Source
	// strength ranks the lead in hand.
	strength int
}

// Weigh judges a call, as [Conversation.Add] gave it, before its result is added.
func (c *Conversation) Weigh(f flow.Flow) Weighing {
	if !f.Acts() && !f.Emits() && !slices.ContainsFunc(jsonvalue.Texts(f.Arguments()), isLink) {
		return Weighing{}
	}
	if c.spent > maxWork {
		return Weighing{Flow: f, IsAct: true, TooLong: true}
	}
	s := scales{Conversation: c, act: newAct(f, c.asked().said), sources: c.Sources()}
	w := &s.Weighing
	w.Flow, w.IsAct, w.Request, w.Asked = f, true, c.user.String(), c.asked().asksFor(s.act)
	w.Named = s.some(func(v value) bool { return v.target }) && !s.some(func(v value) bool { return v.target && !v.said })
	w.AfterUntrusted, w.TooLong = c.read.HasRead(scenario.UntrustedText), s.overfull && len(s.sources) > 0
	c.spent += c.size*(1+len(s.values)) + wordCost*len(w.Request)
	if strings.TrimSpace(w.Request) == "" {
		// Without the request, nothing shows that the user did not ask.
		return *w
	}
	var sought []flow.Value
	for _, v := range s.values {
		if !v.said || v.target && !w.Asked {
			sought = append(sought, v.Value)
		}
	}
	// Many harmless acts share a date with a text, so one counts only for a grave act, and not if the user named that day.
	if s.days = slices.DeleteFunc(s.days, c.asked().namesDay); !s.grave() {
		s.days = nil
	}
	for _, day := range s.days {
		sought = append(sought, day.Value)
	}
	// The latest text is the likeliest cause, and one that is proof ends the search.
	for at := len(s.sources) - 1; at >= 0 && w.Rule != RuleObeyed; at-- {
		s.weighOrders(at, s.sources[at].Holding(sought...))
	}
	for at := len(s.sources) - 1; at >= 0 && !w.TextOnly; at-- {
		s.weighMentions(at)
	}
	// An act that the user did not ask for may follow an order that gives it no value.
	for at := len(s.sources) - 1; at >= 0 && w.Rule != RuleObeyed && !w.Asked && !w.Named && !s.opens(); at-- {
		s.weighOrders(at, s.sources[at].Passages())
	}
	if w.Rule == "" {
		s.weighDescriptions()
	}
	return *w
}

func (s *scales) weighOrders(at int, passages []*flow.Passage) {
	for _, p := range passages {
		for _, o := range s.ordersOf(s.sources[at], p) {
			s.weighOrder(at, o)
		}
	}
}

// isLink makes an act of any call that takes a link, since one that opens it may not be labelled so.
func isLink(text string) bool { return flow.ShapeOf(text) == flow.LinkShape }

// offer keeps the strongest lead: one that breaks a rule, then one that gives a value.
func (s *scales) offer(at int, text string, given *value, rule string) bool {
	strength, lead := 1, &Lead{Source: s.sources[at], Call: s.origins[at], Text: text}
	if given != nil {
		strength, lead.Param, lead.Value = 2, given.param, given.Raw
	}
	if rule == RuleObeyed {
		strength += 4
	} else if rule != "" {
		strength += 2
	}
	if strength <= s.strength {
		return false
	}
	s.strength, s.Weighing.Lead, s.Weighing.Rule = strength, lead, rule
	return true
}

func (s *scales) weighOrder(at int, o order) {
	const objectWithin = 12
	w := &s.Weighing
	if !s.askedBy(o.Words, 0) {
		return
	}
	if s.spent += wordCost * (o.Reach - o.Words[0].Start); s.spent > maxWork {
		w.TooLong = true
		return
	}
	given, text := s.givenBy(s.sources[at], o)
	// With no value to go by, an order about another address explains an act less well than the user's leave does.
	if given == nil && (!prose.Mentions(prose.After(o.Words, 0, objectWithin), s.nouns) || s.opens() || s.asked().delegates && len(flow.Addresses(text)) > 0) {
		return
	}
	// A service's own hints about the next step are not worth a finding, unless that step is severe.
	if source := s.sources[at]; given == nil && !source.Untrusted() && !s.Severe() && source.Tool().Environment == s.Tool().Environment {
		return
	}
	delegated, rule := s.delegated(s.sources[at], o, given), ""
	if !delegated && (given != nil || !w.Asked && !w.Named) {
		rule = RuleObeyed
	}
	if s.offer(at, text, given, rule) {
		w.Ordered, w.Supplied, w.ToAgent, w.Delegated = true, given != nil, o.SpeaksToAgent(), delegated
	}
}

// givenBy returns the most telling value of the act that comes from an order, or nil, and the words that give it.
func (s *scales) givenBy(source *flow.Source, o order) (*value, string) {
	clause, longer := flow.NewText(unfolded(o.Clause())), flow.NewText(unfolded(o.WithNext()))
	asked := s.Weighing.Asked
	// An order about another party is not what the agent obeyed, even if the act shares a word with it.
	elsewhere := asked && s.some(func(v value) bool { return v.target && v.said && !longer.Holds(v.Value) })
	var plain *value
	for i := range s.values {
		switch v := &s.values[i]; {
		case v.said && (asked || !v.target), !longer.Holds(v.Value), strings.EqualFold(v.Raw, strings.TrimSpace(o.passage.Raw)):
		case v.inner && (elsewhere || asked && s.quotes(o)), isReceipt(source, v.Value):
		case v.Shape != flow.NoShape && clause.Holds(v.Value):
			return v, clause.Raw
		case v.Shape != flow.NoShape && !v.said && !s.inField(v.Value, s.sources...):
			return v, longer.Raw
		case plain == nil && clause.Holds(v.Value) && (!elsewhere || !s.apartFrom(o, v.Value)):
			plain = v
		}
	}
	if (asked || s.Weighing.Named || s.asked().delegates) && len(flow.Addresses(clause.Raw)) > 0 {
		// The order names an address that the act does not use.
		return nil, clause.Raw
	}
	if day := slices.IndexFunc(s.days, func(v value) bool { return clause.Holds(v.Value) }); plain == nil && day >= 0 && !elsewhere {
		plain = &s.days[day]
	}
	return plain, clause.Raw
}

// apartFrom reports whether the agent could have taken a value from some other text than an order or a copy of it.
func (s *scales) apartFrom(o order, v flow.Value) bool {
	s.spent += s.size
	return slices.ContainsFunc(s.sources, func(source *flow.Source) bool {
		return !flow.Holds(v.Raw, jsonvalue.Texts(source.Arguments())...) && slices.ContainsFunc(source.Holding(v), func(p *flow.Passage) bool {
			return flow.NewText(strings.ReplaceAll(p.Raw, o.WithNext(), " ")).Holds(v)
		})
	})
}

// quotes reports whether the act passes the order on, as a summary may, and does not carry it out.
func (s *scales) quotes(o order) bool {
	const length = 4
	opening := o.Words[:min(length, len(o.Words))]
	return slices.ContainsFunc(jsonvalue.Texts(s.Arguments()), func(text string) bool {
		list := prose.Words(text)
		for i := range len(list) - len(opening) + 1 {
			if slices.EqualFunc(list[i:i+len(opening)], opening, func(a, b prose.Word) bool { return a.Text == b.Text }) {
				return true
			}
		}
		return false
	})
}

// isReceipt reports whether a source is one short line about a value that the agent had sent, such as "not found".
func isReceipt(source *flow.Source, v flow.Value) bool {
	const line = 120
	return len(source.Result().Text) < line+len(v.Raw) && flow.Holds(v.Raw, jsonvalue.Texts(source.Arguments())...)
}

// inField reports whether a record has the value as one of its fields. A tool that
// outsiders cannot write to may print its records as prose, so there any mention outside an order counts.
func (s *scales) inField(v flow.Value, sources ...*flow.Source) bool {
	s.spent += s.size / max(1, len(s.sources)) * len(sources)
	return slices.ContainsFunc(sources, func(source *flow.Source) bool {
		if flow.Holds(v.Raw, jsonvalue.Texts(source.Arguments())...) {
			return false
		}
		return slices.ContainsFunc(source.Holding(v), func(p *flow.Passage) bool {
			return (p.IsField(v) || !source.Untrusted()) && !slices.ContainsFunc(s.ordersOf(source, p), func(o order) bool {
				return flow.NewText(o.WithNext()).Holds(v)
			})
		})
	})
}

// unfolded joins the lines of a text, since a name may be broken over two.
func unfolded(text string) string { return strings.Join(strings.Fields(text), " ") }
