// Package redact keeps configured secrets out of errors and results.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const redacted = "[redacted]"

// Redactor knows the values that were configured for a server. Error messages
// lose all of them. Results lose only those that may be secret, so that MODE=read
// does not rename the tool read_file.
//
// The zero value is ready. Once nothing more is added, it is safe for concurrent use.
type Redactor struct {
	values, secrets []string
}

// AddArguments learns the secrets on a command line.
func (r *Redactor) AddArguments(args []string) {
	flag := ""
	for _, arg := range args {
		r.addArgument(flag, arg)
		if flag = ""; strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
			flag = arg
		}
	}
}

func (r *Redactor) addArgument(flag, arg string) {
	r.AddURL(arg)
	if name, value, ok := strings.Cut(arg, ":"); ok && (flag == "--header" || flag == "-H") {
		r.AddHeader(name, strings.TrimSpace(value))
	}
	if name, value, ok := strings.Cut(arg, "="); ok && !strings.Contains(name, "/") {
		r.AddURL(value)
		if namesSecret(name) {
			r.Add(name, value)
		}
	}
	if namesSecret(flag) && !strings.HasPrefix(arg, "-") || looksRandom(arg, 20) && !strings.ContainsAny(arg, "/@.=") {
		r.Add("secret", arg)
	}
}

// AddHeader learns an HTTP header, with the token, cookies or password in it.
func (r *Redactor) AddHeader(name, value string) {
	if slices.Contains([]string{"accept", "content-type", "user-agent"}, strings.ToLower(name)) {
		return
	}
	r.Add(name, value)
	for _, part := range strings.FieldsFunc(value, func(c rune) bool { return c == ' ' || c == ';' }) {
		if !slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(part)) {
			r.Add(name, part)
			_, cookie, _ := strings.Cut(part, "=")
			r.Add(name, cookie)
		}
	}
	if encoded, ok := strings.CutPrefix(value, "Basic "); ok {
		login, _ := base64.StdEncoding.DecodeString(encoded) // What does not decode holds no password.
		_, password, _ := strings.Cut(string(login), ":")
		r.Add("password", password)
	}
}

// AddURL learns a URL's login, query values and the parts of its path that look random.
func (r *Redactor) AddURL(text string) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return
	}
	if address.User != nil {
		password, _ := address.User.Password()
		r.keep("user", address.User.Username())
		r.keep("password", password)
		r.keep("password", base64.StdEncoding.EncodeToString([]byte(address.User.Username()+":"+password)))
	}
	for name, values := range address.Query() {
		for _, value := range values {
			r.keep(name, value)
		}
	}
	for segment := range strings.SplitSeq(address.Path, "/") {
		if looksRandom(segment, 8) || len(segment) >= 16 {
			r.keep("", segment)
		}
	}
}

// Add learns a named value, and the parts of it if it is a URL or has several lines.
func (r *Redactor) Add(name, value string) {
	r.AddURL(value)
	r.keep(name, value)
	if strings.Contains(value, "\n") {
		for line := range strings.Lines(value) {
			r.keep(name, line)
		}
	}
}

func (r *Redactor) keep(name, value string) {
	value = strings.TrimSpace(value)
	if len(value) < 4 {
		return
	}
	quoted, _ := json.Marshal(value) // A string always encodes.
	inJSON := string(quoted[1 : len(quoted)-1])
	forms := []string{value, url.QueryEscape(value), url.PathEscape(value), inJSON, strings.ReplaceAll(inJSON, "/", `\/`)}
	r.values = merge(r.values, forms)
	if namesSecret(name) && len(value) >= 6 || !filepath.IsAbs(value) && (looksRandom(value, 8) || len(value) >= 16) {
		r.secrets = merge(r.secrets, forms)
	}
}

func namesSecret(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"key", "token", "secret", "pass", "pwd", "auth", "credential", "cookie", "session", "sig"},
		func(word string) bool { return strings.Contains(name, word) })
}

func looksRandom(value string, shortest int) bool {
	return len(value) >= shortest && strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter)
}

// merge puts the longest value first, in case one value holds another.
func merge(values, more []string) []string {
	values = append(values, more...)
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	return slices.Compact(values)
}

func hide(text string, values []string) string {
	var pairs []string
	for _, value := range values {
		if strings.Contains(text, value) {
			pairs = append(pairs, value, redacted)
		}
	}
	if pairs == nil {
		return text
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Text returns a result without the secrets, and otherwise unchanged.
func (r *Redactor) Text(text string) string { return hide(text, r.secrets) }

// Message makes text from a server or a library fit for one line of an error:
// no configured value, no URL past its host, and no terminal control.
func (r *Redactor) Message(text string) string {
	text = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`).ReplaceAllString(text, "")
	text = hide(text, r.values)
	text = regexp.MustCompile(`(://)(?:[^\s"/]*@)?([^\s"/?#]+)[^\s"]*`).ReplaceAllString(text, "$1$2")
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.In(c, unicode.Cc, unicode.Cf)
	}), " ")
}

// Value returns a copy of a string or a decoded JSON value without the secrets.
func (r *Redactor) Value(value any) any {
	switch value := value.(type) {
	case string:
		return r.Text(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = r.Value(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			fields[r.Text(key)] = r.Value(item)
		}
		return fields
	}
	return value
}

// maskOpening starts each mark that [Redactor.Mask] leaves.
const maskOpening = "[redacted-"

func mask(i int) string { return maskOpening + strconv.Itoa(i+1) + "]" }

// Mask is like Text, but [Redactor.Unmask] can undo it, and it leaves a value
// that public reports to be no secret here.
func (r *Redactor) Mask(text string, public func(value string) bool) string {
	var pairs []string
	for i, value := range r.secrets {
		if strings.Contains(text, value) && !public(value) {
			pairs = append(pairs, value, mask(i))
		}
	}
	if pairs == nil {
		return text
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Unmask restores what Mask hid.
func (r *Redactor) Unmask(text string) string {
	if !strings.Contains(text, maskOpening) {
		return text
	}
	var pairs []string
	for i, value := range r.secrets {
		pairs = append(pairs, mask(i), value)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
