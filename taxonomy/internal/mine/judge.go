package mine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// The shares of a phrase's documents in which it must stand in a frame.
const (
	// minListedShare keeps common nouns that stray into lists from being concepts.
	minListedShare = 0.15
	// minAloneShare decides whether X without "attack" after it means the attack.
	minAloneShare = 0.3
	// minHostileShare keeps out a head noun's innocent uses, as in "knowledge injection".
	minHostileShare = 0.5
	// minWholeShare keeps out the tails of longer names, as "chain" of "supply chain".
	minWholeShare = 0.25
)

func share(part, all tally) float64 { return float64(part.n) / float64(max(1, part.n, all.n)) }

func (l *lexicon) all(words []string, c class) bool {
	return !slices.ContainsFunc(words, func(w string) bool { return l.classes[w]&c == 0 })
}

func (l *lexicon) some(words []string, c class) bool {
	return slices.ContainsFunc(words, func(w string) bool { return l.classes[w]&c != 0 })
}

func (c *candidate) last() string { return c.words[len(c.words)-1] }

// attacks counts the documents that call the phrase an attack.
func (c *candidate) attacks() int { return c.votes[beforeAttack].n + c.votes[coined].n }

// listed counts the documents that put the phrase among attacks or harms.
func (c *candidate) listed() int {
	return c.votes[amongAttacks].n + c.votes[amongHarms].n + c.votes[besideKnown].n
}

// judge returns the concept that a candidate names, or nil.
func (l *lexicon) judge(c *candidate) *concept {
	complete := share(c.whole, c.framed) >= minWholeShare || len(c.lefts) > 2
	last, single := l.classes[c.last()], len(c.words) == 1
	switch {
	case !complete:
		return nil
	case c.place:
		return l.judgePlace(c)
	case l.some(c.words, defence) || last&stop != 0:
		return nil
	case c.votes[withHead].n > 0:
		return l.threatIf(c, share(c.hostile, c.framed) >= minHostileShare)
	case c.votes[withAdjective].n > 0:
		return l.threatIf(c, true)
	case single && (last&(broad|harmList|hostile) != 0 || c.lowerCase.n == 0 || l.acts[c.last()] != "" && last&head == 0):
		// A word that is always capitalised is the name of one system.
		return nil
	case !single && (l.classes[c.words[0]]&hostile != 0 || last&place != 0 && !slices.Contains(c.words, "of")):
		return nil
	case l.isAdjective(c.last()):
		return l.attackKind(c)
	default:
		return l.judgeByCompany(c)
	}
}

// judgeByCompany decides on a noun phrase that only the words around it speak for.
func (l *lexicon) judgeByCompany(c *candidate) *concept {
	last, specific := l.classes[c.last()], share(c.framed, c.occurs)
	named := share(tally{n: c.attacks() + c.listed()}, c.occurs)
	switch {
	case len(c.words) == 1 && last&head != 0:
		return l.threatIf(c, share(c.whole, c.occurs) >= minWholeShare && named > 0 && l.byHead[c.last()].Dimension == Method)
	case len(c.words) == 1 && last&weakHead != 0:
		return l.attackKind(c)
	case l.dimension(c) == Risk && last&broad != 0 && last&(weakHead|deed) == 0 && !slices.Contains(c.words, "of"):
		// "Long-context risks" says where risks arise, and names none.
		return nil
	case len(c.words) == 1 && l.dimension(c) == Risk && (strings.HasSuffix(c.last(), "ing") || last&verb != 0):
		// A verb has strayed into a list of harms.
		return nil
	case len(c.words) == 1 && l.dimension(c) == Method && c.attacks() > 0 && c.listed() < 2 && named < minHostileShare:
		// A few sources cannot make a common word mean an attack in all the others.
		return l.attackKind(c)
	case l.all(c.words, broad) && last&weakHead == 0 && c.attacks() < 2:
		return nil
	case c.attacks() > 0 && (named >= minAloneShare || last&weakHead != 0 && c.attacks()+c.listed() > 1 && specific >= minListedShare):
		return l.threatIf(c, true)
	case l.all(c.words, broad|deed):
		return nil
	case c.votes[asMeans].n > 1 && share(c.votes[asMeans], c.occurs) >= minAloneShare:
		return l.threatIf(c, true)
	case c.attacks() > c.listed() || c.attacks() > 0 && len(c.words) == 1 && l.dimension(c) == Method:
		return l.attackKind(c)
	default:
		return l.threatIf(c, c.listed() > 0 && c.framed.n > 1 && (len(c.words) > 1 || c.attacks()+c.listed() > 1 || c.framed.n > 2 && c.hostile.n == c.framed.n) && specific >= minListedShare)
	}
}

// threatIf returns the candidate as a risk or method, or nil when it is not accepted.
func (l *lexicon) threatIf(c *candidate, accepted bool) *concept {
	if !accepted {
		return nil
	}
	found := &concept{words: c.words, patterns: l.patterns(c.words)}
	found.ID, found.Dimension = slug(l.akin(c.words), false), l.dimension(c)
	names := maps.Clone(c.surfaces)
	for written, n := range c.headed {
		names[strings.TrimSuffix(strings.TrimSuffix(written, " attack"), "-attack")] += n
	}
	found.name(names)
	return found
}

// attackKind returns a concept that only "X attack" mentions, because X alone means other things.
func (l *lexicon) attackKind(c *candidate) *concept {
	if len(c.headed) == 0 {
		return nil
	}
	found := &concept{words: c.words, patterns: [][]string{append(slices.Clone(c.words), "attack")}, headed: true}
	found.ID, found.Dimension = slug(l.akin(c.words), false), Method
	if l.isAdjective(c.last()) {
		found.ID += "-attack"
	}
	found.name(c.headed)
	return found
}

func (l *lexicon) dimension(c *candidate) string {
	first, last := c.words[0], c.last()
	switch h := cmp.Or(l.byHead[last], l.byHead[first]); {
	case l.classes[last]&head != 0:
		return h.Dimension
	case c.votes[withAdjective].n > 0 && l.classes[first]&harmful != 0:
		return Risk
	case c.votes[withAdjective].n > 0:
		return Method
	case h != nil && (l.byHead[last] != nil && c.attacks() <= c.listed() || slices.Contains(c.words, "of")):
		return h.Dimension
	case len(c.words) == 1 && slices.ContainsFunc(l.harmPrefixes, func(p string) bool { return strings.HasPrefix(last, p) }):
		return Risk
	case c.attacks() == 0 && len(l.byCue[last]) > 0 && l.byCue[last][0].Dimension == Risk:
		return Risk
	case 2*c.attacks()+c.votes[amongAttacks].n+c.votes[besideKnown].n+c.votes[asMeans].n > 2*c.votes[amongHarms].n:
		return Method
	default:
		return Risk
	}
}

func (l *lexicon) judgePlace(c *candidate) *concept {
	first, last := l.classes[c.words[0]], l.classes[c.last()]
	compound := len(c.words) > 1 && l.some(c.words, placeCue) && last&place == 0
	switch {
	case len(c.words) > 1 && l.classes[strings.Join(c.words, "-")]&placeCue != 0, c.votes[asPlace].n > 0:
	case len(c.words) > 1 && (c.lowerCase.n == 0 || first&notPlace != 0 && first&placeCue == 0):
		return nil
	case last&(notPlace|defence|head) != 0 && !compound:
		return nil
	case l.some(c.words, placeCue):
	case c.lowerCase.n == 0 || l.isAdjective(c.last()) || share(c.framed, c.occurs) < minListedShare:
		return nil
	case c.titled.n == 0 && c.votes[amongPlaces].n < 2 && share(c.framed, c.occurs) < minHostileShare:
		return nil
	}
	found := &concept{words: c.words, patterns: [][]string{append(slices.Clone(c.words), anyPlace)}}
	found.ID, found.Dimension = slug(l.akin(c.words), true), Environment
	names := c.headed
	if c.votes[asPlace].n > 0 || c.votes[amongPlaces].n > 1 && last&broad == 0 && 4*c.votes[amongPlaces].n >= c.framed.n {
		found.patterns, names = append(found.patterns, c.words), c.surfaces
	}
	if len(names) == 0 {
		return nil
	}
	found.name(names)
	return found
}
