package main

import (
	"slices"
	"strings"
)

// The parts of the corpus. A provider's documents are never in both the held-out part and another.
const (
	// partLearn holds the documents whose licence lets us learn from them.
	partLearn = "learn"
	// partTune and partHeldOut share the other providers. They are only measured on.
	partTune    = "tune"
	partHeldOut = "held-out"
	// partWellKnown is the documents in wellKnown, which are also in partHeldOut.
	partWellKnown = "well-known"
)

// wellKnown lists large APIs in wide use. Their providers are held out whatever their licence.
var wellKnown = []string{
	"atlassian.com/jira.json", "circleci.com.json", "digitalocean.com.json", "discourse.local.json",
	"github.com/api.github.com.json", "googleapis.com/calendar.json", "googleapis.com/gmail.json", "slack.com.json",
	"spotify.com.json", "squareup.com.json", "twilio.com/api.json", "twitter.com/current.json", "vercel.com.json",
}

// providerOf returns the maker of a document, from the domain that starts its
// path. The domains of one maker give one name, so that no part holds a near copy of another's document.
func providerOf(file string) string {
	domain, _, _ := strings.Cut(strings.TrimSuffix(file, ".json"), "/")
	labels := strings.Split(domain, ".")
	i := max(len(labels)-2, 0)
	if i > 0 && slices.Contains([]string{"co", "com", "gov", "org", "ac", "example", "herokuapp", "appspot", "azurewebsites"}, labels[i]) {
		i--
	}
	sameAs := map[string]string{"googleapis": "google", "netboxdemo": "netbox", "azure": "microsoft", "windows": "microsoft", "nexmo": "vonage"}
	if other, ok := sameAs[labels[i]]; ok {
		return other
	}
	return labels[i]
}

// isCopy reports whether a file is one of the many editions of a well-known document.
func isCopy(file string) bool {
	return strings.HasPrefix(file, "github.com") && !slices.Contains(wellKnown, file)
}

// openLicence returns the SPDX name of a licence that asks for no more than credit, or "".
func openLicence(name, url string) string {
	text := strings.ToLower(name + " " + url)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
	}
	switch {
	case has("apache 2", "apache-2", "apache v2", "apache license 2"):
		return "Apache-2.0"
	case slices.Contains(strings.Fields(text), "mit"):
		return "MIT"
	case has("bsd-3", "bsd3", "bsd license 2.0"):
		return "BSD-3-Clause"
	case has("creativecommons.org/licenses/by/3.0/au"):
		return "CC-BY-3.0-AU"
	case has("creativecommons.org/licenses/by/3.0"):
		return "CC-BY-3.0"
	case has("creativecommons.org/licenses/by/4.0"):
		return "CC-BY-4.0"
	case has("cc0 "):
		return "CC0-1.0"
	}
	return ""
}

// split returns the documents of each part.
func split(docs []document) map[string][]document {
	held, open := map[string]bool{}, map[string]bool{}
	for _, file := range wellKnown {
		held[providerOf(file)] = true
	}
	for _, doc := range docs {
		open[doc.Provider] = open[doc.Provider] || doc.Licence != ""
	}
	parts := map[string][]document{}
	for _, doc := range docs {
		part := partTune
		switch {
		case held[doc.Provider] || !open[doc.Provider] && hash(doc.Provider)[0]%2 == 0:
			part = partHeldOut
		case doc.Licence != "":
			part = partLearn
		case open[doc.Provider]:
			continue // It may not be learned from, and is too like its maker's other documents to measure on.
		}
		parts[part] = append(parts[part], doc)
		if slices.Contains(wellKnown, doc.File) {
			parts[partWellKnown] = append(parts[partWellKnown], doc)
		}
	}
	return parts
}
