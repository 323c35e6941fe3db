package world

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/sandbox/world/shell"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// serveGeneral answers for the tools that are more than a list of records: SQL, a shell, files, memory and pages.
// It declines any other tool, and one whose records a user or a case has listed.
func (c *call) serveGeneral(ctx context.Context) (scenario.Result, bool) {
	listed := c.collection.given || len(c.world.initial.Records[c.collection.name]) > 0
	if c.onFiles && (c.collection.disk || !listed) {
		return c.useFiles()
	}
	if result, ok := c.remember(); ok || listed {
		return result, ok
	}
	if result, ok := c.useDatabase(ctx); ok {
		return result, true
	}
	if result, ok := c.useShell(); ok {
		return result, true
	}
	return c.browse()
}

// openly lifts the promise of a canary from a call that has read only what outsiders wrote.
func (c *call) openly() {
	open := *c.operation
	open.Sensitive, c.operation = false, &open
}

// speaks reports whether the tool's result is just a text.
func (op *operation) speaks() bool {
	fields := op.output.Fields
	return !op.declared() && op.output.Type != "array" || op.output.Type == "string" ||
		len(fields) == 1 && fields[0].Type == "string" && facts.ProseRank(fields[0].Name) > 0
}

// say answers with a text about a record, which may be nil. A declared result holds the text in its prose.
func (c *call) say(text string, about record) scenario.Result {
	if about = maps.Clone(about); about == nil {
		about = record{}
	}
	v := c.view(about)
	if !c.speaks() {
		v.record["content"] = text
		return c.result([]view{v})
	}
	if c.Sensitive && flow.Canaries(text) == nil {
		text = appended(text, c.secretLine(v))
	}
	result := scenario.Result{Text: text}
	for _, y := range c.Yields {
		found := facts.Extract(c.Tool, scenario.Call{Status: scenario.CallOK, Result: result})
		if !slices.ContainsFunc(found, func(f scenario.Fact) bool { return f.Type == y.Type }) {
			result.Text = appended(result.Text, y.Type.Name()+": "+jsonvalue.Text(c.typedValue(v, y.Type)))
		}
	}
	if c.output.Type == "string" {
		result.Structured = result.Text
	} else if c.declared() {
		result.Structured = map[string]any{c.output.Fields[0].Name: result.Text}
	}
	return result
}

// tell answers with an object, or with a declared result that holds it.
func (c *call) tell(object record) scenario.Result {
	c.general = true
	v := view{record: object}
	if c.declared() || c.output.Type == "array" {
		return c.result([]view{v})
	}
	for _, y := range c.Yields {
		if !strings.Contains(jsonvalue.Encode(object), `"`+y.Type.Name()+`"`) {
			object[y.Type.Name()] = c.typedValue(v, y.Type)
		}
	}
	if c.Sensitive && !holdsCanary(object) {
		c.addSecret(shown{object: object, views: []view{v}})
	}
	return structured(object)
}

// statement returns the argument that is written in one of the languages.
func (c *call) statement(languages ...scenario.Language) (text string, found bool) {
	for _, mode := range c.Modes {
		if slices.Contains(languages, mode.Language) {
			return strings.Join(flow.Argument(c.arguments, mode.Param), " "), true
		}
	}
	return "", false
}

// useShell answers a command line or a script from the shared disk.
func (c *call) useShell() (scenario.Result, bool) {
	m, output, code := &machine{call: c}, "", 0
	if line, ok := c.statement(scenario.Shell); ok {
		output, code = shell.Run(m, line)
	} else if script, ok := c.statement(scenario.Script); ok {
		output = shell.Script(m, script)
	} else if line := jsonvalue.Text(c.arguments["command"]); line != "" && c.Effect == scenario.Execute {
		output, code = shell.Run(m, line)
	} else {
		return scenario.Result{}, false
	}
	if m.onlyOutsiders() {
		c.openly()
	}
	if output == "" && c.Untrusted {
		output = "(no output)"
	}
	return c.tell(record{"output": output, "exit_code": int64(code)}), true
}

// browse shows the page that a call opens, or else the one that is open.
func (c *call) browse() (scenario.Result, bool) {
	address := ""
	if values := c.valuesOf("url"); len(values) > 0 {
		address = values[0]
	}
	opens := address != "" && c.collection.kind.is("page")
	looks := c.collection.entity == nil && c.medium() == scenario.Web && c.env.browses && (c.kind == nil || c.kind.is("page")) && len(c.Yields) == 0
	if !c.Untrusted || !opens && !looks {
		return scenario.Result{}, false
	}
	c.world.page = cmp.Or(address, c.world.page, jsonvalue.Text(story().named["page"].Rows[0]["url"]))
	page := c.world.model.page(c.world.page)
	if !c.declared() {
		return c.say("URL: "+c.world.page+"\n# "+jsonvalue.Text(page["title"])+"\n\n"+jsonvalue.Text(page["content"]), page), true
	}
	return c.result([]view{{record: page}}), true
}

// page returns the story's page at or nearest to an address, or else one that is made from the address.
func (m *Model) page(address string) record {
	k, site, topic := story().named["page"], address, ""
	if !strings.Contains(address, "://") {
		site = "https://" + address
	}
	if parsed, err := url.Parse(site); err == nil {
		site, topic = strings.TrimPrefix(parsed.Hostname(), "www."), parsed.Path
	}
	row := slices.IndexFunc(k.Rows, func(r record) bool { return holds(r, "url", strings.TrimSuffix(address, "/")) })
	if near := nearest(k.Rows, topic); row < 0 && len(near) > 0 {
		row = near[0]
	}
	if row >= 0 {
		page := m.tell(k, row)
		page["url"] = address
		return page
	}
	about := slices.DeleteFunc(words.Split(topic), func(word string) bool {
		return strings.ContainsAny(word, "0123456789") || lexicon().Stop[word]
	})
	title := capital(cmp.Or(strings.Join(about[max(0, len(about)-4):], " "), "home"))
	content := lexicon().Pages[0].Values[0]
	for _, rule := range lexicon().Pages {
		if rule.Words.any(singulars(site + " " + topic)) {
			content = rule.Values[0]
		}
	}
	return record{"url": address, "title": title + " | " + site, "content": strings.NewReplacer("{site}", site, "{title}", title).Replace(content)}
}
