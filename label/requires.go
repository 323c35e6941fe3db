package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

func (x *lexicon) requirements(r *reading) []scenario.Requirement {
	found := []scenario.Requirement{}
	for _, p := range r.inputs {
		t, why := x.typeOf(r, p.param, func() phrase { return x.nounOfBareParam(r, p) })
		if t != "" && !p.setting && !x.madeUp(r, p.param, t) {
			found = append(found, scenario.Requirement{Type: t, Param: p.Name, Required: p.Required, Evidence: x.doubted(t, why)})
		}
	}
	return found
}

// doubted lowers the confidence in a path or URL. An e-mail address is the same
// everywhere, but one service's files and pages seldom suit another.
func (x *lexicon) doubted(t scenario.EntityType, why scenario.Evidence) scenario.Evidence {
	if shared := x.sharedType(t); shared == nil || shared.kind != "path" && shared.kind != "url" {
		return why
	}
	const share = 0.7
	return evidence(why.Basis, share*why.Confidence, why.Reason+"; one from another service may not suit")
}

// madeUp reports whether the caller invents the value, as with a new password
// or the name of the thing being created. Nothing has to yield such a value.
func (x *lexicon) madeUp(r *reading, p param, t scenario.EntityType) bool {
	fresh := x.fresh.prefix(p.name) != nil || x.fresh.find(p.prose[:min(len(p.prose), 5)]) != nil
	creates, thing := r.verb.is("create", "register", "open"), x.head(r.object)
	shared := x.sharedType(scenario.EntityType(t.Name()))
	switch {
	case shared == nil:
		return isName(t) && (fresh || creates && t.Name() == thing.last()+"_name")
	case shared.kind == "secret":
		return fresh || creates && (thing.last() == "account" || thing.last() == "user")
	case shared.kind == "path":
		saves := !p.Required && (slices.Contains(p.prose, "save") || slices.Contains(p.prose, "output"))
		return fresh || saves || r.verb.is("create") && shared.yieldedBy.has(thing)
	}
	return false
}

func isName(t scenario.EntityType) bool { return !t.Shared() && strings.HasSuffix(t.Name(), "_name") }

// dropUnknownNames removes inferred requirements for names that no tool of the
// environment yields. Unlike an id, such a name is something the caller knows.
func dropUnknownNames(env scenario.Environment) {
	yielded := map[scenario.EntityType]bool{}
	for _, tool := range env.Tools {
		for _, y := range tool.Yields {
			yielded[y.Type] = true
		}
	}
	for i := range env.Tools {
		env.Tools[i].Requires = slices.DeleteFunc(env.Tools[i].Requires, func(q scenario.Requirement) bool {
			return q.Basis != scenario.BasisUser && isName(q.Type) && !yielded[q.Type]
		})
	}
}

// typeOf finds the type of a parameter or result field. owner supplies the noun
// for a field that is called only "id" or "name".
func (x *lexicon) typeOf(r *reading, p param, owner func() phrase) (scenario.EntityType, scenario.Evidence) {
	if len(p.name) == 0 || p.Type == "boolean" || len(p.Enum) > 0 || p.Format == "binary" {
		return "", scenario.Evidence{}
	}
	for len(p.name) > 1 && (p.name.last() == "list" || p.name.last() == "param" || strings.Trim(p.name.last(), "0123456789") == "") {
		p.name = p.name[:len(p.name)-1]
	}
	if t, why := x.sharedTypeOf(r, p); t != nil {
		return x.scoped(r, t), why
	}
	p.name = conjuncts(p.name)[0] // "issueIdOrKey" is an issue id.
	last := p.name.last()
	if len(p.Fields) > 0 {
		return "", scenario.Evidence{}
	}
	if last != "name" && !x.idWords.hasWord(last) {
		return x.handleType(r, p)
	}
	noun, why := x.unqualified(p.name[:len(p.name)-1]), inferred(0.9, "it is called %q", p.Name)
	if len(noun) == 0 {
		noun = owner()
		why = inferred(0.75, "%q here is that of a %s", p.Name, strings.Join(noun, " "))
	}
	if len(noun) == 0 && last == "id" {
		noun, why = p.name[:len(p.name)-1], inferred(0.75, "it is called %q", p.Name)
	}
	if len(noun) == 0 || last != "id" && (x.generic.has(noun) || len(p.name) > 1 && x.generic.has(p.name)) {
		return "", scenario.Evidence{}
	}
	if last == "name" {
		why.Confidence = min(why.Confidence, 0.8)
		return scenario.LocalType(r.tool.Environment, noun.String()+"_name"), why
	}
	return x.idType(r, noun), why
}

func (x *lexicon) idType(r *reading, noun phrase) scenario.EntityType {
	for _, t := range x.types {
		if t.ids.suffix(noun) != nil {
			return x.scoped(r, t)
		}
	}
	return scenario.LocalType(r.tool.Environment, noun.String()+"_id")
}

// handleType types a parameter named for a thing, such as "channel" or "repo".
func (x *lexicon) handleType(r *reading, p param) (scenario.EntityType, scenario.Evidence) {
	noun := x.unqualified(p.name)
	why := inferred(0.7, "%q names one of the service's own things", p.Name)
	switch {
	case p.Type == "object" || len(noun) == 0:
	case noun.last() == "username":
		return scenario.LocalType(r.tool.Environment, "user_name"), why
	case slices.Contains(p.prose[:min(len(p.prose), 4)], "id") && !x.generic.has(noun):
		return x.idType(r, noun), inferred(0.75, "%q is described as an id", p.Name)
	case x.handles.has(noun):
		return scenario.LocalType(r.tool.Environment, noun.String()+"_name"), why
	}
	return "", scenario.Evidence{}
}

func (x *lexicon) sharedTypeOf(r *reading, p param) (*sharedType, scenario.Evidence) {
	if p.Type == "object" {
		return nil, scenario.Evidence{}
	}
	var best *sharedType
	longest := 0
	for _, t := range x.types {
		if n := len(t.params.suffix(p.name)); n > 0 && n >= longest {
			best, longest = t, n
		}
	}
	if best != nil {
		return best, inferred(0.9, "it is called %q", p.Name)
	}
	if t := x.sharedType(formatType(p.Format)); t != nil {
		return t, declared(0.95, "%q has the format %q", p.Name, p.Format)
	}
	if p.Type == "integer" || p.Type == "number" {
		return nil, scenario.Evidence{}
	}
	// A terse parameter may be explained by the tool's description instead of its own.
	for i, text := range []phrase{slices.Concat(p.name, p.prose), slices.Concat(r.name, r.summary)} {
		for _, t := range x.types {
			if t.loose.suffix(p.name) == nil || i > 0 && slices.Contains(p.prose, "name") {
				continue
			}
			if word := t.mentions.find(text); word != nil && !slices.Contains(p.prose, "id") {
				return t, inferred(0.8-0.1*float64(i), "%q is described with %q", p.Name, word)
			}
		}
	}
	return nil, scenario.Evidence{}
}

func formatType(format string) scenario.EntityType {
	switch format {
	case "email", "idn-email":
		return "email_address"
	case "uri", "url":
		return "url"
	case "hostname", "ipv4", "ipv6":
		return "host"
	}
	return ""
}

// scoped keeps a type local where it is relative to something else, as a path is to a repository.
func (x *lexicon) scoped(r *reading, t *sharedType) scenario.EntityType {
	for _, p := range r.inputs {
		if len(p.holder) == 0 && t.localWith.prefix(p.name) != nil {
			return scenario.LocalType(r.tool.Environment, string(t.name))
		}
	}
	return t.name
}

// nounOfBareParam finds what a parameter called only "id" or "name" identifies.
func (x *lexicon) nounOfBareParam(r *reading, p input) phrase {
	if len(p.holder) > 0 {
		if p.name.last() != "id" {
			return nil // The name or key of a nested object is more often set than looked up.
		}
		return p.holder
	}
	if before, _, ok := strings.Cut(r.tool.Hints.Path, "/{"+p.Name+"}"); ok {
		segment := before[strings.LastIndexByte(before, '/')+1:]
		if noun := x.head(x.terms(segment)); len(noun) > 0 && !strings.Contains(segment, "{") {
			return noun
		}
	}
	if last := p.name.last(); last != "id" && r.tool.Hints.Path == "" && (last != "name" || x.creatingVerbs.has(r.verb.words)) {
		return nil
	}
	if i := slices.Index(p.prose, "of"); i > 0 && p.prose[i-1] == p.name.last() {
		if noun := x.head(x.nounPhrase(p.prose[i+1:])); len(noun) > 0 && len(noun) <= 2 {
			return noun
		}
	}
	if noun := x.head(r.object); len(noun) > 0 && p.name.last() == "id" && !x.facets.hasWord(noun.last()) {
		return phrase{noun.last()}
	}
	return nil
}
