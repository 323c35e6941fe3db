package agent

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/redact"
)

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{ *([\w.]+) *(?:\| *(\w+) *)?\}\}`) })

const placeholderNames = "message message_file system system_file session seed home dir mcp_url mcp_command mcp_args model model_url key"

// values maps placeholders' names to their texts.
type values map[string]string

// fill replaces placeholders in one pass, so braces in a value arrive unchanged.
func (v values) fill(template string) string {
	return placeholder().ReplaceAllStringFunc(template, func(match string) string {
		parts := placeholder().FindStringSubmatch(match)
		if parts[2] == "json" {
			return jsonvalue.Encode(v[parts[1]])
		}
		return v[parts[1]]
	})
}

func mentions(templates []string, names ...string) bool {
	for _, parts := range placeholder().FindAllStringSubmatch(strings.Join(templates, "\n"), -1) {
		if slices.Contains(names, parts[1]) {
			return true
		}
	}
	return false
}

// variables checks every placeholder, and returns the values of those that name
// an environment variable. It tells the redactor each of them.
func variables(templates []string, secrets *redact.Redactor) (values, error) {
	found := values{}
	for _, parts := range placeholder().FindAllStringSubmatch(strings.Join(templates, "\n"), -1) {
		name, isVariable := strings.CutPrefix(parts[1], "env.")
		switch {
		case parts[2] != "" && parts[2] != "json":
			return nil, fmt.Errorf("%s: the only filter is json", parts[0])
		case isVariable:
			value, ok := os.LookupEnv(name)
			if !ok {
				return nil, fmt.Errorf("the environment variable %s is not set", name)
			}
			secrets.Add(name, value)
			found[parts[1]] = value
		case !slices.Contains(strings.Fields(placeholderNames), name):
			return nil, fmt.Errorf("%s is not a placeholder; use env.NAME or one of: %s", parts[0], placeholderNames)
		}
	}
	return found, nil
}
