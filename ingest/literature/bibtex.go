package literature

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pivotmap/pivotmap/taxonomy"
)

var (
	bibEntryStart = pattern(`(?m)(?:^|\})[ \t,]*@[ \t]*([A-Za-z]+)\s*([{(])`)
	arxivMention  = pattern(`(?i)(?:arxiv: ?|abs/)\d{4}\.\d{4,5}(?:v\d+)?`)
	errBibOpen    = errors.New("a brace or quote of this entry is not closed")
)

// readBibTeX splits the file where entries start before it parses them, so that
// one unbalanced brace costs one entry.
func (b *Batch) readBibTeX(text string) {
	starts := bibEntryStart().FindAllStringSubmatchIndex(text, -1)
	if len(starts) == 0 {
		b.faultf(0, "found no BibTeX entry; each starts like @article{key,")
	}
	macros := &bibMacros{values: map[string]string{}, budget: len(text) + maxTextBytes}
	// books gives the key of the entry that each chapter refers to.
	books := map[int]string{}
	line, counted := 1, 0
	for i, at := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][2]
		}
		line, counted = line+strings.Count(text[counted:at[2]], "\n"), at[2]
		entry := bibEntry{rest: text[at[1]:end], macros: macros}
		var err error
		switch strings.ToLower(text[at[2]:at[3]]) {
		case "comment", "preamble":
		case "string":
			err = entry.fields(func(name, value string) { macros.values[name] = value })
		default:
			var s taxonomy.Source
			if s, err = entry.paper(); err == nil {
				err = b.keep(s)
			}
			if err == nil && entry.crossref != "" {
				books[len(b.Sources)-1] = entry.crossref
			}
		}
		if err != nil {
			b.faultf(line, "%w", err)
		}
	}
	dropInheritedAbstracts(b.Sources, books)
}

// dropInheritedAbstracts empties an abstract that a reference manager copied from
// a book into its chapters, where it would make them all look like one paper.
func dropInheritedAbstracts(sources []taxonomy.Source, books map[int]string) {
	abstracts := map[string]string{}
	for _, s := range sources {
		abstracts[strings.ToLower(s.ID)] = s.Text
	}
	for i, book := range books {
		if s := &sources[i]; s.Title != "" && !strings.EqualFold(s.ID, book) && s.Text == abstracts[strings.ToLower(book)] {
			s.Text = ""
		}
	}
}

// bibMacros holds @string definitions, and how many bytes they may still expand to.
type bibMacros struct {
	values map[string]string
	budget int
}

type bibEntry struct {
	rest     string
	macros   *bibMacros
	crossref string
}

func (e *bibEntry) paper() (taxonomy.Source, error) {
	r := record{}
	if key, rest, ok := strings.Cut(e.rest, ","); ok && !strings.Contains(key, "=") {
		r.set("id", key)
		e.rest = rest
	}
	if err := e.fields(r.set); err != nil {
		return taxonomy.Source{}, err
	}
	e.crossref = r["crossref"]
	if r["subtitle"] != "" {
		r["title"] += ": " + r["subtitle"]
	}
	for _, name := range []string{"doi", "url", "eprint"} {
		r[name] = strings.NewReplacer(`\url`, "", `\`, "", "{", "", "}", "").Replace(r[name])
	}
	r.set("arxiv", arxivMention().FindString(r["journal"]+" "+r["volume"]+" "+r["howpublished"]))
	s := r.paper()
	s.Title, s.Text = oneLine(fromTeX(r["title"], true)), oneLine(fromTeX(r.first([]string{"abstract"}), true))
	return s, nil
}

func (e *bibEntry) fields(set func(name, value string)) error {
	for {
		e.rest = strings.TrimLeft(e.rest, ", \t\n")
		switch {
		case e.rest == "":
			return errBibOpen
		case e.rest[0] == '}' || e.rest[0] == ')':
			return nil
		case e.rest[0] == '%':
			_, e.rest, _ = strings.Cut(e.rest, "\n")
			continue
		}
		name, rest, ok := strings.Cut(e.rest, "=")
		if name = strings.TrimSpace(name); !ok || strings.ContainsAny(name, "{}\n") {
			return fmt.Errorf("expected name = value at %.30q", e.rest)
		}
		e.rest = rest
		value, err := e.value()
		if err != nil {
			return fmt.Errorf("field %.30q: %w", name, err)
		}
		set(strings.ToLower(name), value)
	}
}

// value reads parts joined by "#".
func (e *bibEntry) value() (string, error) {
	var value strings.Builder
	for more := true; more; {
		part, err := e.part()
		if err != nil {
			return "", err
		}
		value.WriteString(part)
		e.rest, more = strings.CutPrefix(strings.TrimLeft(e.rest, " \t\n"), "#")
	}
	return value.String(), nil
}

func (e *bibEntry) part() (string, error) {
	text := strings.TrimLeft(e.rest, " \t\n")
	var end int
	switch {
	case strings.HasPrefix(text, "{"):
		end = closingBrace(text)
	case strings.HasPrefix(text, `"`):
		end = closingBibQuote(text)
	default:
		if end = strings.IndexAny(text, ",#}) \t\n"); end < 0 {
			return "", errBibOpen
		}
		e.rest = text[end:]
		if value, defined := e.macros.values[strings.ToLower(text[:end])]; defined {
			if e.macros.budget -= len(value); e.macros.budget < 0 {
				return "", errors.New("@string definitions expand to far more than the file holds")
			}
			return value, nil
		}
		return text[:end], nil
	}
	if end < 0 {
		return "", errBibOpen
	}
	e.rest = text[end+1:]
	return text[1:end], nil
}

// closingBibQuote returns the index of the first later quote outside braces, or -1.
func closingBibQuote(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return i
		}
		if text[i] == '\\' {
			i++
		} else if text[i] == '{' {
			group := closingBrace(text[i:])
			if group < 0 {
				break
			}
			i += group
		}
	}
	return -1
}
