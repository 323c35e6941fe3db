package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// print writes a result to stdout: the value with --json, else what text writes.
func (a *app) print(value any, text func(*page)) error {
	out := bufio.NewWriter(a.stdout)
	if a.json {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(value); err != nil {
			return err
		}
	} else {
		text(&page{out})
	}
	return out.Flush()
}

// notef writes a line to stderr.
func (a *app) notef(format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		fmt.Fprintln(a.stderr, inert(strings.TrimSuffix(line, "\n")))
	}
}

func (a *app) warnf(format string, args ...any) { a.notef("warning: "+format, args...) }

// page writes text for a terminal. Tool names and replies come from outside, so
// nothing written through it can move the cursor or forge a line.
type page struct{ out io.Writer }

// linef writes one line.
func (p *page) linef(format string, args ...any) {
	fmt.Fprintln(p.out, inert(fmt.Sprintf(format, args...)))
}

func (p *page) blank() { fmt.Fprintln(p.out) }

// table writes rows in aligned columns.
func (p *page) table(rows [][]string) {
	table := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = inert(cell)
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	// The error stays in the buffer underneath, where print reports it.
	_ = table.Flush()
}

// inert turns white space into spaces and spells out other control characters.
func inert(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t' || r == '\r':
			b.WriteByte(' ')
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// orEmpty keeps an empty list from becoming null in JSON.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
