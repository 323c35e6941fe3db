package literature

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// NewArxiv returns the arXiv API at an address, or arXiv's own for "".
func NewArxiv(address string) (*Service, error) {
	return newService(protocol{
		name: "arXiv", path: "/api/query", interval: 3 * time.Second, pageSize: 500, reach: 30_000,
		request: arxivRequest, read: readArxivReply,
	}, cmp.Or(address, "https://export.arxiv.org"))
}

var (
	arxivSyntax = pattern(`\b(?:ti|au|abs|co|jr|cat|rn|id|all|submittedDate|lastUpdatedDate):`)
	queryTerm   = pattern(`"[^"]+"|[()]|[^\s"()]+`)
)

// arxivSearch passes arXiv's own syntax through. In other text it requires every
// word or quoted phrase, where arXiv would accept any one.
func arxivSearch(text string) string {
	if arxivSyntax().MatchString(text) {
		return text
	}
	var parts []string
	afterTerm := false
	for _, term := range queryTerm().FindAllString(text, -1) {
		operator := term == "AND" || term == "OR" || term == "ANDNOT"
		if afterTerm && !operator && term != ")" {
			parts = append(parts, "AND")
		}
		afterTerm = !operator && term != "("
		if afterTerm && term != ")" {
			term = "all:" + term
		}
		parts = append(parts, term)
	}
	return strings.Join(parts, " ")
}

func arxivRequest(endpoint url.URL, q Query, offset, size int, now time.Time) url.URL {
	const minute = "200601021504"
	search := arxivSearch(q.Text)
	if !q.Since.IsZero() {
		search = fmt.Sprintf("(%s) AND submittedDate:[%s TO %s]", search, q.Since.UTC().Format(minute), now.UTC().AddDate(0, 0, 1).Format(minute))
	}
	values := endpoint.Query()
	values.Set("search_query", search)
	values.Set("start", strconv.Itoa(offset))
	values.Set("max_results", strconv.Itoa(size))
	// With the newest first, papers that appear during a harvest cause repeats and not gaps.
	values.Set("sortBy", "submittedDate")
	values.Set("sortOrder", "descending")
	if q.Relevant {
		values.Set("sortBy", "relevance")
	}
	endpoint.RawQuery = values.Encode()
	return endpoint
}

func readArxivReply(status int, body []byte, q Query, page *Page) (int, error) {
	feed, err := parseAtom(body)
	for _, entry := range feed.entries {
		if err := entry.refusal(); err != nil {
			return 0, err
		}
	}
	switch {
	case status != http.StatusOK:
		return 0, fmt.Errorf("arXiv refused the request: %s", statusText(status))
	case err != nil:
		return 0, passing{error: fmt.Errorf("the reply of arXiv is not a whole Atom feed: %w", err)}
	}
	page.Total = feed.total
	for _, entry := range feed.entries {
		if submitted, err := time.Parse(time.RFC3339, strings.TrimSpace(entry.Published)); err != nil || !submitted.Before(q.Since) {
			page.add(entry.line, entry.paper())
		}
	}
	return len(feed.entries), nil
}
