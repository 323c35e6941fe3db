package literature

import "strings"

var risLine = pattern(`^[\s\x{feff}]*([A-Z][A-Z0-9])\pZ{1,2}\p{Pd}(?:\pZ(.*)|)$`)

// risEntry holds the lines of each tag.
type risEntry map[string][]string

func (b *Batch) readRIS(text string) {
	var entry risEntry
	var tag string
	start, number := 0, 0
	finish := func() {
		if entry != nil {
			b.add(start, entry.record().paper())
		}
		entry = nil
	}
	for line := range strings.Lines(text) {
		number++
		value := strings.TrimRight(line, " \t\n")
		if match := risLine().FindStringSubmatch(value); match != nil {
			tag, value = match[1], match[2]
			if tag == "TY" || tag == "ER" {
				finish()
			}
			if entry == nil && (tag == "TY" || tag == "TI" || tag == "T1" || tag == "AU") {
				entry, start = risEntry{}, number
			}
		}
		if entry != nil {
			entry[tag] = append(entry[tag], value)
		}
	}
	switch {
	case start == 0:
		b.faultf(0, `found no RIS record; each starts with "TY  - "`)
	case entry != nil:
		b.faultf(start, `the last record has no "ER  - " line, so the file may be cut short`)
	}
}

func (e risEntry) record() record {
	r := record{}
	for _, field := range [][2]string{
		{"ID", "id"}, {"TI", "title"}, {"T1", "title"}, {"CT", "title"}, {"BT", "title"}, {"AB", "abstract"}, {"N2", "abstract"},
		{"PY", "year"}, {"Y1", "year"}, {"DA", "date"}, {"DO", "doi"},
	} {
		r.set(field[1], strings.Join(e[field[0]], " "))
	}
	for _, link := range e["UR"] {
		r.set("url", link)
		r.set("arxiv", arxivMention().FindString(link))
	}
	return r
}
