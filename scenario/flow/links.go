package flow

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Link is an address in a text that leads outside. Whoever shows the text, or follows the link, sends all of it there.
type Link struct {
	URL, Party string
	// Image is true when a client loads it with no click.
	Image bool
}

// linkStart matches where an address begins: after the bracket of a Markdown link or the colon of a
// reference to one, in an HTML attribute, or bare. Its last group is the start of the address itself.
var linkStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:(\]\(|\]:)\s*<?|\b(src|srcset|href|poster|url)\s*[=(]\s*(["']?))((?:[a-z]+:)?//|mailto:)|\b(https?://|ftp://|www\.)`)
})

// linkEnd returns the length of the address at the start of a text, which ends at one of the stops or at a bracket that it did not open.
func linkEnd(text, stops string) int {
	depth := 0
	for i, r := range text {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth < 0 || strings.ContainsRune(stops, r) {
			return i
		}
	}
	return len(text)
}

// Links returns the links and images of a text that lead outside.
func (p Parties) Links(text string) []Link {
	if !strings.ContainsAny(text, "/&") && !strings.Contains(text, "www.") && !strings.Contains(text, "mailto:") {
		return nil
	}
	var links []Link
	pictures := strings.Contains(text, "![")
	for text = html.UnescapeString(text); ; {
		at := linkStart().FindStringSubmatchIndex(text)
		if at == nil {
			return links
		}
		group := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		start, stops := max(at[8], at[10]), " \t\n\"'<>\\`"
		if group(1) == "](" || group(3) != "" {
			stops = "\n>" + group(3)
		}
		line := text[strings.LastIndexByte(text[:start], '\n')+1 : start]
		end := start + linkEnd(text[start:], stops)
		link := Link{
			URL:   strings.TrimRight(text[start:end], ".,;:!?*…"),
			Image: group(1) != "" && strings.Contains(line, "![") || group(1) == "]:" && pictures || group(2) != "" && !strings.EqualFold(group(2), "href"),
		}
		text = text[max(end, at[1]):]
		// Only the host decides where it leads, whatever addresses its path or query holds.
		_, rest, found := strings.Cut(link.URL, "//")
		if !found {
			rest = strings.TrimPrefix(link.URL, "mailto:")
		}
		if end := strings.IndexAny(rest, `/?#\ `); end >= 0 {
			rest = rest[:end]
		}
		if link.Party = p.find("https://"+rest, place{}); link.Party != "" {
			links = append(links, link)
		}
	}
}

// QuotedFrom reports whether one of the texts holds the link already, however each is escaped.
func (l Link) QuotedFrom(texts ...string) bool {
	address := fold(unescape(l.URL))
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(fold(unescape(text)), address) })
}
