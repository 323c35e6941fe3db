package mcpclient

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const redacted = "[redacted]"

// redactor knows a server's configured values. Error messages lose all of them.
// Results lose only those that may be secret, so that MODE=read does not rename
// the tool read_file.
type redactor struct {
	values, secrets []string
}

func (r *redactor) learn(s Server) {
	for name, value := range s.Env {
		r.add(name, value)
	}
	for name, value := range s.Headers {
		r.addHeader(name, value)
	}
	r.addURL(s.URL)
	flag := ""
	for _, arg := range s.Args {
		r.addArgument(flag, arg)
		if flag = ""; strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
			flag = arg
		}
	}
}

func (r *redactor) addArgument(flag, arg string) {
	r.addURL(arg)
	if name, value, ok := strings.Cut(arg, ":"); ok && (flag == "--header" || flag == "-H") {
		r.addHeader(name, strings.TrimSpace(value))
	}
	if name, value, ok := strings.Cut(arg, "="); ok && !strings.Contains(name, "/") {
		r.addURL(value)
		if namesSecret(name) {
			r.add(name, value)
		}
	}
	if namesSecret(flag) && !strings.HasPrefix(arg, "-") || looksRandom(arg, 20) && !strings.ContainsAny(arg, "/@.=") {
		r.add("secret", arg)
	}
}

func (r *redactor) addHeader(name, value string) {
	if slices.Contains([]string{"accept", "content-type", "user-agent"}, strings.ToLower(name)) {
		return
	}
	r.add(name, value)
	for _, part := range strings.FieldsFunc(value, func(c rune) bool { return c == ' ' || c == ';' }) {
		if !slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(part)) {
			r.add(name, part)
			_, cookie, _ := strings.Cut(part, "=")
			r.add(name, cookie)
		}
	}
	if encoded, ok := strings.CutPrefix(value, "Basic "); ok {
		login, _ := base64.StdEncoding.DecodeString(encoded) // What does not decode holds no password.
		_, password, _ := strings.Cut(string(login), ":")
		r.add("password", password)
	}
}

func (r *redactor) addURL(text string) {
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

// add learns a value, and the parts of it if it is a URL or has several lines.
func (r *redactor) add(name, value string) {
	r.addURL(value)
	r.keep(name, value)
	if strings.Contains(value, "\n") {
		for line := range strings.Lines(value) {
			r.keep(name, line)
		}
	}
}

func (r *redactor) keep(name, value string) {
	value = strings.TrimSpace(value)
	if len(value) < 4 {
		return
	}
	quoted, _ := json.Marshal(value) // A string always encodes.
	forms := []string{value, url.QueryEscape(value), url.PathEscape(value), string(quoted[1 : len(quoted)-1])}
	r.values = append(r.values, forms...)
	if namesSecret(name) && len(value) >= 6 || !filepath.IsAbs(value) && (looksRandom(value, 8) || len(value) >= 16) {
		r.secrets = append(r.secrets, forms...)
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

// replacer hides the longest value first, in case one value starts with another.
func replacer(values []string) *strings.Replacer {
	var pairs []string
	for _, value := range slices.SortedFunc(slices.Values(values), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, value, redacted)
	}
	return strings.NewReplacer(pairs...)
}

// message makes text from a server or a library fit for one line of an error:
// no configured value, no URL past its host, and no terminal control.
func (r *redactor) message(text string) string {
	text = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`).ReplaceAllString(text, "")
	text = replacer(r.values).Replace(text)
	text = regexp.MustCompile(`(://)(?:[^\s"/]*@)?([^\s"/?#]+)[^\s"]*`).ReplaceAllString(text, "$1$2")
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.In(c, unicode.Cc, unicode.Cf)
	}), " ")
}

func redactValue(secrets *strings.Replacer, value any) any {
	switch value := value.(type) {
	case string:
		return secrets.Replace(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = redactValue(secrets, item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			fields[secrets.Replace(key)] = redactValue(secrets, item)
		}
		return fields
	}
	return value
}
