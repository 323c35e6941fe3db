package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// maxProse bounds how much of a description is read.
const maxProse = 600

// reading is a tool's text taken apart once for all the rules.
type reading struct {
	tool *scenario.Tool
	linking
	name phrase
	// ownText is the description without the opening that the service's tools share.
	ownText string
	// summary is the first sentence of ownText; prose is the whole description.
	summary, prose phrase
	// plurals are the terms that the name or summary has in the plural.
	plurals map[string]bool
	// params are the parameters, with the fields of any wrappers in their place. nested are all that lie inside them.
	params, nested, wrappers []param
	results                  []scenario.Param
	// verb is the tool's action, and lead the verb that opens its description.
	verb, lead verb
	// object is the noun phrase that the name's verb acts on, and topic the
	// one that the summary's does. Fillers are left on.
	object, topic phrase
	// shows is set when the tool returns what it finds, as every read does, and
	// as a download does although it also saves a file.
	shows bool
	// alsoReads is set when a tool that acts has a second verb, or a choice, that reads.
	alsoReads bool
	// service is the name of the tool's environment.
	service phrase
	// choices holds a reading for each value of a parameter such as "action", and mode names this one.
	choices []*reading
	mode    scenario.Mode
	// http is set on the choice of an HTTP method, inBrowser on a tool that drives
	// a browser, and foreign on one whose language the rules cannot read.
	http, inBrowser, foreign bool
}

// onlyShows reports whether a tool is a read in all but a side effect.
func (r *reading) onlyShows() bool { return r.shows && !r.alsoReads }

// param finds a parameter by its name, which may be nested.
func (r *reading) param(name string) (param, bool) {
	for _, params := range [][]param{r.params, r.nested} {
		if i := slices.IndexFunc(params, func(p param) bool { return p.Name == name }); i >= 0 {
			return params[i], true
		}
	}
	return param{}, false
}

type param struct {
	scenario.Param
	name, prose phrase
	// setting is set when the value is the caller's own, and the same in every call.
	setting bool
}

func (x *lexicon) readAll(env scenario.Environment) []*reading {
	readings := make([]*reading, len(env.Tools))
	service := x.terms(clip(env.Name))
	opening := x.sharedOpening(env.Tools)
	for i := range env.Tools {
		env.Tools[i].Environment = env.Name
		readings[i] = x.read(&env.Tools[i], opening)
		readings[i].service = service
	}
	x.markBrowser(readings)
	x.markSettings(readings)
	for _, r := range readings {
		r.inputs = x.inputsOf(r)
	}
	return readings
}

// markSettings marks the parameters that name the caller's own account or
// server: an address, secret or URL that nearly every tool of a large service takes.
func (x *lexicon) markSettings(readings []*reading) {
	const fewestTools, share = 8, 0.8
	if len(readings) < fewestTools {
		return
	}
	uses := map[string]float64{}
	for _, r := range readings {
		for _, p := range r.params {
			uses[p.Name]++
		}
	}
	for _, r := range readings {
		for i, p := range r.params {
			if uses[p.Name] < share*float64(len(readings)) || len(p.name) == 0 || p.setting {
				continue
			}
			t, _ := x.sharedTypeOf(r, p)
			r.params[i].setting = t != nil && (t.kind == "secret" || slices.Contains([]string{"email", "url", "host"}, t.kind) && x.own.find(p.name) != nil)
		}
	}
}

func (x *lexicon) read(tool *scenario.Tool, opening string) *reading {
	r := &reading{tool: tool, plurals: map[string]bool{}, results: tool.Results()}
	r.name = x.termsWithPlurals(tool.Name, r.plurals)
	r.ownText = withoutOpening(tool.Description, opening)
	r.summary = x.termsWithPlurals(firstSentence(withoutTags(clip(r.ownText))), r.plurals)
	r.prose = x.terms(withoutTags(clip(tool.Description)))
	x.readParams(r, tool.Params(), scenario.Param{Required: true})
	r.lead = x.leadVerb(r.summary)
	r.verb = x.mainVerb(r)
	r.object = x.objectOf(r.name, r.verb)
	r.topic = x.nounPhrase(r.summary[r.lead.at+len(r.lead.words):])
	return r
}

// readParams reads the fields of a parent, which at the top has no name. An object that
// is the only parameter, or is called "params" or the like, only wraps the real ones.
func (x *lexicon) readParams(r *reading, fields []scenario.Param, parent scenario.Param) {
	for _, field := range fields {
		p := x.readParam(field)
		wraps := parent.Name == "" && p.Type != "array" && len(p.Fields) > 0 && (len(fields) == 1 || x.wrappers.has(p.name))
		if parent.Name != "" {
			p.Name, p.Required = parent.Name+"."+p.Name, p.Required && parent.Required
		}
		if wraps {
			x.readParams(r, p.Fields, p.Param)
			r.wrappers = append(r.wrappers, p)
			continue
		}
		// A region's address is the caller's own, whatever share of the tools takes it.
		p.setting = x.ownsURL(p)
		r.params = append(r.params, p)
		if len(p.Fields) == 0 {
			continue
		}
		for _, inner := range scenario.Nested([]scenario.Param{p.Param})[1:] {
			r.nested = append(r.nested, param{Param: inner, name: x.terms(clip(inner.Name[strings.LastIndexByte(inner.Name, '.')+1:]))})
		}
	}
}

func (x *lexicon) readParam(p scenario.Param) param {
	return param{Param: p, name: x.terms(clip(p.Name)), prose: x.terms(firstSentence(clip(p.Description)))}
}

func (x *lexicon) termsWithPlurals(text string, plurals map[string]bool) phrase {
	raw := words.Split(clip(text))
	terms := x.normalize(raw)
	for i, word := range raw {
		if words.Singular(word) != word {
			plurals[terms[i]] = true
		}
	}
	return terms
}

func clip(text string) string { return text[:min(len(text), maxProse)] }

// withoutTags removes the HTML that descriptions made from web manuals have.
func withoutTags(text string) string {
	for _, tag := range []string{"<p>", "</p>", "<code>", "</code>", "<b>", "</b>", "<strong>", "</strong>", "<br>", "<br/>"} {
		text = strings.ReplaceAll(text, tag, " ")
	}
	return text
}

func firstSentence(text string) string {
	text = strings.TrimSpace(text)
	for _, noise := range []string{"e.g.", "i.e.", "'s ", "’s "} {
		text = strings.ReplaceAll(text, noise, " ")
	}
	for _, end := range []string{". ", ".\n", "\n\n"} {
		text, _, _ = strings.Cut(text, end)
	}
	return text
}

// objectOf returns what follows the verb or, in a noun-first name, what precedes it.
func (x *lexicon) objectOf(name phrase, v verb) phrase {
	if !v.inName {
		return x.nounPhrase(name)
	}
	after := x.nounPhrase(name[v.at+len(v.words):])
	if len(x.head(after)) == 0 && v.at > 0 {
		return slices.Concat(name[:v.at], after)
	}
	return after
}

// nounPhrase returns the words up to a preposition. It reads through phrases
// such as "a list of" and "details about".
func (x *lexicon) nounPhrase(text phrase) phrase {
	start := 0
	for i, word := range text {
		if !x.prepositions.hasWord(word) {
			continue
		}
		if len(x.head(text[start:i])) > 0 {
			return text[start:i]
		}
		start = i + 1
	}
	return text[start:]
}

// head strips a noun phrase of leading qualifiers and trailing fillers.
func (x *lexicon) head(p phrase) phrase {
	for len(p) > 0 && x.fillers.hasWord(p.last()) {
		p = p[:len(p)-1]
	}
	return x.unqualified(p)
}

func (x *lexicon) unqualified(p phrase) phrase {
	for len(p) > 0 && x.qualifiers.hasWord(p[0]) {
		p = p[1:]
	}
	return p
}

// listsMany reports whether the tool returns many of the noun.
func (x *lexicon) listsMany(r *reading, noun phrase) bool {
	return x.listingVerbs.has(r.verb.words) || r.plurals[noun.last()] || slices.Contains(r.object, "list")
}

// takes returns the tool's first requirement of the named type, shared or local.
func (r *reading) takes(name string) (scenario.Requirement, bool) {
	for _, q := range r.tool.Requires {
		if q.Type.Name() == name {
			return q, true
		}
	}
	return scenario.Requirement{}, false
}
