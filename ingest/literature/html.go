package literature

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxHTMLBytes = 32 << 20

// readHTML reads a page as one document: its article or main part if it marks
// one, without scripts, navigation or hidden elements.
func (b *Batch) readHTML(data []byte) {
	if len(data) > maxHTMLBytes {
		b.faultf(0, "the page is larger than the limit of %d MiB", maxHTMLBytes>>20)
		return
	}
	page, err := html.Parse(bytes.NewReader(data))
	if err != nil {
		b.faultf(0, "broken HTML: %w", err)
		return
	}
	meta := record{}
	first, articles := map[atom.Atom]*html.Node{}, 0
	for node := range page.Descendants() {
		if node.DataAtom == atom.Meta {
			meta.set(cmp.Or(attribute(node, "name"), attribute(node, "property")), attribute(node, "content"))
		}
		if node.DataAtom == atom.Article {
			articles++
		}
		first[node.DataAtom] = cmp.Or(first[node.DataAtom], node)
	}
	if articles > 1 {
		delete(first, atom.Article)
	}
	content := cmp.Or(first[atom.Article], first[atom.Main], first[atom.Body])
	title := cmp.Or(meta["citationtitle"], meta["dctitle"], meta["ogtitle"], oneLine(visibleText(heading(content))), oneLine(visibleText(first[atom.Title])))
	r := record{
		"title": title, "doi": meta["citationdoi"], "arxiv": meta["citationarxivid"], "url": meta["ogurl"],
		"date": meta.first([]string{"citationdate", "citationpublicationdate", "dcdate", "articlepublishedtime"}),
	}
	whole := visibleText(content)
	text := strings.TrimSpace(strings.TrimPrefix(paragraphs(withoutReferences(whole)), title))
	// Around the abstract, a paper's landing page holds only the site's own words.
	if abstract := cleanField(meta["citationabstract"]); abstract != "" && len(text) < fullPageBytes {
		text = abstract
	}
	b.addDocument(r, text, whole)
}

func heading(content *html.Node) *html.Node {
	if content != nil {
		for node := range content.Descendants() {
			if node.DataAtom == atom.H1 && (node.Parent.DataAtom != atom.Header || content.DataAtom != atom.Body) {
				return node
			}
		}
	}
	return nil
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return cmp.Or(a.Val, " ")
		}
	}
	return ""
}

func visibleText(node *html.Node) string {
	var text strings.Builder
	if node != nil {
		writeText(&text, node)
	}
	return text.String()
}

func writeText(text *strings.Builder, node *html.Node) {
	if node.Type == html.TextNode {
		text.WriteString(strings.ReplaceAll(node.Data, "\n", " "))
	}
	if attribute(node, "hidden") != "" || strings.Contains(strings.ReplaceAll(attribute(node, "style"), " ", ""), "display:none") {
		return
	}
	var gap string
	switch node.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe, atom.Nav, atom.Footer, atom.Aside, atom.Button, atom.Select, atom.Annotation:
		return
	case atom.Br, atom.Td, atom.Th:
		gap = " "
	case atom.P, atom.Div, atom.Section, atom.Article, atom.Header, atom.Li, atom.Dt, atom.Dd, atom.Tr, atom.Pre, atom.Blockquote, atom.Figcaption,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		gap = "\n\n"
	}
	text.WriteString(gap)
	for child := range node.ChildNodes() {
		writeText(text, child)
	}
	text.WriteString(gap)
}
