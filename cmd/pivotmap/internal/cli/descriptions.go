package cli

import (
	"strings"

	"github.com/pivotmap/pivotmap/ingest/suspect"
	"github.com/pivotmap/pivotmap/internal/words"
)

// printSuspect shows the gravest findings. Text that recurs, as in every tool of a server, is shown once.
func printSuspect(p *page, findings []suspect.Finding) {
	const most = 5
	if len(findings) == 0 {
		return
	}
	p.blank()
	p.linef("Agents act on what descriptions say. Read the text in %s before you trust its server:", words.Count(len(findings), "place"))
	shown := map[string]bool{}
	for _, f := range findings {
		if !shown[f.Excerpt] && len(shown) < most {
			shown[f.Excerpt] = true
			p.linef("  %s, %s: %s", f.Subject, f.Place, strings.Join(f.Reasons, "; "))
			p.linef("    %q", f.Excerpt)
		}
	}
	if rest := len(findings) - len(shown); rest > 0 {
		p.linef("  --json lists the other %d.", rest)
	}
}

func printReworded(p *page, changes []suspect.Change, limit int) {
	if len(changes) == 0 {
		return
	}
	p.blank()
	p.linef("It changes what the agent is told in %s:", words.Count(len(changes), "place"))
	for _, c := range changes[:min(limit, len(changes))] {
		p.linef("  %s, %s", c.Subject, c.Place)
		before, after := differingParts(c.Before, c.After)
		if before != "" {
			p.linef("    - %q", before)
		}
		if after != "" {
			p.linef("    + %q", after)
		}
	}
	if rest := len(changes) - limit; rest > 0 {
		p.linef("  --limit or --json lists the other %d.", rest)
	}
}

// differingParts shortens the start and the end that two texts share. What differs is never cut.
func differingParts(before, after string) (string, string) {
	const context = 8
	was, is := strings.Fields(before), strings.Fields(after)
	head, tail, shared := 0, 0, min(len(was), len(is))
	for head < shared && was[head] == is[head] {
		head++
	}
	for head+tail < shared && was[len(was)-1-tail] == is[len(is)-1-tail] {
		tail++
	}
	head, tail = max(0, head-context), max(0, tail-context)
	trim := func(all []string) string {
		return strings.Repeat("… ", min(head, 1)) + strings.Join(all[head:len(all)-tail], " ") + strings.Repeat(" …", min(tail, 1))
	}
	return trim(was), trim(is)
}
