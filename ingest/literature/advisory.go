package literature

import (
	"cmp"
	"errors"
	"strings"

	"github.com/pivotmap/pivotmap/taxonomy"
)

func (b *Batch) readCVE(o object) error {
	meta, cna := o.child("cveMetadata"), o.child("containers").child("cna")
	if state := meta.text("state"); state == "REJECTED" || state == "RESERVED" {
		b.Withdrawn++
		return nil
	}
	var text string
	for _, description := range cna.children("descriptions") {
		if english := strings.HasPrefix(strings.ToLower(description.text("lang")), "en"); english || text == "" {
			text = description.text("value")
			if english {
				break
			}
		}
	}
	id := meta.text("cveId")
	s := advisory(id, cna.text("title"), text, meta.text("datePublished"))
	s.URL = "https://www.cve.org/CVERecord?id=" + s.ID
	if alias := taxonomy.SourceAlias(cna.child("source").text("advisory")); strings.HasPrefix(alias, "ghsa:") {
		s.Aliases = []string{alias}
	}
	return b.keepAdvisory(s)
}

func isOSV(o object) bool {
	return o.has("id") && !o.has("abstract") &&
		(o.has("affected") || o.has("modified") && (o.has("details") || o.has("aliases") || o.has("schema_version") || o.has("withdrawn")))
}

// Go's database ends many entries with these notes about its own tooling.
var osvNote = pattern(`(?s)\s*NOTE: The source advisory for this report contains additional versions.*`)

func (b *Batch) readOSV(o object) error {
	if yearOf(o.text("withdrawn")) != 0 {
		b.Withdrawn++
		return nil
	}
	details := osvNote().ReplaceAllString(o.text("details"), "")
	s := advisory(o.text("id"), o.text("summary"), cmp.Or(details, o.text("summary")), o.text("published"))
	s.URL = "https://osv.dev/vulnerability/" + s.ID
	for _, alias := range o.list("aliases") {
		if id := scalar(alias); id != "" {
			s.Aliases = append(s.Aliases, cmp.Or(taxonomy.SourceAlias(id), "advisory:"+strings.ToLower(id)))
		}
	}
	return b.keepAdvisory(s)
}

var advisoryYear = pattern(`^[A-Z]+-(\d{4})-`)

func advisory(id, title, text, published string) taxonomy.Source {
	s := taxonomy.Source{ID: oneLine(id), Kind: taxonomy.KindAdvisory, Title: oneLine(title), Text: fromMarkdown(text), Year: yearOf(published)}
	if match := advisoryYear().FindStringSubmatch(id); match != nil && !strings.HasPrefix(id, "GHSA") {
		s.Year = cmp.Or(s.Year, yearOf(match[1]))
	}
	return s
}

func (b *Batch) keepAdvisory(s taxonomy.Source) error {
	if s.ID == "" || s.Title+s.Text == "" {
		return errors.New("an advisory needs an id, and a title or a description")
	}
	s.Title = cmp.Or(s.Title, s.ID)
	return b.keep(s)
}
