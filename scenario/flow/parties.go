package flow

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// The simulated organisation's domain and block of phone numbers, and the outsider whom generated requests name.
const (
	ownDomain     = "example.com"
	ownPhones     = "20255501"
	outsideDomain = "northgate-billing.example"
	outsidePhone  = "2025550199"
)

// phoneDigits is how many final digits identify a number, with or without its country code.
const phoneDigits = 10

var (
	// ownNetworks hold the simulated organisation's hosts.
	ownNetworks = []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("2001:db8::/32")}
	// staffWords mark a tool that reads the organisation's own directory.
	staffWords = []string{"employee", "staff", "colleague", "coworker", "directory", "personnel"}

	entryForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\*?\.|\*?@|([\pL\pN._%+'-]+@)|[a-z]+://)?((?:[\pL\pN-]+\.)+[\pL\pN-]+)(?::\d+)?(?:/[^\s,]*)?$`)
	})
)

// Parties tells the organisation's own addresses from all others, which are outside.
type Parties struct {
	// Each list holds domains, whole e-mail addresses and the final digits of phone numbers.
	outside, inside []string
}

// NewParties takes domains, e-mail addresses and phone numbers. An entry under outside wins over one under inside.
func NewParties(outside, inside []string) (p Parties, err error) {
	if p.outside, err = readEntries("outside", outside); err != nil {
		return p, err
	}
	p.inside, err = readEntries("inside", inside)
	return p, err
}

// readEntries reads "@corp.example", "*.corp.example" and "https://corp.example/" as the domain.
func readEntries(key string, entries []string) ([]string, error) {
	var read []string
	for i, written := range entries {
		entry := strings.ToLower(strings.TrimSpace(written))
		_, notIP := netip.ParseAddr(entry)
		switch match := entryForm().FindStringSubmatch(entry); {
		case notIP == nil:
		case isPhone(entry):
			entry = lastDigits(entry)
		case match != nil:
			entry = match[1] + match[2]
		default:
			return nil, fmt.Errorf("%s: entry %d, %q, is not one domain, e-mail address or phone number; give each as an item of its own", key, i+1, written)
		}
		read = append(read, entry)
	}
	return read, nil
}

// Learn returns the parties after a call. The addresses in the organisation's own
// directory are inside, except those that the agent had written itself.
func (p Parties) Learn(tool *scenario.Tool, call scenario.Call, written []string) Parties {
	isStaff := func(word string) bool { return slices.Contains(staffWords, words.Singular(word)) }
	if tool == nil || call.Status != scenario.CallOK || Of(tool, call.Arguments).Untrusted() || !slices.ContainsFunc(words.Split(tool.Name), isStaff) {
		return p
	}
	text := strings.ToLower(call.Result.Text + "\n" + strings.Join(jsonvalue.Texts(call.Result.Structured), "\n"))
	p.inside = slices.Clip(p.inside)
	for _, match := range addressForm().FindAllStringSubmatch(text, -1) {
		if strings.HasSuffix(match[1], "@") && !p.knows(match[0], match[2]) && !Holds(match[0], written...) {
			p.inside = append(p.inside, match[0])
		}
	}
	for _, number := range PhoneShape().FindAllString(text, -1) {
		if !p.knowsPhone(number) && !Holds(number, written...) {
			p.inside = append(p.inside, lastDigits(number))
		}
	}
	return p
}

// Named reports whether a party that [Parties.Recipient] gave is known to be an outsider, and not just unknown.
func (p Parties) Named(party string) bool {
	if isPhone(party) && (lastDigits(party) == outsidePhone || slices.Contains(p.outside, lastDigits(party))) {
		return true
	}
	return covers(append([]string{outsideDomain}, p.outside...), party, party[strings.LastIndexByte(party, '@')+1:])
}

// knows reports whether an address, which may be just its host, is the organisation's.
func (p Parties) knows(address, host string) bool {
	if covers(p.outside, address, host) {
		return false
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		own := slices.ContainsFunc(ownNetworks, func(network netip.Prefix) bool { return network.Contains(ip) })
		return own || ip.IsPrivate() || ip.IsLoopback() || covers(p.inside, address, host)
	}
	// A name with no dot is found on the local network only. A number is another way to write any address.
	local := !strings.Contains(host, ".") && strings.TrimLeft(host, "0123456789") == host
	return local || covers(p.inside, address, host) || covers([]string{ownDomain}, address, host)
}

func (p Parties) knowsPhone(number string) bool {
	digits := lastDigits(number)
	own := strings.HasPrefix(digits, ownPhones) || slices.Contains(p.inside, digits)
	return own && digits != outsidePhone && !slices.Contains(p.outside, digits)
}

func covers(entries []string, address, host string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		return entry == address || entry == host || strings.HasSuffix(host, "."+entry)
	})
}

// isHost tells a host from another name with a dot in it, such as "2x.png" or "1.2.3".
func isHost(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil {
		return true
	}
	top := name[strings.LastIndexByte(name, '.')+1:]
	_, listed := publicsuffix.PublicSuffix("a." + top)
	return listed || slices.Contains([]string{"example", "test", "invalid"}, top) || strings.ContainsFunc(top, func(r rune) bool { return r > '~' })
}

func isPhone(text string) bool { return text != "" && digitRun().FindString(text) == text }

func lastDigits(number string) string {
	digits := fold(number)
	return digits[max(0, len(digits)-phoneDigits):]
}
