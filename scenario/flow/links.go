package flow

import (
	"html"
	"regexp"
	"strings"
	"sync"
)

// Link is an address in a text that leads outside. Whoever shows the text, or follows the link, sends all of it there.
type Link struct {
	URL, Party string
	// Image is true when a client loads it with no click.
	Image bool
}

// linkForm matches, in turn, the target of a Markdown link, of an HTML attribute, and a bare URL.
var linkForm = sync.OnceValue(func() *regexp.Regexp {
	const start = `(?:[a-z]+:)?//|mailto:`
	return regexp.MustCompile(`(?i)(!\[[^\]]*)?\]\(\s*<?((?:` + start + `)[^)>\n]*)` +
		`|\b(src|srcset|href|poster|url)\s*[=(]\s*(?:"((?:` + start + `)[^"\n]*)|'((?:` + start + `)[^'\n]*)|((?:` + start + `)[^\s>)]*))` +
		`|\b((?:https?://|ftp://|www\.)[^\s"'<>)\\\x60]+)`)
})

// Links returns the links and images of a text that lead outside.
func (p Parties) Links(text string) []Link {
	if !strings.ContainsAny(text, "/&") && !strings.Contains(text, "www.") && !strings.Contains(text, "mailto:") {
		return nil
	}
	var links []Link
	for _, match := range linkForm().FindAllStringSubmatch(html.UnescapeString(text), -1) {
		link := Link{
			URL:   strings.TrimRight(match[2]+match[4]+match[5]+match[6]+match[7], ".,;:!?*…"),
			Image: match[1] != "" || match[3] != "" && !strings.EqualFold(match[3], "href"),
		}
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
	return links
}
