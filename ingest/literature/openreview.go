package literature

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// NewOpenReview returns the OpenReview API at an address, or OpenReview's own
// second version for "". A query is a venue id such as "ICLR.cc/2025/Conference",
// an invitation id, or words to search for.
func NewOpenReview(address string) (*Service, error) {
	return newService(protocol{
		name: "OpenReview", path: "/notes", interval: 3 * time.Second, pageSize: 1000,
		request: openReviewRequest, read: readOpenReviewReply,
	}, cmp.Or(address, "https://api2.openreview.net"))
}

func openReviewRequest(endpoint url.URL, q Query, offset, size int, _ time.Time) url.URL {
	values := endpoint.Query()
	values.Set("offset", strconv.Itoa(offset))
	values.Set("limit", strconv.Itoa(size))
	if !strings.HasSuffix(endpoint.Path, "/notes") {
		endpoint = *endpoint.JoinPath("notes")
	}
	if strings.Contains(q.Text, "/") && !strings.Contains(q.Text, " ") {
		field := "content.venueid"
		if strings.Contains(q.Text, "/-/") {
			field = "invitation"
		}
		values.Set(field, q.Text)
		values.Set("count", "true")
		values.Set("sort", "tcdate:desc")
	} else {
		endpoint = *endpoint.JoinPath("search")
		values.Set("term", q.Text)
		values.Set("source", "forum")
	}
	endpoint.RawQuery = values.Encode()
	return endpoint
}

func readOpenReviewReply(status int, body []byte, q Query, page *Page) (int, error) {
	value, _ := decodeJSON(body)
	reply := asObject(value)
	if status != http.StatusOK {
		cause := oneLine(statusText(status) + " " + reply.text("name") + " " + reply.text("message"))
		if status == http.StatusForbidden || status == http.StatusUnauthorized {
			return 0, fmt.Errorf("OpenReview refused the request (%.300s). It may not serve anonymous clients, and pivotmap does not log in; "+
				"save the notes as JSON with OpenReview's own client and ingest that file", cause)
		}
		return 0, fmt.Errorf("OpenReview refused the request (%.300s)", cause)
	}
	if !reply.has("notes") {
		return 0, passing{error: errors.New("the reply of OpenReview is not a list of notes")}
	}
	if total, err := strconv.Atoi(reply.text("count")); err == nil {
		page.Total = total
	}
	notes := reply.children("notes")
	for _, note := range notes {
		created, err := strconv.ParseInt(cmp.Or(note.text("cdate"), note.text("tcdate"), note.text("pdate")), 10, 64)
		// Reviews and comments are notes too.
		if note.has("replyto") || err == nil && time.UnixMilli(created).Before(q.Since) {
			continue
		}
		s := flatten(note).paper()
		if s.ID != "" {
			s.URL = "https://openreview.net/forum?id=" + url.QueryEscape(s.ID)
			s.Aliases = append(s.Aliases, "openreview:"+s.ID)
		}
		if err := page.keep(s); err != nil {
			page.faultf(0, "note %q: %w", note.text("id"), err)
		}
	}
	return len(notes), nil
}
