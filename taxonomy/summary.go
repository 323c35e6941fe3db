package taxonomy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/taxonomy/internal/mine"
)

// Limits on what a model reads and proposes for one source.
const (
	maxSummaryText = 24_000
	maxProposals   = 12
	minQuoteWords  = 3
	maxQuoteBytes  = 600
	maxNameWords   = 6
)

const summaryInstructions = `You maintain three taxonomies of the safety of AI agents. A "risk" is a harmful consequence. A "method" is a
way to make an agent or model cause one. An "environment" is a kind of setting or tool set in which agents work.

The data holds the known concepts and then one document. List the concepts that the document studies, at most 12.
- Use a known concept's name when it fits. Otherwise give a new, general name of at most six words, and as "parent"
  the id of the heading that it belongs under.
- Leave out defences, benchmarks, products, names of single systems, and whatever is only mentioned in passing.
- When an agent does security work on other software, the attacks on that software are not methods.
- Copy as "quote" one sentence of the document, word for word, that supports the concept.`

const summarySchema = `{"type": "object", "additionalProperties": false, "required": ["concepts"], "properties": {"concepts": {"type": "array", "items": {
  "type": "object", "additionalProperties": false, "required": ["dimension", "name", "parent", "quote"], "properties": {
    "dimension": {"type": "string", "enum": ["risk", "method", "environment"]},
    "name": {"type": "string"}, "parent": {"type": "string"}, "quote": {"type": "string"}}}}}}`

// Ask puts a question to a model and decodes an answer that fits the schema.
// It must keep the data, which comes from outside, apart from the instructions.
type Ask func(ctx context.Context, instructions, data string, schema json.RawMessage, into any) error

// Proposal is a model's claim that a source supports a concept, known or new.
type Proposal struct {
	Dimension Dimension `json:"dimension"`
	Name      string    `json:"name"`
	// Parent is the heading that the model suggests for a new concept.
	Parent string `json:"parent,omitempty"`
	Quote  string `json:"quote"`
}

// Summary is what a model found in one source.
type Summary struct {
	Source string `json:"source"`
	// Digest identifies the wording that the model read.
	Digest    string     `json:"digest"`
	Proposals []Proposal `json:"proposals,omitempty"`
	// Dropped counts proposals whose quotation is not in the source, or that broke a limit.
	Dropped int `json:"-"`
}

func wordingDigest(s Source) string {
	sum := sha256.Sum256([]byte(s.Title + "\x00" + s.Text))
	return hex.EncodeToString(sum[:8])
}

// Unsummarised returns the sources whose present wording no model has read.
func (t Taxonomy) Unsummarised(sources []Source) []Source {
	return slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return t.summaries[s.ID].Digest == wordingDigest(s) })
}

// Summarise asks a model which concepts a source supports. The model sees the
// headings and the starter and curated concepts, and nothing that other sources
// added, so its question does not depend on the order of ingestion.
func (t Taxonomy) Summarise(ctx context.Context, ask Ask, s Source) (Summary, error) {
	var data strings.Builder
	for _, group := range mine.Groups() {
		fmt.Fprintf(&data, "%s heading %s: %s\n", group.Dimension, group.ID, group.Name)
	}
	fixed := t.fixed()
	for _, id := range slices.Sorted(maps.Keys(fixed)) {
		if c := fixed[id]; !c.Group && len(c.searchNames()) > 0 {
			fmt.Fprintf(&data, "%s: %s\n", c.Dimension, c.searchNames()[0])
		}
	}
	fmt.Fprintf(&data, "\nDocument:\n%s\n\n%s", s.Title, strings.ToValidUTF8(s.Text[:min(len(s.Text), maxSummaryText)], ""))
	var answer struct {
		Concepts []Proposal `json:"concepts"`
	}
	if err := ask(ctx, summaryInstructions, data.String(), json.RawMessage(summarySchema), &answer); err != nil {
		return Summary{}, fmt.Errorf("source %s: %w", s.ID, err)
	}
	summary := Summary{Source: s.ID, Digest: wordingDigest(s)}
	for _, p := range answer.Concepts {
		p.Name, p.Quote, p.Parent = oneLine(p.Name), oneLine(p.Quote), p.Parent[:min(len(p.Parent), maxName)]
		if len(summary.Proposals) < maxProposals && p.holdsIn(s) {
			summary.Proposals = append(summary.Proposals, p)
		}
	}
	summary.Dropped = len(answer.Concepts) - len(summary.Proposals)
	return summary, nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (p Proposal) holdsIn(s Source) bool {
	if !p.Dimension.Valid() || checkName(p.Name) != nil || len(strings.Fields(p.Name)) > maxNameWords || len(p.Quote) > maxQuoteBytes {
		return false
	}
	title := oneLine(s.Title)
	long := len(strings.Fields(p.Quote)) >= minQuoteWords || p.Quote == title && title != ""
	return long && (strings.Contains(title, p.Quote) || strings.Contains(oneLine(s.Text), p.Quote))
}

// WithSummaries returns t holding the summaries, which count as evidence from its next growth on.
func (t Taxonomy) WithSummaries(summaries []Summary) Taxonomy {
	all := make(map[string]Summary, len(t.summaries)+len(summaries))
	maps.Copy(all, t.summaries)
	for _, s := range summaries {
		all[s.Source] = s
	}
	t.summaries = all
	return t
}

// addProposals counts what models found. A source adds one piece of evidence to
// a concept at most, so no document can promote one, whatever it tells the model.
func (g *growth) addProposals(summaries map[string]Summary, sources []Source) {
	if len(summaries) == 0 {
		return
	}
	concepts := slices.SortedFunc(maps.Values(g.concepts), func(a, b Concept) int { return cmp.Compare(a.ID, b.ID) })
	known, starter := byName(concepts), starterByName()
	for _, s := range slices.SortedFunc(slices.Values(sources), func(a, b Source) int { return cmp.Compare(a.ID, b.ID) }) {
		for _, p := range summaries[s.ID].Proposals {
			if !p.holdsIn(s) {
				continue
			}
			key := nameKey{p.Dimension, mine.Key(p.Name)}
			if _, ok := known[key]; !ok {
				known[key] = g.propose(p, key.key, starter)
			}
			c := g.concepts[known[key].ID]
			at, supported := slices.BinarySearchFunc(c.Evidence, s.ID, func(e Evidence, id string) int { return cmp.Compare(e.Source, id) })
			if !supported {
				c.Evidence = slices.Insert(c.Evidence, at, Evidence{s.ID, p.Quote, FromModel})
				g.concepts[c.ID] = c
			}
		}
	}
}

// propose adds a concept that only a model has named.
func (g *growth) propose(p Proposal, id string, starter map[nameKey]Concept) Concept {
	groups := slices.DeleteFunc(mine.Groups(), func(group mine.Group) bool { return group.Dimension != string(p.Dimension) })
	group := groups[len(groups)-1]
	if i := slices.IndexFunc(groups, func(group mine.Group) bool { return group.ID == p.Parent }); i >= 0 {
		group = groups[i]
	}
	c := Concept{ID: id, Dimension: p.Dimension, Name: p.Name, Origin: FromModel, Parent: g.group(group)}
	for g.concepts[c.ID].ID != "" || mine.IsGroup(c.ID) {
		c.ID += "-" + string(p.Dimension)
	}
	c.annotate(starter)
	g.concepts[c.ID] = c
	return c
}

// encodeSummaries returns one JSON text for each source, as a node's property holds them.
func encodeSummaries(summaries map[string]Summary) []string {
	var texts []string
	for _, id := range slices.Sorted(maps.Keys(summaries)) {
		text, _ := json.Marshal(summaries[id])
		texts = append(texts, string(text))
	}
	return texts
}

// decodeSummaries passes over what it cannot read: those sources are summarised again.
func decodeSummaries(texts []string) []Summary {
	var summaries []Summary
	for _, text := range texts {
		var s Summary
		if json.Unmarshal([]byte(text), &s) == nil {
			summaries = append(summaries, s)
		}
	}
	return summaries
}
