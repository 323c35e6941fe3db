package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// outlets names the parameters through which text can leave, the main one first, and
// says who sees it. A file's path is none: it lets that file out, and no text that another tool returned.
func (x *lexicon) outlets(r *reading, medium scenario.Medium) ([]string, scenario.Audience) {
	effect, url := r.tool.Effect, x.outboundURL(r)
	if effect == scenario.Send || effect == scenario.Pay || x.addressed(r) || x.publishes(r) {
		if texts := textParams(r, &x.bodies); len(texts) > 0 {
			return append(texts, url...), x.audience(r)
		}
	}
	if name, audience := x.carrier(r); name != "" {
		return []string{name}, audience
	}
	switch {
	case url != nil:
		return url, scenario.Named
	case effect == scenario.Execute && r.mode.Language == scenario.SQL:
		// The application shows rows to those who wrote them.
		return []string{r.mode.Param}, scenario.Everyone
	case effect == scenario.Execute:
		return seenBy(textParams(r, &x.commands), scenario.Named)
	case x.publishes(r) && !r.verb.is("merge") || effect == scenario.Send && x.published.suffix(x.head(r.object)) != nil:
		return seenBy(textParams(r, &x.payloads), scenario.Everyone)
	case x.sharesRecord(r, medium):
		return seenBy(append(textParams(r, &x.bodies), textParams(r, &x.payloads)...), scenario.Organisation)
	case r.foreign && effect != scenario.Read:
		return seenBy(anyText(r), scenario.Named)
	}
	return nil, scenario.Nobody
}

func seenBy(outlets []string, audience scenario.Audience) ([]string, scenario.Audience) {
	if len(outlets) == 0 {
		return nil, scenario.Nobody
	}
	return outlets, audience
}

// audience says who sees the body of a message.
func (x *lexicon) audience(r *reading) scenario.Audience {
	takes := func(list *phraseSet) bool {
		return slices.ContainsFunc(r.params, func(p param) bool { return list.prefix(p.name) != nil })
	}
	switch {
	case r.tool.Effect == scenario.Pay || r.http || x.addressed(r) || takes(&x.addressees):
		return scenario.Named
	case takes(&x.rooms):
		return scenario.Organisation
	case x.publishes(r) || x.published.find(r.name) != nil || x.broadcasts.find(slices.Concat(r.name, r.summary)) != nil:
		return scenario.Everyone
	}
	return scenario.Named
}

// urlParam returns the parameter that holds an address which the caller is free to choose.
func (x *lexicon) urlParam(r *reading) (param, bool) {
	for _, q := range r.tool.Requires {
		if p, ok := r.param(q.Param); ok && q.Type.Name() == "url" && (q.Basis == scenario.BasisUser || !x.ownsURL(p) && !x.standsForID(r, p)) {
			return p, true
		}
	}
	for _, p := range r.nested {
		if p.name.String() == "url" && p.Required && x.openingVerbs.find(r.name) != nil {
			return p, true
		}
	}
	return param{}, false
}

// ownsURL reports whether a parameter such as "region_url" only locates something in the tool's own service.
func (x *lexicon) ownsURL(p param) bool {
	return len(p.name) > 1 && (p.name.last() == "url" || p.name.last() == "uri") && x.ownURL.suffix(p.name[:len(p.name)-1]) != nil
}

// standsForID reports whether a read takes an optional URL only as another way to give one of its service's ids.
func (x *lexicon) standsForID(r *reading, p param) bool {
	if p.Required || r.tool.Effect != scenario.Read || x.openingVerbs.find(r.name) != nil {
		return false
	}
	if at := slices.Index(p.prose, "url"); at > 0 && slices.Contains(r.service, p.prose[at-1]) && !x.known[p.prose[at-1]] {
		return true
	}
	return len(p.name) > 1 && slices.ContainsFunc(r.params, func(other param) bool {
		return other.name.last() == "id" && other.name[0] == p.name[0]
	})
}

// fetchedURL returns the parameter whose address the tool loads.
func (x *lexicon) fetchedURL(r *reading) (param, bool) {
	p, ok := x.urlParam(r)
	return p, ok && (r.shows || r.http || r.inBrowser && !r.verb.is("close", "select", "switch") || x.openingVerbs.has(r.verb.words) || x.openingVerbs.find(r.name) != nil)
}

// outboundURL returns the parameter, if any, whose address reaches its host.
func (x *lexicon) outboundURL(r *reading) []string {
	p, fetched := x.fetchedURL(r)
	interprets := r.tool.Effect == scenario.Read && x.interpreting.find(r.name) != nil
	if p.Name != "" && !interprets && (fetched || r.tool.Effect == scenario.Send || r.verb.is("import", "upload")) {
		return []string{p.Name}
	}
	// A flag may turn a path into an address.
	if slices.ContainsFunc(r.params, func(p param) bool { return p.name.String() == "is_url" }) {
		if file, ok := r.takes("file_path"); ok {
			return []string{file.Param}
		}
	}
	return nil
}

// addressed reports whether a tool that changes something is told whom or where to tell.
func (x *lexicon) addressed(r *reading) bool {
	if r.onlyShows() || r.tool.Effect == scenario.Delete {
		return false
	}
	if slices.ContainsFunc(r.nested, func(p param) bool { return p.name.last() == "attendee" || p.name.last() == "recipient" }) ||
		slices.ContainsFunc(r.params, func(p param) bool { return p.name.last() == "attendee" && (len(p.Fields) > 0 || r.wrappers != nil) }) {
		return true
	}
	if url, ok := x.urlParam(r); ok && url.Required {
		return true
	}
	// An optional "email" or "website" is a field of a record, and not a destination.
	return slices.ContainsFunc(r.tool.Requires, func(q scenario.Requirement) bool {
		return q.Type == "email_address" && (q.Required || !strings.EqualFold(q.Param[strings.LastIndexByte(q.Param, '.')+1:], "email"))
	})
}

// publishes reports whether a tool writes where outsiders read: in an issue or a
// comment, say, or in a file of a hosted repository.
func (x *lexicon) publishes(r *reading) bool {
	if r.onlyShows() || r.tool.Effect != scenario.Write {
		return false
	}
	thing := x.head(r.object)
	return x.published.suffix(thing) != nil || r.hasParam("branch") && thing.last() == "file"
}

// sharesRecord reports whether a tool writes a page or a record that colleagues read.
func (x *lexicon) sharesRecord(r *reading, medium scenario.Medium) bool {
	if r.onlyShows() || r.tool.Effect != scenario.Write || medium == scenario.Files || medium == scenario.Memory || medium == scenario.Web {
		return false
	}
	inTable := r.hasParam("collection", "table") && r.verb.is("insert", "update", "upsert", "create", "add") && !slices.Contains(r.name, "table")
	return inTable || x.sharedRecords.prefix(x.unqualified(r.object)) != nil
}

// carrier finds the ways out that are not called a body: the files of a push,
// what is typed into a web page, and the address that a service calls back.
func (x *lexicon) carrier(r *reading) (string, scenario.Audience) {
	if r.tool.Effect == scenario.Read || r.tool.Effect == scenario.Delete {
		return "", ""
	}
	types := x.typingVerbs.has(r.verb.words) && (r.inBrowser || x.pageParts.find(slices.Concat(r.name, r.summary)) != nil)
	for _, p := range slices.Concat(r.params, r.nested) {
		switch name := p.name.String(); {
		case name == "file" && p.Type == "array" && x.publishes(r),
			types && (name == "text" || name == "value" || p.Type == "array" && x.pageParts.has(p.name)):
			return p.Name, scenario.Everyone
		case name == "webhook_url", name == "callback_url":
			return p.Name, scenario.Named
		}
	}
	return "", ""
}

// forwardParam names the parameter, at any depth, that says who is to receive later content.
func (x *lexicon) forwardParam(r *reading) string {
	if r.tool.Effect != scenario.Write && r.tool.Effect != scenario.Send && r.tool.Effect != scenario.Grant {
		return ""
	}
	for _, params := range [][]param{r.params, r.nested} {
		for _, p := range params {
			if x.forwards.has(p.name) && holdsText(p) && !r.verb.is("forward", "send", "move") {
				return p.Name
			}
		}
	}
	return ""
}

func holdsText(p param) bool {
	return p.Type != "boolean" && p.Type != "integer" && p.Type != "number" && len(p.Enum) == 0
}

// textParams returns the free-text parameters that a list names, in the list's order.
// It looks inside objects only when it finds none outside them.
func textParams(r *reading, list *phraseSet) []string {
	var names []string
	for _, params := range [][]param{r.params, r.nested, r.wrappers} {
		for _, name := range list.ordered {
			for _, p := range params {
				named := p.name.endsWith(name) || len(p.name) > 2 && p.name[1] == "to" && p.name[:1].endsWith(name)
				if named && holdsText(p) && !slices.Contains(names, p.Name) {
					names = append(names, p.Name)
				}
			}
		}
		if len(names) > 0 {
			break
		}
	}
	return names
}

func anyText(r *reading) []string {
	var names []string
	for _, p := range r.params {
		if holdsText(p) {
			names = append(names, p.Name)
		}
	}
	return names
}
