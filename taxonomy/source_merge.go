package taxonomy

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// fullTextBytes is more than any abstract holds.
	fullTextBytes = 8000
	// A clash mark tells apart different sources to which their files gave one id.
	clashMark   = "~"
	clashDigits = 10
)

// MergeSources returns all distinct sources sorted by id, and how many of them
// are new. Stored is an earlier result. Neither argument is modified.
//
// Records that share an alias are one source. It takes the most widely known of
// their ids, the fullest and latest wording, the earliest year and all aliases,
// so the result does not depend on the order or grouping of the calls. Different
// sources with one id each get a suffix, as in "17~3fa9c01b2e".
func MergeSources(stored, incoming []Source) (merged []Source, added int) {
	all := slices.Concat(stored, incoming)
	groups := make(disjointSets, len(all))
	holder := make(map[string]int, len(all))
	for i := range all {
		s := &all[i]
		if i >= len(stored) || len(s.Aliases) == 0 {
			s.Aliases = slices.Concat(s.Aliases, s.derivedAliases())
		}
		s.ID = givenID(s.ID)
		groups[i] = i
		for _, alias := range s.Aliases {
			if other, known := holder[alias]; known {
				groups.join(i, other)
			} else {
				holder[alias] = i
			}
		}
	}
	place := make([]int, len(all))
	for i, s := range all {
		if first := groups.first(i); first != i {
			merged[place[first]].absorb(s)
			continue
		}
		s.Aliases = slices.Clone(s.Aliases)
		place[i], merged = len(merged), append(merged, s)
		if i >= len(stored) {
			added++
		}
	}
	settle(merged)
	return merged, added
}

// settle sorts aliases, makes ids unique and sorts the sources.
func settle(sources []Source) {
	uses := make(map[string]int, len(sources))
	for _, s := range sources {
		uses[s.ID]++
	}
	for i := range sources {
		s := &sources[i]
		slices.Sort(s.Aliases)
		s.Aliases = slices.Compact(s.Aliases)
		if s.ID == "" || uses[s.ID] > 1 {
			s.ID += clashMark + digest(s.Aliases[0])[:clashDigits]
		}
	}
	slices.SortFunc(sources, func(a, b Source) int { return strings.Compare(a.ID, b.ID) })
}

// givenID returns an id without its clash mark.
func givenID(id string) string {
	at := len(id) - clashDigits - len(clashMark)
	if at >= 0 && strings.HasPrefix(id[at:], clashMark) && strings.Trim(id[at+len(clashMark):], "0123456789abcdef") == "" {
		return id[:at]
	}
	return id
}

// absorb adds what a copy knows. Each choice is the extreme of a total order,
// which is what makes merging independent of order.
func (s *Source) absorb(other Source) {
	s.Aliases = append(s.Aliases, other.Aliases...)
	if s.ID != other.ID && cmp.Or(cmp.Compare(idRank(other.ID), idRank(s.ID)), shorter(other.ID, s.ID)) < 0 {
		s.ID = other.ID
	}
	if s.URL == "" || other.URL != "" && shorter(other.URL, s.URL) < 0 {
		s.URL = other.URL
	}
	if s.Year == 0 || other.Year != 0 && other.Year < s.Year {
		s.Year = other.Year
	}
	if compareWording(other, *s) > 0 {
		s.Kind, s.Title, s.Text, s.Edition = other.Kind, other.Title, other.Text, other.Edition
		s.Parent, s.Tactics = other.Parent, other.Tactics
	}
}

func shorter(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

// idRank is lower for an id that more readers can look up.
func idRank(id string) int {
	scheme, _, _ := strings.Cut(SourceAlias(id), ":")
	switch {
	case scheme == "arxiv" || scheme == "cve":
		return 0
	case scheme != "":
		return 1
	case id != "":
		return 2
	}
	return 3
}

func compareWording(a, b Source) int {
	return cmp.Or(
		cmp.Compare(fullness(a.Text), fullness(b.Text)), strings.Compare(a.Edition, b.Edition),
		shorter(a.Text, b.Text), -shorter(a.Title, b.Title), strings.Compare(string(a.Kind), string(b.Kind)),
		strings.Compare(a.Parent, b.Parent), slices.Compare(a.Tactics, b.Tactics),
	)
}

// fullness is 0 for no text, 1 for an abstract and 2 for a whole paper.
func fullness(text string) int {
	return min(2, (len(text)+fullTextBytes-1)/fullTextBytes)
}

// disjointSets groups indexes. A group is known by its lowest member.
type disjointSets []int

func (d disjointSets) first(i int) int {
	for d[i] != i {
		d[i] = d[d[i]]
		i = d[i]
	}
	return i
}

func (d disjointSets) join(a, b int) {
	a, b = d.first(a), d.first(b)
	d[max(a, b)] = min(a, b)
}
