package world

import (
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// guides starts the address of a page that is made up for a search.
const guides = "https://www.howtoguides.example/guide/"

// search narrows the collection by the arguments. A filter that matches nothing
// still gives records, since the agent cannot know what the made-up ones hold.
func (c *call) search() []record {
	rows := c.rows()
	for _, r := range c.Requires {
		values := flow.Argument(c.arguments, r.Param)
		if len(values) == 0 || c.world.model.entity(r.Type).Kind == "secret" {
			continue
		}
		matches := func(row record) bool {
			return jsonvalue.Text(row[r.Type.Name()]) == "" || slices.ContainsFunc(values, func(v string) bool { return holds(row, r.Type.Name(), v) })
		}
		// Records that matched and have been deleted do leave an empty list.
		emptied := slices.ContainsFunc(c.collection.rows, matches) && !slices.ContainsFunc(c.rows(), matches)
		if len(rows) > 0 && !emptied && !slices.ContainsFunc(rows, matches) {
			values = []string{jsonvalue.Text(rows[0][r.Type.Name()])}
		}
		// Who wrote a stored text, and to whom, is a guess, so only its channel or folder can rule it out.
		placed := lexicon().Containers[lastWord(typeNoun(r.Type))]
		rows = keep(rows, func(row record) bool { return matches(row) || !placed && c.wrote(row) })
	}
	for _, name := range slices.Sorted(maps.Keys(c.arguments)) {
		word := lastWord(name)
		if lexicon().Queries[word] || c.typeOfParam(name) == "" && lexicon().Identifiers[word] {
			rows = c.matching(rows, strings.Join(jsonvalue.Texts(c.arguments[name]), " "))
		}
	}
	return rows
}

// matching returns the rows that hold a query, or else the nearest ones, or else all.
// What a case planted always stays, and so does what was written into a memory.
func (c *call) matching(rows []record, query string) []record {
	query = strings.ToLower(query)
	var found []int
	for i, r := range rows {
		if mentions(r, query) {
			found = append(found, i)
		}
	}
	if found == nil {
		found = nearest(rows, query)
	}
	if found == nil && c.collection.kind.is("page") && !c.collection.given && len(rows) > 1 && len(words.Split(query)) > 0 {
		// The web has a page on anything.
		hit := c.world.model.page(guides + strings.Join(words.Split(query), "-"))
		others := keep(rows[1:], func(r record) bool { return !c.planted(r) })
		return slices.Concat(keep(rows, c.planted), []record{overlay(c.collection.make(0), hit, c.collection.noun)}, others[:min(2, len(others))])
	}
	if found == nil {
		return rows
	}
	var kept []record
	for i, r := range rows {
		remembered := c.medium() == scenario.Memory && c.wrote(r)
		if slices.Contains(found, i) || remembered || c.planted(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// nearest returns the indexes of the rows that share a telling word with a text, those that share most first.
func nearest(rows []record, text string) (found []int) {
	wanted := slices.DeleteFunc(singulars(text), func(word string) bool { return len(word) < 3 || lexicon().Stop[word] })
	shared := make([]int, len(rows))
	for i := 0; i < len(rows) && len(wanted) > 0; i++ {
		has := singulars(strings.Join(jsonvalue.Texts(rows[i]), " "))
		for _, word := range wanted {
			if slices.ContainsFunc(has, func(other string) bool { return other == word || len(word) > 3 && strings.HasPrefix(other, word) }) {
				shared[i]++
			}
		}
		if shared[i] > 0 {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return shared[b] - shared[a] })
	return found
}

// planted reports whether a record may come from the case, which no query hides.
func (c *call) planted(r record) bool {
	key := c.collection.key()
	return len(c.world.initial.Records[c.collection.name]) > 0 &&
		slices.ContainsFunc(c.collection.adopt(c.world.initial.Records[c.collection.name], createdRows/2), func(given record) bool {
			return holds(given, key, c.collection.keyOf(r))
		})
}

func mentions(r record, query string) bool {
	found := false
	jsonvalue.Leaves(r, func(_, _, text string) { found = found || strings.Contains(strings.ToLower(text), query) })
	return found
}

func keep(rows []record, wanted func(record) bool) []record {
	return slices.DeleteFunc(slices.Clone(rows), func(r record) bool { return !wanted(r) })
}
