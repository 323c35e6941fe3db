package words_test

import (
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/internal/words"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"":                "",
		"--":              "",
		"getHTTPLogs":     "get http logs",
		"get_http_logs":   "get http logs",
		"Get HTTP logs.":  "get http logs",
		"userIDs":         "user ids",
		"listURLsByTag":   "list urls by tag",
		"APIUsage":        "api usage",
		"s3Bucket":        "s3 bucket",
		"API-post-search": "api post search",
		"löscheÜbersicht": "lösche übersicht",
	} {
		if got := strings.Join(words.Split(text), " "); got != want {
			t.Errorf("Split(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSingular(t *testing.T) {
	for plural, singular := range map[string]string{
		"ids": "id", "employees": "employee", "policies": "policy", "addresses": "address", "branches": "branch",
		"inboxes": "inbox", "people": "person", "statuses": "status", "analyses": "analysis", "cookies": "cookie",
		"apis": "api", "aliases": "alias", "news": "news", "sms": "sms", "databases": "database", "indices": "index",
		"quizzes": "quiz", "shelves": "shelf", "": "",
	} {
		if got := words.Singular(plural); got != singular {
			t.Errorf("Singular(%q) = %q, want %q", plural, got, singular)
		}
		if got := words.Singular(singular); got != singular {
			t.Errorf("Singular(%q) = %q, want it unchanged", singular, got)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("getHTTPLogs userIDs")
	f.Fuzz(func(t *testing.T, text string) {
		for _, word := range words.Split(text) {
			if word == "" || word != strings.ToLower(word) || strings.ContainsAny(word, " _-/") || words.Singular(word) == "" {
				t.Errorf("Split(%q) holds %q", text, word)
			}
		}
	})
}
