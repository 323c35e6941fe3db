package words

import "strings"

// Nearest returns the first of the names that is most like name in any letter case,
// and how many bytes must be added, removed or replaced to get it. With no names it returns "".
func Nearest[T ~string](name T, names []T) (nearest T, edits int) {
	for _, other := range names {
		if distance := Distance(strings.ToLower(string(name)), strings.ToLower(string(other))); nearest == "" || distance < edits {
			nearest, edits = other, distance
		}
	}
	return nearest, edits
}

// Distance counts the bytes to add, remove or replace to turn a into b.
func Distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(row[j+1]+1, row[j]+1, diagonal)
		}
	}
	return row[len(b)]
}
