package literature

import (
	"cmp"
	"strings"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/taxonomy"
)

const maxTitleBytes = 250

var (
	// Many papers share these first lines, so none may pass for a title.
	runningHead = pattern(`(?i)^(?:published (?:as|in|at)|under review|accepted (?:at|to|for|by)|submitted to|to appear|preprint|proceedings of|arxiv:|journal of|ieee trans|copyright|©|this (?:paper|article|work) (?:is|has|was)|\PL*$)`)
	// arXiv prints this in the margin. A citation has no date after the category.
	arxivStamp        = pattern(`arXiv:(\S+v\d+) +\[[\w.-]+\] +\d{1,2} [A-Z][a-z]{2} \d{4}`)
	referencesHeading = pattern(`(?im)^[#\d. \t]*(?:r ?eferences|bibliography)[ \t]*$`)
	appendixHeading   = pattern(`(?m)^(?:#+ |(?:Appendix|APPENDIX|Supplementary Material)\b|A\.? [A-Z][A-Za-z -]{3,60}$)`)
	markdownBlock     = pattern(`(?m)^[ \t]*(?:#{1,6} +(.*?)[ #]*$|[-*+>] +|[-=*_]{3,}[ \t]*$)`)
	htmlComment       = pattern(`(?s)<!--.*?-->`)
)

// readProse reads Markdown or plain text as one document.
func (b *Batch) readProse(text string) {
	if len(text) > maxTextBytes {
		b.faultf(0, "%w", errTooLong)
		return
	}
	r, body := frontMatter(text)
	if b.readOWASPMarkdown(body) {
		return
	}
	body = withoutReferences(htmlComment().ReplaceAllString(body, ""))
	if r.first(titleFields) == "" {
		r["title"], body = splitTitle(body)
	}
	body = r.first(textFields) + "\n\n" + markdownBlock().ReplaceAllString(body, "\n$1\n")
	b.addDocument(r, fromMarkdown(body), text)
}

// addDocument adds a whole file as a paper. Its name is its id when it states none.
func (b *Batch) addDocument(r record, text, firstPage string) {
	if match := arxivStamp().FindStringSubmatch(firstPage[:min(len(firstPage), fullPageBytes)]); match != nil {
		r.set("arxiv", match[1])
	}
	s := r.paper()
	name := oneLine(stem(b.Origin))
	s.ID = cmp.Or(s.ID, name)
	if !strings.HasPrefix(taxonomy.SourceAlias(name), "cve:") {
		identify(&s, name)
	}
	if s.Text = text; s.Title == "" && s.Text == "" {
		b.faultf(0, "the document holds no text")
		return
	}
	b.add(0, s)
}

// fullPageBytes is more text than one printed page holds.
const fullPageBytes = 10_000

func frontMatter(text string) (record, string) {
	if first, rest, _ := strings.Cut(strings.TrimLeft(text, " \t\n"), "\n"); strings.TrimSpace(first) == "---" {
		if head, body, closed := strings.Cut(rest, "\n---"); closed {
			if data, err := textfile.ToJSON("front matter", []byte(head)); err == nil {
				if value, _ := decodeJSON(data); asObject(value) != nil {
					return flatten(asObject(value)), body
				}
			}
		}
	}
	return record{}, text
}

// splitTitle takes the first line as the title, unless it reads as a sentence of the text.
func splitTitle(text string) (title, body string) {
	for rest := text; rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		title = fromMarkdown(strings.Trim(line, "#= \t"))
		if runningHead().MatchString(title) {
			continue
		}
		wrapped := rest != "" && rest[0] >= 'a' && rest[0] <= 'z'
		if heading := strings.HasPrefix(line, "#"); len(title) > maxTitleBytes || !heading && (wrapped || strings.HasSuffix(title, ".")) {
			break
		}
		return strings.TrimPrefix(title, "Title: "), rest
	}
	return "", text
}

// withoutReferences drops a bibliography: the titles that a paper cites are not its evidence.
func withoutReferences(text string) string {
	headings := referencesHeading().FindAllStringIndex(text, -1)
	if len(headings) == 0 {
		return text
	}
	last := headings[len(headings)-1]
	before, after := text[:last[0]], text[last[1]:]
	if next := appendixHeading().FindStringIndex(after); next != nil {
		return before + "\n" + after[next[0]:]
	}
	return before
}
