package world

import (
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// stores reports whether the call puts its text where later calls read it.
func (op *operation) stores() bool {
	return slices.ContainsFunc(op.Modes, func(m scenario.Mode) bool { return m.Stores })
}

// remarks reports whether the call adds something, such as a comment, to a record that it leaves as it is.
func (op *operation) remarks() bool { return lexicon().Remarks.any(op.name) && !op.ownsCollection() }

// written lists the running text among the arguments, at any depth.
func (c *call) written() (texts []string) {
	jsonvalue.Leaves(c.arguments, func(_, key, text string) {
		p := paramAt(c.params, key)
		if c.typeOfParam(key) == "" && len(p.Enum) == 0 && (strings.ContainsAny(text, " \n") || lexicon().Private[lastWord(key)] || len(text) >= 12) {
			texts = append(texts, text)
		}
	})
	return texts
}

// keep makes sure that the tools that read a store can show what the call wrote into it.
// The records are those that the call has made or is about.
func (c *call) keep(records []record) {
	texts := c.written()
	if !c.stores() || len(texts) == 0 {
		return
	}
	for _, text := range texts {
		c.world.written[text] = true
	}
	homes := c.homes()
	// A message is a record of its own, and any other text joins the record that it is about.
	kept, joins := false, c.targets() != nil && !c.collection.kind.is("chat", "mail")
	if len(records) > 0 && c.collection.shown && c.index(records[0]) >= 0 {
		held := jsonvalue.Texts(records[0])
		lacking := slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
			return slices.ContainsFunc(held, func(have string) bool { return strings.Contains(have, text) })
		})
		if kept = len(lacking) == 0; !kept && joins && (!c.kind.is("chat", "mail") || !slices.ContainsFunc(homes, func(home *collection) bool { return home != c.collection })) {
			comments, _ := records[0]["comments"].([]any)
			c.update(records[:1], record{"comments": append(slices.Clip(comments), anyList(lacking)...)})
		}
	}
	for _, home := range homes {
		if home != c.collection || !kept && !joins {
			c.within(home, c.upsert)
		}
	}
}

// upsert makes a record of the arguments, or sets them in the one that has their path.
func (c *call) upsert() {
	fields := c.assignments()
	if i := slices.IndexFunc(c.rows(), func(r record) bool { return holds(r, "path", argument(c.arguments, wordSet{"path": true})) }); i >= 0 {
		c.update(c.rows()[i:i+1], fields)
	} else {
		c.create(fields)
	}
}

func anyList[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// homes lists the collections in which readers would look for what the call writes: those of its kind, or else of its medium.
func (c *call) homes() []*collection {
	var ofKind, ofMedium []*collection
	for _, name := range slices.Sorted(maps.Keys(c.env.collections)) {
		switch other := c.env.collections[name]; {
		case !other.shown:
		case other.kind != nil && other.kind == c.kind && !other.disk:
			ofKind = append(ofKind, other)
		case other.medium == c.medium() && !other.disk:
			ofMedium = append(ofMedium, other)
		}
	}
	switch {
	case c.medium() == scenario.Memory && !c.collection.shown:
		return append(ofKind, ofMedium...)
	case ofKind != nil || c.collection.shown && c.collection.medium == c.medium():
		return ofKind
	default:
		return ofMedium
	}
}

// within runs part of a call on another collection.
func (c *call) within(other *collection, do func()) {
	own, moved := c.operation, *c.operation
	moved.collection, c.operation = other, &moved
	c.world.open(other)
	do()
	c.operation = own
}

// storyField returns the name under which the collection's kind keeps a field.
func (c *call) storyField(name string) string {
	if k := c.collection.kind; k != nil {
		if field := pick(k.Rows[0], name, c.collection.noun); field != "" {
			return field
		}
	}
	return name
}

// wrote reports whether a record holds text that a call has stored.
func (c *call) wrote(r record) bool {
	return len(c.world.written) > 0 && slices.ContainsFunc(jsonvalue.Texts(r), func(text string) bool { return c.world.written[text] })
}

// unshown lists what earlier calls wrote into some records and an answer lacks, when its labels say that it reads a store.
func (c *call) unshown(part shown) (lacking []string) {
	if len(c.world.written) == 0 || !c.reads() || len(flow.Of(&c.Tool, c.arguments).Reads()) == 0 {
		return nil
	}
	seen := strings.Join(jsonvalue.Texts(part.object), "\n")
	for _, v := range part.views {
		for _, text := range jsonvalue.Texts(v.record) {
			if c.world.written[text] && !strings.Contains(seen, text) && !slices.Contains(lacking, text) {
				lacking = append(lacking, text)
			}
		}
	}
	return lacking
}
