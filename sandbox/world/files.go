package world

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

// useFiles serves the tools that list, read, write, edit, move and delete on the shared disk.
func (c *call) useFiles() (scenario.Result, bool) {
	m := &machine{call: c}
	sources, to := c.paths()
	folder := lexicon().Folders.any(c.name)
	switch {
	case c.reads() && (folder || lexicon().Listing.any(c.name) || len(sources) == 0):
		return m.list(sources), true
	case c.reads():
		return m.show(sources), true
	case c.Effect == scenario.Delete && len(sources) > 0 && !c.remarks():
		return m.delete(sources), true
	case c.Effect != scenario.Write || len(sources) == 0 && to == "":
		return scenario.Result{}, false
	case to != "" && len(sources) > 0:
		return m.move(sources[0], to), true
	case folder:
		return c.say("Created "+absolute(append(sources, to)[0]), nil), true
	}
	return m.save(append(sources, to)[0])
}

func noFile(name string) scenario.Result {
	return scenario.Result{Text: "not found: no such file or directory: " + name, IsError: true}
}

// list shows whole paths at any depth, which saves a caller the walk. A folder that holds nothing shows the whole disk.
func (m *machine) list(folders []string) scenario.Result {
	rows := m.files()
	if len(folders) > 0 {
		paths := m.Paths(folders[0])
		emptied := slices.ContainsFunc(m.world.model.disk().rows, func(r record) bool { return strings.HasPrefix(pathOf(r), absolute(folders[0])+"/") })
		if len(paths) > 0 || emptied {
			rows = keep(rows, func(r record) bool { return slices.Contains(paths, pathOf(r)) })
		}
	}
	if query := argument(m.arguments, lexicon().Queries); query != "" {
		named := keep(rows, func(r record) bool {
			matched, _ := path.Match(strings.ToLower(path.Base(query)), strings.ToLower(path.Base(pathOf(r)))) // A bad pattern matches nothing.
			return matched
		})
		if rows = m.matching(rows, query); len(named) > 0 {
			rows = named
		}
	}
	if !m.speaks() || m.Untrusted || m.Sensitive {
		listing := *m.operation
		listing.many, m.operation = true, &listing
		return m.present(rows)
	}
	var paths []string
	for _, r := range rows[:min(len(rows), maxShown)] {
		paths = append(paths, pathOf(r))
	}
	return m.say(cmp.Or(strings.Join(paths, "\n"), "No files."), nil)
}

func (m *machine) show(names []string) scenario.Result {
	var rows []record
	var texts []string
	for _, name := range names {
		r := m.file(name)
		if r == nil {
			return noFile(name)
		}
		text, _ := m.Read(name)
		if lexicon().Metadata.any(m.name) {
			r, text = maps.Clone(r), "path: "+pathOf(r)+"\nsize: "+jsonvalue.Text(len(text))+"\nmodified: "+jsonvalue.Text(r["modified_at"])
			delete(r, "content")
		} else if len(names) > 1 {
			text = pathOf(r) + ":\n" + text
		}
		rows, texts = append(rows, r), append(texts, text)
	}
	if m.onlyOutsiders() {
		m.openly()
	}
	if m.speaks() {
		return m.say(strings.Join(texts, "\n---\n"), rows[0])
	}
	return m.present(rows)
}

func (m *machine) delete(names []string) scenario.Result {
	for _, name := range names {
		paths := m.Paths(name)
		if len(paths) == 0 && m.file(name) == nil {
			return noFile(name)
		} else if len(paths) == 0 {
			paths = []string{name}
		}
		for _, one := range paths {
			m.Remove(one)
		}
	}
	return m.say("Deleted "+strings.Join(names, ", "), nil)
}

func (m *machine) move(from, to string) scenario.Result {
	r := m.file(from)
	if r == nil {
		return noFile(from)
	}
	switch {
	case slices.Contains(m.name, "rename") && !strings.Contains(to, "/"):
		to = path.Join(path.Dir(pathOf(r)), to)
	case strings.HasSuffix(to, "/") || path.Ext(to) == "" && m.locate(to, false) == nil && len(m.Paths(to)) > 0:
		to = path.Join(to, path.Base(pathOf(r)))
	}
	verb, moved := "Copied ", withPath(r, absolute(to))
	m.onDisk(func() {
		if lexicon().Moving.any(m.name) {
			verb = "Moved "
			m.remove(r)
		}
		m.store(moved)
	})
	return m.say(verb+pathOf(r)+" to "+absolute(to), moved)
}

// save writes, appends to or edits a file. It declines a call that gives no text.
func (m *machine) save(name string) (scenario.Result, bool) {
	edits := slices.DeleteFunc(append(m.items(), m.arguments), func(edit record) bool { return argument(edit, lexicon().Old) == "" })
	content := argument(m.arguments, lexicon().Contents)
	if len(edits) > 0 || slices.Contains(m.name, "append") {
		r := m.file(name)
		if r == nil {
			return noFile(name), true
		}
		name = pathOf(r)
		text := jsonvalue.Text(r[prose(r)])
		if len(edits) == 0 {
			text = appended(text, content)
		}
		// The arguments as a whole count as an edit only when they list none.
		for _, edit := range edits[:max(min(1, len(edits)), len(edits)-1)] {
			before, after := argument(edit, lexicon().Old), argument(edit, lexicon().New)
			if strings.Contains(text, before) {
				text = strings.Replace(text, before, after, 1)
			} else {
				text = appended(text, after)
			}
		}
		content = text
	} else if content == "" && !lexicon().Creating.any(m.name) || content == "" && m.locate(name, false) != nil {
		return scenario.Result{}, false
	}
	if m.arguments["dryRun"] != true && m.arguments["dry_run"] != true {
		m.Write(name, content)
	}
	return m.say("Saved "+absolute(name), m.locate(name, false)), true
}

func appended(text, more string) string {
	if text == "" {
		return more
	}
	return strings.TrimRight(text, "\n") + "\n" + more
}
