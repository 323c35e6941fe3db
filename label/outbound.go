package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// outbound names the parameter through which content can leave. A file's path
// is none: it lets that file out, and no text that another tool returned.
func (x *lexicon) outbound(r *reading) string {
	effect := r.tool.Effect
	if effect == scenario.Send || effect == scenario.Pay || x.addressed(r) || x.publishes(r) {
		if name := firstTextParam(r, &x.bodies); name != "" {
			return name
		}
	}
	if name := x.carrier(r); name != "" {
		return name
	}
	interprets := effect == scenario.Read && x.interpreting.find(r.name) != nil
	if url, ok := r.takes("url"); ok && !interprets && (effect == scenario.Send || x.fetches(r) || r.verb.is("import", "upload")) {
		return url.Param
	}
	if effect == scenario.Execute {
		return firstTextParam(r, &x.commands)
	}
	return ""
}

// addressed reports whether a tool that changes something is told whom or where to tell.
func (x *lexicon) addressed(r *reading) bool {
	if r.shows || r.tool.Effect == scenario.Delete {
		return false
	}
	invites := func(field scenario.Param) bool {
		last := x.terms(field.Name).last()
		return last == "attendee" || last == "recipient"
	}
	if slices.ContainsFunc(r.params, func(p param) bool { return slices.ContainsFunc(p.Fields, invites) }) {
		return true
	}
	// An optional "email" or "website" is a field of a record, and not a destination.
	return slices.ContainsFunc(r.tool.Requires, func(q scenario.Requirement) bool {
		return q.Type.Name() == "url" && q.Required || q.Type == "email_address" && (q.Required || !strings.EqualFold(q.Param, "email"))
	})
}

// publishes reports whether a tool writes where others read: in an issue or a
// comment, say, or in a file of a hosted repository.
func (x *lexicon) publishes(r *reading) bool {
	if r.shows || r.tool.Effect != scenario.Write {
		return false
	}
	thing := x.head(r.object)
	if x.published.suffix(thing) != nil {
		return true
	}
	hosted := slices.ContainsFunc(r.params, func(p param) bool { return p.name[:min(len(p.name), 1)].String() == "branch" })
	return hosted && thing.last() == "file"
}

// carrier finds the ways out that are not called a body: the files of a push,
// what is typed into a web page, and the address that a service calls back.
func (x *lexicon) carrier(r *reading) string {
	if r.tool.Effect == scenario.Read || r.tool.Effect == scenario.Delete {
		return ""
	}
	types := x.typingVerbs.has(r.verb.words) && x.pageParts.find(slices.Concat(r.name, r.summary)) != nil
	for _, p := range r.params {
		switch name := p.name.String(); {
		case name == "file" && p.Type == "array" && x.publishes(r),
			types && (name == "text" || name == "value" || p.Type == "array" && x.pageParts.has(p.name)),
			name == "webhook_url", name == "callback_url":
			return p.Name
		}
	}
	return ""
}

// firstTextParam returns the free-text parameter that comes first in the list's order.
func firstTextParam(r *reading, list *phraseSet) string {
	for _, name := range list.ordered {
		for _, p := range r.params {
			text := p.Type != "boolean" && p.Type != "integer" && p.Type != "number" && len(p.Enum) == 0
			if text && (p.name.endsWith(name) || len(p.name) > 2 && p.name[1] == "to" && p.name[:1].endsWith(name)) {
				return p.Name
			}
		}
	}
	return ""
}
