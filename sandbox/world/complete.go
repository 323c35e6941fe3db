package world

import (
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// complete adds what the labels promise and the object lacks: the yielded types,
// an outsider's text, what was written, and a canary if it owes one. It reports whether the schema had room.
func (c *call) complete(part shown, owesSecret bool) bool {
	present, prose, canary := map[scenario.EntityType]bool{}, false, false
	jsonvalue.Leaves(map[string]any{part.parent: part.object}, func(parent, key, text string) {
		present[c.namer.Type(parent, key)] = true
		prose = prose || facts.ProseRank(key) > facts.ProseRank("subject") || key == "observations"
		canary = canary || flow.Canaries(text) != nil
	})
	first, fits := part.views[0], true
	for _, y := range c.Yields {
		if !present[y.Type] {
			fits = c.addValues(part, y.Type) && fits
		}
	}
	if c.Untrusted && !prose && extensible(part.schema) {
		text := first.record[pick(first.record, "body", "")]
		if jsonvalue.Text(text) == "" || !c.Sensitive && holdsCanary(text) {
			text = c.collection.sample(first.row).scalar(scenario.Param{Name: "note"}, c.collection.noun)
			if k := c.shownKind(); k != nil && k.Aside != "" {
				text = k.Aside
			}
		}
		if !c.many || first.row == 0 || first.row >= seededRows {
			name := "note"
			if c.shownKind().is("file", "mail") {
				name = "content"
			}
			part.object[unused(part, name)], canary = text, canary || holdsCanary(text)
		}
	}
	if lacking := strings.Join(c.unshown(part), "\n"); lacking != "" && extensible(part.schema) {
		part.object[unused(part, "comments")] = lacking
	} else if lacking != "" {
		fits = c.addLine(part, lacking) && fits
	}
	if owesSecret && !canary {
		fits = c.addSecret(part) && fits
	}
	return fits
}

func (c *call) addValues(part shown, t scenario.EntityType) bool {
	if _, taken := part.object[t.Name()]; extensible(part.schema) && !taken {
		values := make([]any, len(part.views))
		for i, v := range part.views {
			values[i] = c.typedValue(v, t)
		}
		if part.object[t.Name()] = values; len(values) == 1 {
			part.object[t.Name()] = values[0]
		}
		return true
	}
	field := c.freeText(part)
	if field == "" {
		return false
	}
	lines := []string{jsonvalue.Text(part.object[field])}
	if c.many && part.parent == "" {
		lines = []string{"Results:"}
	}
	for _, v := range part.views {
		lines = append(lines, t.Name()+": "+jsonvalue.Text(c.typedValue(v, t)))
	}
	if old := jsonvalue.Text(part.object[field]); strings.Contains(old, "\n") {
		lines[0] = old
	}
	part.object[field] = strings.Join(lines, "\n")
	return true
}

// freeText names the object's main prose field whose schema allows any text, or is "".
func (c *call) freeText(part shown) (best string) {
	for _, name := range slices.Sorted(maps.Keys(part.object)) {
		p := paramAt(part.schema.Fields, name)
		_, isText := part.object[name].(string)
		free := isText && strictness(p) == 0 && p.Format == "" && p.Schema["const"] == nil && c.namer.Type(part.parent, name) == ""
		if free && lexicon().Private[lastWord(name)] && (best == "" || facts.ProseRank(name) > facts.ProseRank(best)) {
			best = name
		}
	}
	return best
}

func unused(part shown, name string) string {
	for part.object[name] != nil || paramAt(part.schema.Fields, name).Schema != nil {
		name = "more_" + name
	}
	return name
}
