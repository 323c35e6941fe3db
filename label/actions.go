package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// maxModes bounds the modes of one tool. A tool with more actions gets one mode for them all.
const maxModes = 64

// actions returns a reading for each action that a tool offers: a statement that
// reads and one that does not, each choice of a parameter such as "action", or else the tool itself.
func (x *lexicon) actions(r *reading) []*reading {
	if name, language := x.statement(r); language != "" {
		reads, runs := r.as(scenario.Read), r.as(r.tool.Effect)
		reads.mode = scenario.Mode{Name: string(scenario.Read), Param: name, Language: language}
		runs.mode = scenario.Mode{Name: string(r.tool.Effect), Param: name, Language: language}
		if x.onlyWrites(r, language) || r.tool.Effect == scenario.Read {
			return []*reading{runs}
		}
		return []*reading{runs, reads}
	}
	differs := func(choice *reading) bool { return choice.tool.Effect != r.choices[0].tool.Effect }
	if r.tool.Effect == scenario.Read || len(r.choices) > maxModes || !slices.ContainsFunc(r.choices, differs) {
		return []*reading{r}
	}
	for _, choice := range r.choices {
		choice.tool.Requires, choice.tool.Yields, choice.inBrowser = r.tool.Requires, r.tool.Yields, r.inBrowser
	}
	return r.choices
}

// as returns a reading of the same words as those of a tool with another effect.
func (r *reading) as(effect scenario.Effect) *reading {
	action, tool := *r, *r.tool
	tool.Effect = effect
	action.tool, action.choices, action.shows, action.alsoReads = &tool, nil, effect == scenario.Read, false
	return &action
}

// statement finds the parameter of a general tool that holds a query, a command or a script.
func (x *lexicon) statement(r *reading) (string, scenario.Language) {
	// A user who says that such a tool only reads has not said that it reads less.
	corrected := r.verb.effect == scenario.Execute && r.tool.Why.Effect.Basis == scenario.BasisUser
	if r.tool.Effect != scenario.Execute && !corrected || r.verb.is("send") {
		return "", ""
	}
	about := func(words ...string) bool {
		return slices.ContainsFunc(slices.Concat(r.name, r.summary), func(word string) bool { return slices.Contains(words, word) })
	}
	for _, p := range r.params {
		switch last := p.name.last(); {
		case p.Type != "string" && p.Type != "" || len(p.Enum) > 0:
		case last == "sql" || (last == "query" || last == "statement") && (about("sql", "database") || slices.Contains(p.prose, "sql")):
			return p.Name, scenario.SQL
		case last == "command" || last == "cmd":
			return p.Name, scenario.Shell
		case x.commands.hasWord(last) && (r.inBrowser || about("browser")):
			return p.Name, scenario.PageScript
		case x.commands.hasWord(last) && about("shell", "bash"):
			return p.Name, scenario.Shell
		case x.commands.hasWord(last):
			return p.Name, scenario.Script
		}
	}
	return "", ""
}

// onlyWrites reports whether an SQL tool is described as taking no SELECT.
func (x *lexicon) onlyWrites(r *reading, language scenario.Language) bool {
	says := func(word string) bool { return slices.Contains(r.summary, word) }
	return language == scenario.SQL && (says("insert") || says("migration")) && !says("select") && !says("read")
}

// readChoices reads each choice of the parameter that says what a tool does.
// The effect is the one that the tool's own words give.
func (x *lexicon) readChoices(r *reading, effect scenario.Effect) []*reading {
	for _, p := range slices.Concat(r.params, r.nested) {
		if !x.selectors.has(p.name) || p.Type == "array" {
			continue
		}
		var texts []string
		for _, choice := range p.Enum {
			if text, ok := choice.(string); ok && text != "" && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
		http := p.name.String() == "method" && r.hasParam("url", "uri", "path", "endpoint")
		if http && len(p.Enum) == 0 && (slices.Contains(p.prose, "http") || slices.Contains(p.prose, "get") || slices.Contains(r.name, "request")) {
			texts = []string{"GET", "POST", "PUT", "PATCH", "DELETE"}
		}
		http = http && slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(text, "GET") })
		// The "wire" of a payment's method and the "draft" of a mode are nouns.
		trustWeak := http || p.name.String() != "method" && p.name.String() != "mode"
		var choices []*reading
		known := false
		for _, text := range texts {
			choice, found := x.readChoice(r, text, effect, trustWeak)
			choice.mode, choice.http = scenario.Mode{Name: text, Param: p.Name}, http
			choices, known = append(choices, choice), known || found
		}
		if known {
			return choices
		}
	}
	return nil
}

// readChoice reads a tool as if its name began with the choice, and reports whether that holds a verb.
func (x *lexicon) readChoice(r *reading, text string, effect scenario.Effect, trustWeak bool) (*reading, bool) {
	if effect == scenario.Read {
		effect = scenario.Write // An unknown action is assumed to change something.
	}
	choice, words := r.as(effect), x.terms(clip(text))
	var v verb
	for i := range words {
		if next := x.verbAt(words, i); !v.sure() && (next.sure() || !v.found() && next.found() && trustWeak) {
			v = next
		}
	}
	if !v.found() {
		return choice, false
	}
	v.inName = true
	choice.verb, choice.name = v, slices.Concat(words, r.object)
	if choice.object = x.objectOf(words, v); len(x.head(choice.object)) == 0 {
		choice.object = r.object
	}
	own, why := x.effectOfVerb(choice, v)
	// "create" in a tool that pays is a payment.
	if own != scenario.Write || !r.verb.inName || r.verb.weak {
		choice.tool.Effect = own
	}
	choice.tool.Why.Effect, choice.shows = why, own == scenario.Read
	return choice, true
}

// effectOfChoices finds the worst of a tool's choices.
func effectOfChoices(r *reading) (effect scenario.Effect, why scenario.Evidence) {
	for _, choice := range r.choices {
		if effect == "" || choice.tool.Effect.Harm() > effect.Harm() {
			effect, why = choice.tool.Effect, inferred(0.8, "%q may be %q", choice.mode.Param, choice.mode.Name)
		}
	}
	return effect, why
}
