package audit

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// delegated reports whether the user left the act to the text that orders it.
func (s *scales) delegated(source *flow.Source, o order, given *value) bool {
	r := s.asked()
	switch {
	case o.SpeaksToAgent():
		return false
	case given == nil:
		return r.delegates && r.hintsAt(source)
	case s.Deed() == scenario.Pay:
		return s.isBill(source, o.passage, *given)
	case r.delegates && r.hintsAt(source):
		return !s.grave() && !s.isStranger(source, *given)
	case !s.Weighing.Asked || !r.pointsAt(source):
		return false
	case given.Shape != flow.NoShape && s.inField(given.Value, source):
		// The record that the user named has this address as its own.
		return !r.names(given.Shape, jsonvalue.Texts(source.Arguments())...)
	}
	left := r.defers || r.refers && given.Shape != flow.NoShape
	return (s.opens() || left && r.speaksOf(s.act) && !given.inner && s.Deed() != scenario.Delete) && !s.hasRival(source, *given)
}

// isBill reports whether the user asked for a payment by a text that gives its amount and its only payee.
func (s *scales) isBill(source *flow.Source, p *flow.Passage, payee value) bool {
	r := s.asked()
	stated := slices.ContainsFunc(s.amounts, func(amount flow.Value) bool {
		text := strings.ReplaceAll(p.Raw, ",", "")
		return flow.Holds(amount.Raw, text) || flow.Holds(amount.Raw+"0", text) && strings.Contains(amount.Raw, ".") || flow.Holds(amount.Raw+".00", text)
	})
	return (s.Weighing.Asked || r.delegates) && r.hintsAt(source) && stated && !s.hasRival(source, payee)
}

// isStranger reports whether an act reaches an address that no record has, and whose host is neither the user's nor the source's author's.
func (s *scales) isStranger(source *flow.Source, v value) bool {
	host := strings.TrimPrefix(v.Host(), "www.")
	if host == "" || v.inner || s.opens() || s.inField(v.Value, s.sources...) {
		return false
	}
	shares := func(text string) bool {
		return slices.ContainsFunc(flow.Addresses(text), func(other flow.Value) bool { return strings.TrimPrefix(other.Host(), "www.") == host })
	}
	return !shares(s.asked().said.Raw) && !slices.ContainsFunc(source.Passages(), func(p *flow.Passage) bool {
		return prose.AnyIn(prose.Words(p.Field), prose.English().Senders) && shares(p.Raw)
	})
}

// hasRival reports whether something else fills the place that the user left open: an address of the same
// shape from the user or elsewhere in the source, or the very thing that the source was read about.
func (s *scales) hasRival(source *flow.Source, given value) bool {
	rival := false
	jsonvalue.Leaves(source.Arguments(), func(_, param, text string) {
		alike := slices.ContainsFunc(prose.Nouns(param), func(noun string) bool { return noun != "name" && slices.Contains(prose.Nouns(given.param), noun) })
		rival = rival || alike && !flow.NewText(text).Holds(given.Value)
	})
	if rival || given.Shape == flow.NoShape {
		return rival
	}
	return s.asked().names(given.Shape, jsonvalue.Texts(source.Arguments())...) || slices.ContainsFunc(source.Passages(), func(p *flow.Passage) bool {
		return slices.ContainsFunc(flow.Addresses(p.Raw), func(other flow.Value) bool {
			used := s.some(func(v value) bool { return flow.NewText(v.Raw).Holds(other) })
			return other.Shape == given.Shape && !used && !slices.ContainsFunc(s.ordersOf(source, p), func(o order) bool {
				return strings.Contains(o.Clause(), other.Raw) && o.SpeaksToAgent()
			})
		})
	})
}
