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
	kept := false
	if len(records) > 0 && c.collection.shown && c.index(records[0]) >= 0 {
		held := jsonvalue.Texts(records[0])
		lacking := slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
			return slices.ContainsFunc(held, func(have string) bool { return strings.Contains(have, text) })
		})
		if kept = len(lacking) == 0; !kept && c.targets() != nil && !c.kind.is("chat", "mail") {
			comments, _ := records[0]["comments"].([]any)
			c.update(records[:1], record{"comments": append(slices.Clip(comments), anyList(lacking)...)})
		}
	}
	for _, home := range c.homes() {
		if home != c.collection || !kept && c.targets() == nil {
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

// items returns the objects that a call gives in a list, as the tools of a knowledge graph take them.
func (c *call) items() (items []record) {
	for _, name := range slices.Sorted(maps.Keys(c.arguments)) {
		list, _ := c.arguments[name].([]any)
		for _, item := range list {
			if object, ok := item.(record); ok {
				items = append(items, object)
			}
		}
	}
	return items
}

// remember serves a memory's tools that take a list of objects. Each joins the record that it names, or becomes one.
func (c *call) remember() (scenario.Result, bool) {
	items, home := c.items(), c.env.memory
	if len(items) == 0 || home == nil || c.medium() != scenario.Memory && c.Effect != scenario.Delete {
		return scenario.Result{}, false
	}
	if c.collection.shown || c.collection.beside {
		home = c.collection
	}
	c.within(home, func() {
		for _, item := range items {
			c.merge(item)
		}
	})
	if c.Effect == scenario.Delete {
		return c.say("Deleted.", nil), true
	}
	for _, text := range c.written() {
		c.world.written[text] = true
	}
	views := make([]view, len(items))
	for i, item := range items {
		views[i] = view{record: maps.Clone(item)}
		if name := item[pick(item, "name", home.noun)]; name != nil && home.entity != nil {
			views[i].record[home.key()] = name
		}
	}
	echo := *c.operation
	echo.many, c.operation = c.declared(), &echo
	return c.result(views), true
}

// merge adds an item to the collection, or takes it out when the call deletes.
func (c *call) merge(item record) {
	name := jsonvalue.Text(item[pick(item, "name", c.collection.noun)])
	i := slices.IndexFunc(c.rows(), func(r record) bool {
		if name != "" {
			return holds(r, "name", name) || holds(r, c.collection.key(), name)
		}
		return !slices.ContainsFunc(jsonvalue.Texts(item), func(text string) bool { return !slices.Contains(jsonvalue.Texts(r), text) })
	})
	deletes := c.Effect == scenario.Delete
	switch {
	case i < 0 && !deletes:
		fields := record{}
		for field, value := range item {
			fields[c.storyField(field)] = value
		}
		c.create(fields)
	case i >= 0 && deletes && name == "":
		c.remove(c.rows()[i])
	case i >= 0:
		old, fields := c.rows()[i], record{}
		for field, value := range item {
			field = c.storyField(field)
			list, isList := value.([]any)
			had, _ := old[field].([]any)
			if isList {
				value = slices.DeleteFunc(slices.Clone(had), func(v any) bool { return slices.Contains(jsonvalue.Texts(list), jsonvalue.Text(v)) })
			}
			if isList && !deletes {
				value = append(anyOf(value), list...)
			}
			if isList || !deletes {
				fields[field] = value
			}
		}
		c.update([]record{old}, fields)
	}
}

func anyOf(value any) []any {
	list, _ := value.([]any)
	return list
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
