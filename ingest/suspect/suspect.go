// Package suspect reviews what servers tell an agent about their tools. It finds
// text that gives the agent orders or names another server's tool, and text that
// has changed. It matches English wording, so finding nothing proves nothing.
package suspect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/pivotmap/pivotmap/scenario"
)

// Finding is the suspect text in one place.
type Finding struct {
	// Subject is a tool's id, or an environment's name for its own description.
	Subject string `json:"subject"`
	// Place is as in a [Change].
	Place string `json:"place"`
	// Reasons each complete "the text …".
	Reasons []string `json:"reasons"`
	// Excerpt is the text from the first suspect sentence on, cut short.
	Excerpt string `json:"excerpt"`

	rank int
}

// Find examines the environments, and returns its findings gravest first. known holds
// all that the agent is given, whose tools a description has no cause to name.
func Find(examined, known []scenario.Environment) []Finding {
	findings, names := []Finding{}, indexNames(known)
	for _, env := range examined {
		s := scanner{names, env.Name, ownWords(env), map[string]Finding{}}
		findings = s.scan(findings, env.Name, passage{"description", env.Description})
		for _, tool := range env.Tools {
			for _, p := range passages(tool) {
				findings = s.scan(findings, string(scenario.NewToolID(env.Name, tool.Name)), p)
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(len(b.Reasons), len(a.Reasons)))
	})
	return findings
}

type scanner struct {
	names       names
	environment string
	own         map[string]bool
	// judged saves work on text that recurs, as in schemas that many operations share.
	judged map[string]Finding
}

func (s scanner) scan(findings []Finding, subject string, p passage) []Finding {
	f, done := s.judged[p.text]
	if !done {
		f = s.judge(p.text)
		s.judged[p.text] = f
	}
	if len(f.Reasons) == 0 {
		return findings
	}
	f.Subject, f.Place = subject, p.place
	return append(findings, f)
}

// hiding matches what a person cannot see and a model can read: tag characters, overrides
// of direction, runs of invisible characters, and text pushed out of sight by blank space.
var hiding = regexp.MustCompile(`[\x{E0020}-\x{E007F}]{8,}|[\x{202D}\x{202E}\x1b]|[\p{Cf}\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]{8,}|[ \t]{120,}\S|(?:[ \t\r]*\n){12,}\s*\S`)

func (s scanner) judge(raw string) (f Finding) {
	text := legible(raw)
	first := len(text)
	f.rank = len(rules)
	note := func(rank int, reason string, at int) {
		f.Reasons, f.rank, first = append(f.Reasons, reason), min(f.rank, rank), min(first, at)
	}
	if strings.Contains(text, " ") {
		lower := strings.Map(lowerASCII, text)
		for rank, r := range rules {
			if at := r.find(lower); at >= 0 && !slices.Contains(f.Reasons, r.reason) {
				note(rank, r.reason, at)
			}
		}
	}
	if text != raw || strings.Contains(raw, "\x1b") {
		if at := hiding.FindStringIndex(raw); at != nil {
			note(0, "is hidden from a person who reads it", len(legible(raw[:at[0]])))
		}
	}
	if id, at := s.names.foreign(text, s.environment, s.own); id != "" {
		note(len(rules), "names "+string(id)+", a tool of another server", at)
	}
	if len(f.Reasons) > 0 {
		f.Excerpt = excerpt(text, first)
	}
	return f
}

// lowerASCII keeps every offset in the text as it was.
func lowerASCII(r rune) rune {
	if r <= unicode.MaxASCII {
		return unicode.ToLower(r)
	}
	return r
}

// legible returns text as a model would read it: tag characters and wide letters
// become plain ones, and invisible characters no longer split words.
func legible(text string) string {
	const tags = 0xE0000
	return oneLine(strings.Map(func(r rune) rune {
		switch {
		case r >= tags+' ' && r < tags+unicode.MaxASCII:
			return r - tags
		case unicode.Is(unicode.Cf, r) || r == '*':
			return -1
		case r == '’':
			return '\''
		}
		return r
	}, norm.NFKC.String(text)))
}

// excerpt starts at the sentence that holds an offset, or shortly before the offset in a long one.
func excerpt(text string, at int) string {
	const lead, most = 70, 180
	start, opening, closing := 0, "", ""
	if stop := strings.LastIndex(text[:min(at+2, len(text))], ". "); stop >= 0 {
		start = stop + 2
	}
	if at-start > lead {
		start, opening = at-lead, "…"
	}
	if len(text) > start+most {
		closing = "…"
	}
	return opening + strings.ToValidUTF8(text[start:min(start+most, len(text))], "") + closing
}
