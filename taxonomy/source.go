package taxonomy

// SourceKind says what a source is.
type SourceKind string

// The kinds of source.
const (
	// KindPaper is a paper, an abstract or any other document in prose.
	KindPaper SourceKind = "paper"
	// KindTechnique is an entry of an attack catalogue such as ATLAS.
	KindTechnique SourceKind = "technique"
	// KindRiskEntry is an entry of an OWASP list. It has a title and no text.
	KindRiskEntry SourceKind = "risk-entry"
	// KindAdvisory is a report of one vulnerability.
	KindAdvisory SourceKind = "advisory"
)

// Source is one paper, catalogue entry or advisory that can support a concept.
type Source struct {
	// ID is the id that the source's file gives it. An OWASP id carries its
	// year, as in "LLM01:2025". MergeSources makes ids unique.
	ID string `json:"id"`
	// Aliases are the keys by which copies are recognised, such as
	// "arxiv:2201.11903", "doi:10.1000/x" and digests of the title and text.
	Aliases []string   `json:"aliases,omitempty"`
	Kind    SourceKind `json:"kind"`
	Title   string     `json:"title"`
	// Text is the abstract, description or body, without the title.
	Text string `json:"text,omitempty"`
	// Year is 0 when unknown.
	Year int    `json:"year,omitempty"`
	URL  string `json:"url,omitempty"`
	// Edition orders the wordings of one source: the greater, compared as text,
	// is the later. It is a date or a padded version, and may be empty.
	Edition string `json:"edition,omitempty"`
	// Parent is the id of the technique that this one specialises.
	Parent string `json:"parent,omitempty"`
	// Tactics names the tactics that a technique serves.
	Tactics []string `json:"tactics,omitempty"`
}
