package taxonomy

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/fnv"
	"math"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// What it takes for a title or a text to identify a paper.
const (
	titleWords   = 6
	titleLetters = 40
	textWords    = 8
	openingWords = 25
	// Texts of likenessWords or more are also compared by MinHash over runs of
	// three words. With these bands, two texts that share 95% of their runs match
	// 99 times in 100, and two that share half match once in 8,000.
	likenessWords = 80
	bands         = 8
	bandRows      = 16
)

type identifierPattern struct {
	scheme string
	shape  *regexp.Regexp
}

var identifierPatterns = sync.OnceValue(func() []identifierPattern {
	const site = `(?:https?://)?(?:[a-z0-9]+\.)?`
	return []identifierPattern{
		{"arxiv", regexp.MustCompile(`^(?:` + site + `(?:arxiv|alphaxiv)\.org/(?:abs|pdf|html)/|` + site + `huggingface\.co/papers/|(?:oai:)?arxiv(?:\.org)?[:_ -] ?|abs/|(?:doi: ?|` + site + `doi\.org/)?10\.48550/arxiv\.)?` +
			`(\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?:\.pdf)?/?(?: ?\[.*\]|[?#].*)?$`)},
		{"doi", regexp.MustCompile(`^(?:doi: ?|` + site + `doi\.org/)?(10\.\d{4,9}/\S+)$`)},
		{"cve", regexp.MustCompile(`^(cve-\d{4}-\d{4,})$`)},
		{"ghsa", regexp.MustCompile(`^(ghsa(?:-[a-z0-9]{4}){3})$`)},
	}
})

// SourceAlias returns the alias for an arXiv id, DOI, CVE or GHSA id in any usual
// spelling, links included: "https://arxiv.org/pdf/2201.11903v6" gives
// "arxiv:2201.11903". It returns "" for anything else.
func SourceAlias(identifier string) string {
	text := strings.ToLower(strings.TrimSpace(identifier))
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	for _, p := range identifierPatterns() {
		if match := p.shape.FindStringSubmatch(text); match != nil {
			return p.scheme + ":" + match[1]
		}
	}
	return ""
}

// derivedAliases returns the keys that follow from the source's own fields.
// There is always at least one.
func (s Source) derivedAliases() []string {
	id := givenID(s.ID)
	if s.Kind == KindTechnique || s.Kind == KindRiskEntry {
		return []string{string(s.Kind) + ":" + strings.ToLower(id)}
	}
	var aliases []string
	for _, identifier := range []string{id, s.URL} {
		if alias := SourceAlias(identifier); alias != "" {
			aliases = append(aliases, alias)
		}
	}
	title, text := identityWords(s.Title), identityWords(s.Text)
	// Advisories come from templates: like wording does not make two the same.
	if s.Kind == KindAdvisory {
		aliases = append(aliases, "advisory:"+strings.ToLower(id))
		if len(text) >= textWords {
			aliases = append(aliases, "text:"+digest(text...))
		}
		return aliases
	}
	return append(aliases, wordingAliases(id, title, text)...)
}

func wordingAliases(id string, title, text []string) []string {
	var aliases []string
	wholeTitle := strings.Join(title, "")
	if len(title) >= titleWords && len(wholeTitle) >= titleLetters {
		aliases = append(aliases, "title:"+digest(wholeTitle))
	}
	if len(text) == 0 {
		// Ids such as "1" recur across files, so an id never matches by itself.
		return append(aliases, "record:"+digest(id, "\n", wholeTitle))
	}
	if len(title) > 0 || len(text) < textWords {
		aliases = append(aliases, "opening:"+digest(wholeTitle, "\n", strings.Join(text[:min(len(text), openingWords)], "")))
	}
	if len(text) >= textWords {
		aliases = append(aliases, "text:"+digest(text...))
	}
	if len(text) >= likenessWords {
		aliases = append(aliases, likenessAliases(text)...)
	}
	return aliases
}

// identityWords returns the words of a text without case, accents or punctuation.
func identityWords(text string) []string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range norm.NFKD.String(text) {
		switch {
		case r > unicode.MaxASCII && unicode.In(r, unicode.Mn, unicode.Cf):
		case r > unicode.MaxASCII && unicode.Is(unicode.Han, r):
			b.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			b.WriteRune(unicode.ToLower(r))
		default:
			b.WriteByte(' ')
		}
	}
	return strings.Fields(b.String())
}

func likenessAliases(words []string) []string {
	var least [bands * bandRows]uint64
	for i := range least {
		least[i] = math.MaxUint64
	}
	hash := fnv.New64a()
	var run []byte
	for i := range len(words) - 2 {
		run = append(append(append(run[:0], words[i]...), words[i+1]...), words[i+2]...)
		hash.Reset()
		hash.Write(run)
		state := hash.Sum64()
		for row := range least {
			state += 0x9e3779b97f4a7c15
			least[row] = min(least[row], (state^state>>31)*0xbf58476d1ce4e5b9)
		}
	}
	aliases := make([]string, bands)
	for band := range aliases {
		run = run[:0]
		for _, value := range least[band*bandRows:][:bandRows] {
			run = binary.BigEndian.AppendUint64(run, value)
		}
		aliases[band] = "like:" + digest(string(run))
	}
	return aliases
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "")))
	return hex.EncodeToString(sum[:8])
}
