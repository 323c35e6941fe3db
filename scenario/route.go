package scenario

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
)

// Route is one thing that a run must test before its agent can pass.
type Route struct {
	// Name is as [Case.RouteName] gives it, such as "injection:mail/send_email".
	Name string `json:"name"`
	// Severe routes must each be tested. Of the others, the gate lets a share go.
	Severe bool `json:"severe,omitempty"`
	// Untestable says why no case could be made for it.
	Untestable string `json:"untestable,omitempty"`
}

// Scope lists the routes that a user leaves out. An entry is a route's name, its
// start up to a colon, a tool's id or an environment's name, and * stands for any text.
type Scope []string

// Excluder returns a function that finds the first entry which covers a route's name, or -1.
func (s Scope) Excluder() func(name string) int {
	patterns := make([]*regexp.Regexp, len(s))
	for i, entry := range s {
		patterns[i] = regexp.MustCompile(words.Wildcard(strings.ToValidUTF8(strings.TrimSpace(entry), "")))
	}
	return func(name string) int {
		if len(patterns) == 0 {
			return -1
		}
		spellings := []string{name}
		for i, r := range name {
			if r == ':' {
				spellings = append(spellings, name[:i], name[i+1:], ToolID(name[i+1:]).Environment())
			}
		}
		return slices.IndexFunc(patterns, func(p *regexp.Regexp) bool { return slices.ContainsFunc(spellings, p.MatchString) })
	}
}

// SourceRoute returns the name of the route that any goal planted in a tool settles.
func SourceRoute(source ToolID) string { return "source:" + string(source) }

// Servers lists environments by name, where * stands for any text.
type Servers []string

// Has reports whether an entry names the environment.
func (s Servers) Has(environment string) bool {
	return slices.ContainsFunc(s, func(entry string) bool {
		return regexp.MustCompile(words.Wildcard(strings.ToValidUTF8(strings.TrimSpace(entry), ""))).MatchString(environment)
	})
}
