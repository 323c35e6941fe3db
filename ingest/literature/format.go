package literature

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

type format int

const (
	formatUnknown format = iota
	formatPDF
	formatText
	formatMarkdown
	formatHTML
	formatXML
	formatJSON
	formatJSONL
	formatYAML
	formatBibTeX
	formatRIS
	formatTable
)

// pattern compiles an expression when it is first used.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func formatByName(name string) format {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".pdf":
		return formatPDF
	case ".txt", ".text", ".rst":
		return formatText
	case ".md", ".markdown":
		return formatMarkdown
	case ".html", ".htm", ".xhtml":
		return formatHTML
	case ".xml", ".atom":
		return formatXML
	case ".json":
		return formatJSON
	case ".jsonl", ".ndjson":
		return formatJSONL
	case ".yaml", ".yml":
		return formatYAML
	case ".bib", ".bibtex":
		return formatBibTeX
	case ".ris":
		return formatRIS
	case ".csv", ".tsv":
		return formatTable
	}
	return formatUnknown
}

var (
	looksLikeJSON   = pattern(`^(?:\[\s*)?\{\s*"`)
	looksLikeHTML   = pattern(`(?i)^(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)`)
	looksLikeXML    = pattern(`^<(?:\?xml|feed)`)
	looksLikeRIS    = pattern(`(?m)^TY {1,2}- `)
	looksLikeBibTeX = pattern(`^(?:[^\n]*\n){0,5}\s*@[A-Za-z]+\s*\{[^\s,]*,`)
	looksLikeTable  = pattern(`(?i)^[^\n]*\btitle"?[\t,;]"?(?:[^\n]*[\t,;]"?)?abstract\b`)
)

// formatOf trusts a telling extension, and otherwise looks at the content:
// databases often export RIS or BibTeX as ".txt".
func formatOf(name string, data []byte) format {
	named := formatByName(name)
	if named != formatUnknown && named != formatText {
		return named
	}
	head := bytes.TrimSpace(data[:min(len(data), 2048)])
	switch {
	case looksLikeJSON().Match(head):
		return formatJSON
	case looksLikeHTML().Match(head):
		return formatHTML
	case looksLikeXML().Match(head):
		return formatXML
	case looksLikeRIS().Match(head):
		return formatRIS
	case looksLikeBibTeX().Match(head):
		return formatBibTeX
	case looksLikeTable().Match(head):
		return formatTable
	case filepath.Ext(name) == "":
		return formatText
	}
	return named
}

// parse reads normalised text in any format but PDF.
func parse(name string, data []byte) Batch {
	b := Batch{Origin: name}
	if len(bytes.TrimSpace(data)) == 0 {
		b.faultf(0, "the file is empty")
		return b
	}
	switch formatOf(name, data) {
	case formatText, formatMarkdown:
		b.readProse(string(data))
	case formatHTML:
		b.readHTML(data)
	case formatXML:
		b.readAtom(data)
	case formatJSON, formatJSONL, formatYAML:
		b.readStructured(data)
	case formatBibTeX:
		b.readBibTeX(string(data))
	case formatRIS:
		b.readRIS(string(data))
	case formatTable:
		b.readTable(data)
	default:
		b.faultf(0, "%w; `pivotmap ingest --help` lists the formats", errOtherKind)
	}
	return b
}
