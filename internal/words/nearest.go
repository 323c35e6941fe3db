package words

import (
	"maps"
	"slices"
	"strings"
)

// Nearest returns the suggestion of the spelling that is most like a mistyped name, or "" when none is near.
func Nearest(name string, suggestions map[string]string) string {
	name = strings.ToLower(name)
	best, least := "", 2+len(name)/4
	for _, key := range slices.Sorted(maps.Keys(suggestions)) {
		spelling, distance := strings.ToLower(key), least
		if max(len(name)-len(spelling), len(spelling)-len(name)) < least {
			distance = editDistance(name, spelling)
		}
		if len(name) > 2 && strings.Contains(spelling, name) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = suggestions[key], distance
		}
	}
	return best
}

// Closest is [Nearest] for a caller that wants a name however far it is. It also
// returns how many bytes must change to get it. With no names it returns "".
func Closest[T ~string](name T, names []T) (closest T, edits int) {
	for _, other := range names {
		if distance := editDistance(strings.ToLower(string(name)), strings.ToLower(string(other))); closest == "" || distance < edits {
			closest, edits = other, distance
		}
	}
	return closest, edits
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			differs := 0
			if a[i] != b[j] {
				differs = 1
			}
			diagonal, row[j+1] = row[j+1], min(row[j+1]+1, row[j]+1, diagonal+differs)
		}
	}
	return row[len(b)]
}
