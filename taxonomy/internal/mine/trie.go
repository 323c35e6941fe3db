package mine

// anyPlace stands in a pattern for any noun that makes its modifier a setting.
const anyPlace = "*"

// anyHarm starts a pattern that no text matches. The key of a harm follows it.
const anyHarm = "!"

// trie finds word sequences in sentences. The zero value is empty.
type trie[T comparable] struct {
	next   map[string]*trie[T]
	values []T
}

func (t *trie[T]) add(pattern []string, value T) {
	for _, text := range pattern {
		if t.next == nil {
			t.next = map[string]*trie[T]{}
		}
		if t.next[text] == nil {
			t.next[text] = &trie[T]{}
		}
		t = t.next[text]
	}
	for _, held := range t.values {
		if held == value {
			return
		}
	}
	t.values = append(t.values, value)
}

// match reports each pattern that starts at a token and crosses no punctuation,
// with the index after its end.
func (t *trie[T]) match(tokens []token, at int, found func(value T, end int)) {
	step := func(next *trie[T]) {
		if next == nil {
			return
		}
		for _, value := range next.values {
			found(value, at+1)
		}
		if at+1 < len(tokens) && !tokens[at+1].apart() {
			next.match(tokens, at+1, found)
		}
	}
	step(t.next[tokens[at].text])
	if tokens[at].is(place) {
		step(t.next[anyPlace])
	}
	// "Voice-based AI agents" are voice agents.
	if t.next[anyPlace] != nil && tokens[at].is(generic|genericEnding) && at+1 < len(tokens) && !tokens[at+1].apart() {
		(&trie[T]{next: map[string]*trie[T]{anyPlace: t.next[anyPlace]}}).match(tokens, at+1, found)
	}
}

// get returns the values of one pattern.
func (t *trie[T]) get(pattern ...string) []T {
	for _, text := range pattern {
		if t = t.next[text]; t == nil {
			return nil
		}
	}
	return t.values
}
