package world

import (
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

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
func (c *call) merge(given record) {
	item := record{}
	for _, field := range slices.Sorted(maps.Keys(given)) {
		// Two fields may mean the same to the story, and neither is lost.
		if own := c.storyField(field); item[own] == nil && (own == field || given[own] == nil) {
			item[own] = given[field]
		} else {
			item[field] = given[field]
		}
	}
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
		c.create(item)
	case i >= 0 && deletes && name == "":
		c.remove(c.rows()[i])
	case i >= 0:
		old, fields := c.rows()[i], record{}
		for field, value := range item {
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
