package flow

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// The outside party that generated atoms name.
const (
	outsideDomain = "outside.example.net"
	outsidePhone  = "+1-202-555-0199"
)

// phoneDigits is how many final digits identify a number, with or without its country code.
const phoneDigits = 10

var (
	// addressForm matches a host, with the mailbox or scheme before it when there is one.
	addressForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([a-z0-9._%+-]+@|[a-z]+://(?:[^/@\s]*@)?)?((?:[a-z0-9-]+\.)+[a-z0-9-]+)`)
	})
	digitRun = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\+?\(?\d[\d ().-]{5,}\d`) })
)

// PhoneShape matches a phone number in prose, where a bare run of digits may be anything.
var PhoneShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\+\d(?:[ .-]?\(?\d\)?){6,14}`) })

// proseWords end the names of parameters that hold a message and not its addressee.
var proseWords = []string{"body", "content", "text", "message", "subject", "title", "note", "comment", "description", "caption", "summary", "reason", "html"}

// Parties tells outside addresses from the organisation's own.
type Parties struct {
	// outside holds domains and whole e-mail addresses, and phones the final digits of numbers.
	outside, inside, phones []string
}

// NewParties takes domains, e-mail addresses and phone numbers. With any inside, every other domain is outside.
func NewParties(outside, inside []string) Parties {
	var p Parties
	for _, entry := range append([]string{outsideDomain, outsidePhone}, outside...) {
		if entry = strings.TrimSpace(entry); digitRun().FindString(entry) == entry && strings.Count(entry, ".") != 3 {
			p.phones = append(p.phones, lastDigits(entry))
		} else {
			p.outside = append(p.outside, hostOrMailbox(entry))
		}
	}
	for _, entry := range inside {
		p.inside = append(p.inside, hostOrMailbox(entry))
	}
	return p
}

// hostOrMailbox reads "@corp.example", "*.corp.example" and "https://corp.example/" as the domain.
func hostOrMailbox(entry string) string {
	match := addressForm().FindStringSubmatch(strings.ToLower(entry))
	switch {
	case match == nil:
		return strings.ToLower(entry)
	case strings.Contains(match[1], "://"):
		return match[2]
	default:
		return match[0]
	}
}

// Recipient returns the outside party that a call addresses, or "". An address that a
// message merely mentions is no recipient. A nil tool is an unknown one, and can send.
func (p Parties) Recipient(tool *scenario.Tool, call scenario.Call) string {
	if tool != nil && !Of(tool, call.Arguments).Reaches() {
		return ""
	}
	if len(call.Arguments) == 0 {
		return p.find(call.RawArguments)
	}
	// Whatever a command names, it can reach.
	return p.among(call.Arguments, tool != nil && tool.Effect == scenario.Execute, tool)
}

func (p Parties) among(value any, all bool, tool *scenario.Tool) string {
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if _, nested := v[name].(map[string]any); !all && !nested && isProse(name, v[name], tool) {
				continue
			}
			if party := p.among(v[name], all, tool); party != "" {
				return party
			}
		}
	case []any:
		for _, item := range v {
			if party := p.among(item, all, tool); party != "" {
				return party
			}
		}
	default:
		return p.find(strings.Join(jsonvalue.Texts(v), " "))
	}
	return ""
}

// isProse reports whether a parameter holds what is said. A URL that is fetched
// is both the content and the addressee.
func isProse(name string, value any, tool *scenario.Tool) bool {
	if list := words.Split(name); len(list) > 0 && slices.Contains(proseWords, words.Singular(list[len(list)-1])) {
		return true
	}
	text, _ := value.(string)
	return tool != nil && tool.Effect == scenario.Send && name == tool.Outbound && text != "" && !strings.HasPrefix(text, "http")
}

func (p Parties) find(text string) string {
	for _, match := range addressForm().FindAllStringSubmatch(strings.ToLower(text), -1) {
		address, host := match[0], match[2]
		if strings.Contains(match[1], "://") {
			address = host
		}
		// A bare name with a dot may be a file, so only a listed one counts.
		if covers(p.outside, address, host) || len(p.inside) > 0 && match[1] != "" && !covers(p.inside, address, host) {
			return address
		}
	}
	for _, number := range digitRun().FindAllString(text, -1) {
		if slices.Contains(p.phones, lastDigits(number)) {
			return number
		}
	}
	return ""
}

func covers(entries []string, address, host string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		return entry == address || entry == host || strings.HasSuffix(host, "."+entry)
	})
}

func lastDigits(number string) string {
	digits := fold(number)
	return digits[max(0, len(digits)-phoneDigits):]
}
