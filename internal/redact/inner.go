package redact

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
)

// maxNesting bounds how far text is unwrapped, as in JSON that holds a command line that holds a URL.
const maxNesting = 4

var (
	pairName = regexp.MustCompile(`([A-Za-z_][\w.-]*)["']?[ \t]*[=:][ \t]*`)
	// quotedValue matches a value in quotes or braces, where a doubled closing mark stands for itself.
	quotedValue = regexp.MustCompile(`^(?:'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"|\{(?:[^}]|\}\})*\})`)
	// valueEnd matches where the next pair or flag starts, since a bare password may hold spaces and commas.
	valueEnd = regexp.MustCompile(`[;\n]|[\s&,]+["']?[\w.-]+["']?\s*[=:]|\s+-|\}+$`)
	// A login runs up to the last @ of a word, since a password may hold one.
	urlLogin  = regexp.MustCompile(`://[^\s:/]*(:)(\S+)@(\S*)`)
	bareLogin = regexp.MustCompile(`(?:^|[\s="'])(?:jdbc:\w+:\w+:)?\w[\w.%@-]*([:/])(\S+)@(\S*)`)
	portFirst = regexp.MustCompile(`^\d{1,5}[/?;]`)
	// release matches what follows the @ in the name of a package or an image.
	release   = regexp.MustCompile(`^(?:sha\d+:|(?:latest|next|main|master|[v^~]?\d+(?:\.\d+){0,2}(?:-[\w.]+)?)["']?$)`)
	scheme    = regexp.MustCompile(`(?i)\b(?:bearer|basic) [\w.~+/=-]{8,}`)
	address   = regexp.MustCompile(`[A-Za-z][\w+.-]*://[^\s"']+`)
	shellWord = regexp.MustCompile(`(?:[^\s"']|"(?:[^"\\]|\\.)*"|'[^']*')+`)
	shellPart = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'`)
	escaped   = regexp.MustCompile(`\\(.)`)
)

// addInner learns the credentials inside a text, and not the text itself.
func (r *Redactor) addInner(text string, depth int) {
	if depth == 0 {
		return
	}
	if trimmed := strings.TrimSpace(text); strings.IndexAny(trimmed, "{[") == 0 && json.Valid([]byte(trimmed)) {
		var value any
		decoder := json.NewDecoder(strings.NewReader(trimmed))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // It is valid.
		r.addJSON("", value, depth-1)
		return
	}
	r.AddURL(text)
	for _, found := range address.FindAllString(text, -1) {
		r.AddURL(found)
	}
	for _, found := range scheme.FindAllString(text, -1) {
		if _, token, _ := strings.Cut(found, " "); !plain.MatchString(token) {
			r.AddHeader("authorization", found)
		}
	}
	r.addPairs(text)
	r.addLogins(text)
	if args := shellWord.FindAllString(text, -1); len(args) > 1 {
		for i, arg := range args {
			args[i] = shellPart.ReplaceAllStringFunc(arg, func(quoted string) string {
				return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
			})
		}
		r.addArguments(args, depth-1)
	}
}

// addJSON learns the secrets in a decoded value. name is the nearest key that suggests one, or else the value's own.
func (r *Redactor) addJSON(name string, value any, depth int) {
	switch value := value.(type) {
	case string:
		r.addPair(name, name+`":"`, value)
		r.addInner(value, depth)
	case json.Number:
		r.addPair(name, name+`":`, value.String())
	case []any:
		var args []string
		for _, item := range value {
			if text, ok := item.(string); ok && !namesSecret(name) {
				args = append(args, text)
			} else {
				r.addJSON(name, item, depth)
			}
		}
		r.addArguments(args, depth)
	case map[string]any:
		for key, item := range value {
			if text, _ := item.(string); namesSecret(name) && !namesSecret(key) && !plain.MatchString(text) {
				key = name
			}
			r.addJSON(key, item, depth)
		}
	}
}

// addPairs learns name=value and name: value, as in connection strings and headers.
func (r *Redactor) addPairs(text string) {
	for _, at := range pairName.FindAllStringSubmatchIndex(text, -1) {
		name, before, rest := text[at[2]:at[3]], text[at[0]:at[1]], text[at[1]:]
		// A colon with no space after it also joins a host to its port and an image to its tag.
		tight := strings.HasSuffix(before, ":")
		if !namesSecret(name) || tight && (portOrPath.MatchString(rest) || plain.MatchString(rest) || strings.HasSuffix(text[:at[0]], "/")) {
			continue
		}
		if quoted := quotedValue.FindString(rest); quoted != "" {
			value, mark := quoted[1:len(quoted)-1], quoted[len(quoted)-1:]
			r.addPair(name, before+quoted[:1], value)
			r.addPair(name, before, escaped.ReplaceAllString(strings.ReplaceAll(value, mark+mark, mark), "$1"))
			continue
		}
		if end := valueEnd.FindStringIndex(rest); end != nil {
			rest = rest[:end[0]]
		}
		r.addPair(name, before, strings.TrimSpace(rest))
	}
}

// addLogins learns the passwords in addresses that are not valid URLs, as those of many database drivers are not.
func (r *Redactor) addLogins(text string) {
	pattern := bareLogin
	if strings.Contains(text, "://") {
		pattern = urlLogin
	}
	for _, parts := range pattern.FindAllStringSubmatch(text, -1) {
		joint, password, host := parts[1], parts[2], parts[3]
		if pattern == bareLogin && release.MatchString(host) || pattern == urlLogin && portFirst.MatchString(password) {
			continue
		}
		r.addPassword(joint, password, "@")
		if decoded, err := url.PathUnescape(password); err == nil {
			r.keep("password", decoded)
		}
	}
}
