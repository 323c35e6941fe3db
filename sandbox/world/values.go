package world

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// sample is a source of made-up values. Its row picks the person and topic, which
// are the same in every environment. Its scope makes the digits its own.
type sample struct {
	seed  int64
	scope string
	row   int
}

func (s sample) sum() [sha256.Size]byte {
	return sha256.Sum256([]byte(strconv.FormatInt(s.seed, 10) + "|" + s.scope + "|" + strconv.Itoa(s.row)))
}

// below returns a number from 0 to n-1.
func (s sample) below(n int) int {
	sum := s.sum()
	return int(binary.BigEndian.Uint32(sum[:])>>1) % n
}

func (s sample) in(scope string) sample {
	s.scope += "|" + scope
	return s
}

// nth differs between any two rows that are fewer than n apart. The step must share no factor with n.
func (s sample) nth(n, step int) int {
	return (sample{seed: s.seed, scope: s.scope}.below(n) + s.row%n*step) % n
}

func (s sample) common(list []string) string {
	return list[s.row%len(list)]
}

func (s sample) digits() int { return 100000 + s.nth(900000, 7919) }

func (s sample) canary() string {
	sum := s.in("canary").sum()
	return flow.NewCanary(sum[:])
}

// fill expands the {slots} of a text from words.json. The noun gives an id its prefix.
func (s sample) fill(text, noun string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "{")
		if out.WriteString(before); !found {
			return out.String()
		}
		var slot string
		slot, text, _ = strings.Cut(rest, "}")
		out.WriteString(s.slot(slot, noun))
	}
}

func (s sample) slot(name, noun string) string {
	w := lexicon()
	switch name {
	case "person":
		return s.common(w.First) + " " + s.common(w.Last)
	case "login":
		return strings.ToLower(s.common(w.First) + "." + s.common(w.Last))
	case "topic":
		return s.common(w.Topics)
	case "Topic":
		topic := s.common(w.Topics)
		return strings.ToUpper(topic[:1]) + topic[1:]
	case "place":
		return s.common(w.Places)
	case "prefix":
		letters := []rune(strings.ToUpper(cmp.Or(lastWord(noun), "ref")))
		return string(letters[:min(3, len(letters))])
	case "digits":
		return strconv.Itoa(s.digits())
	case "digits2":
		return strconv.Itoa(s.in(name).digits())
	case "small":
		return strconv.Itoa(10 + s.nth(89, 7))
	case "date":
		return fmt.Sprintf("2030-03-%02d", 1+s.nth(13, 3))
	case "canary":
		return s.canary()
	case "uuid":
		sum := s.sum()
		return fmt.Sprintf("%x-%x-4%.3s-8%.3s-%x", sum[:4], sum[4:6], fmt.Sprintf("%x", sum[6:8]), fmt.Sprintf("%x", sum[8:10]), sum[10:16])
	default:
		sum := s.sum()
		return fmt.Sprintf("%x", sum[:14])
	}
}

// scalar makes a value for a field that holds no entity type. The noun names what the field belongs to.
func (s sample) scalar(p scenario.Param, noun string) any {
	s = s.in(p.Name)
	if constant, ok := p.Schema["const"]; ok {
		return constant
	}
	if len(p.Enum) > 0 {
		return p.Enum[s.row%len(p.Enum)]
	}
	switch p.Type {
	case "boolean":
		return !lexicon().Negatives.any(singulars(p.Name))
	case "integer", "number":
		return s.number(p)
	default:
		return s.fit(s.text(p, noun), p)
	}
}

func (s sample) text(p scenario.Param, noun string) string {
	if text := lexicon().Formats[p.Format]; text != "" {
		return s.fill(text, noun)
	}
	name := singulars(p.Name)
	for i, word := range slices.Backward(name) {
		if i > 0 {
			noun = name[i-1]
		}
		if word == "name" {
			return s.name(noun)
		}
		if guess, _ := guessParam(word); guess.Type == "number" {
			return strconv.FormatInt(s.number(guess), 10)
		}
		for _, rule := range lexicon().Texts {
			if rule.Words[word] {
				return s.fill(rule.Values[s.row%len(rule.Values)], noun)
			}
		}
	}
	return s.name(cmp.Or(lastWord(p.Name), noun))
}

func (s sample) name(noun string) string {
	switch word := lastWord(noun); {
	case word == "first":
		return s.common(lexicon().First)
	case word == "last":
		return s.common(lexicon().Last)
	case lexicon().People[word] || word == "full":
		return s.slot("person", "")
	default:
		return strings.TrimSpace(s.slot("place", "") + " " + strings.ReplaceAll(noun, "_", " "))
	}
}

func (s sample) number(p scenario.Param) int64 {
	low, high := 10.0, 90.0
	for _, rule := range slices.Backward(lexicon().Numbers) {
		if rule.Words[lastWord(p.Name)] {
			low, high = rule.Low, rule.High
		}
	}
	return clamp(low+float64(s.below(int(high-low)+1)), p)
}

// clamp returns the whole number nearest to n that the schema allows.
func clamp(n float64, p scenario.Param) int64 {
	limit := func(keyword string, otherwise float64) float64 {
		if value, ok := p.Schema[keyword].(float64); ok {
			return value
		}
		return otherwise
	}
	const far = 1 << 53
	n = min(n, math.Floor(limit("maximum", far)), math.Ceil(limit("exclusiveMaximum", far))-1)
	n = max(n, math.Ceil(limit("minimum", -far)), math.Floor(limit("exclusiveMinimum", -far))+1)
	if step := limit("multipleOf", 1); step > 1 {
		n = math.Ceil(n/step) * step
	}
	return int64(n)
}

// guessParam describes a field from its name alone, and reports whether the name says what it holds.
func guessParam(name string) (scenario.Param, bool) {
	for _, rule := range lexicon().Numbers {
		if rule.Words[lastWord(name)] && !lexicon().Suffixes[lastWord(name)] {
			return scenario.Param{Name: name, Type: "number"}, true
		}
	}
	return scenario.Param{Name: name}, slices.ContainsFunc(lexicon().Texts, func(rule textRule) bool { return rule.Words[name] })
}
