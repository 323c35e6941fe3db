package literature

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pivotmap/pivotmap/taxonomy"
)

type atomEntry struct {
	ID        string   `xml:"id"`
	Title     atomText `xml:"title"`
	Summary   atomText `xml:"summary"`
	Content   atomText `xml:"content"`
	Published string   `xml:"published"`
	Updated   string   `xml:"updated"`
	DOI       string   `xml:"doi"`
	Links     []struct {
		Href string `xml:"href,attr"`
		Rel  string `xml:"rel,attr"`
	} `xml:"link"`

	line int
}

// atomText is the text of an element and of all elements within it.
type atomText string

func (t *atomText) UnmarshalXML(decoder *xml.Decoder, _ xml.StartElement) error {
	var text strings.Builder
	for depth := 1; depth > 0; {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		case xml.CharData:
			text.Write(token)
		}
	}
	*t = atomText(text.String())
	return nil
}

type atomFeed struct {
	// total is -1 when the feed does not state it.
	total   int
	entries []atomEntry
}

// parseAtom returns, with an error, the entries that came before the fault.
func parseAtom(data []byte) (atomFeed, error) {
	feed := atomFeed{total: -1}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Entity = xml.HTMLEntity
	// The text is UTF-8 by now, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for started := false; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && started {
			return feed, nil
		}
		start, opens := token.(xml.StartElement)
		switch name := start.Name.Local; {
		case errors.Is(err, io.EOF) || opens && !started && name != "feed" && name != "entry":
			return feed, fmt.Errorf("%w: XML is read as an Atom feed", errOtherKind)
		case name == "totalResults":
			err = decoder.DecodeElement(&feed.total, &start)
		case name == "entry":
			var entry atomEntry
			entry.line, _ = decoder.InputPos()
			if err = decoder.DecodeElement(&entry, &start); err == nil {
				feed.entries = append(feed.entries, entry)
			}
		}
		if err != nil {
			return feed, err
		}
		started = started || opens
	}
}

// refusal returns arXiv's complaint when the entry is an error and not a paper.
func (e atomEntry) refusal() error {
	if strings.Contains(e.ID, "/api/errors") {
		return fmt.Errorf("arXiv replied with an error, not a paper: %.300s", oneLine(string(e.Summary)))
	}
	return nil
}

func (e atomEntry) paper() taxonomy.Source {
	r := record{}
	r.set("id", e.ID)
	r.set("title", string(e.Title))
	r.set("abstract", string(cmp.Or(e.Summary, e.Content)))
	r.set("date", cmp.Or(e.Published, e.Updated))
	r.set("doi", e.DOI)
	for _, link := range e.Links {
		if link.Rel == "" || link.Rel == "alternate" {
			r.set("url", link.Href)
		}
	}
	s := r.paper()
	// A feed's id is a link to one version. The paper's id is the part they share.
	if id, ok := strings.CutPrefix(taxonomy.SourceAlias(e.ID), "arxiv:"); ok {
		s.ID = id
	}
	return s
}

func (b *Batch) readAtom(data []byte) {
	feed, err := parseAtom(data)
	for _, entry := range feed.entries {
		if err := entry.refusal(); err != nil {
			b.faultf(entry.line, "%w", err)
		} else {
			b.add(entry.line, entry.paper())
		}
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		b.faultf(syntax.Line, "broken XML: %s", syntax.Msg)
	} else if err != nil {
		b.faultf(0, "%w", err)
	}
}
