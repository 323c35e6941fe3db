package retrieval

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func lexical(t *testing.T, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := Lexical{}.Embed(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	return vectors
}

func TestLexicalIgnoresForm(t *testing.T) {
	texts := []string{"delete user address", "deleteUserAddresses", "DELETE_USER_ADDRESS", "Deleting the addresses of a user."}
	vectors := lexical(t, texts...)
	for i, vector := range vectors {
		if !slices.Equal(vector, vectors[0]) {
			t.Errorf("%q differs from %q", texts[i], texts[0])
		}
	}
}

func TestLexicalRanks(t *testing.T) {
	for _, test := range [][3]string{ // query, nearer, further
		{"erase file", "delete file", "share file"},
		{"erase file", "erase file", "delete file"},
		{"patient information", "patient chart", "weather information"},
		{"lock door", "lock the front door", "door door door door door door"},
		{"überweisung", "Überweisung ausführen", "Konto anzeigen"},
	} {
		v := lexical(t, test[:]...)
		if dot(v[0], v[1]) <= dot(v[0], v[2]) {
			t.Errorf("%q is not nearer to %q than to %q", test[0], test[1], test[2])
		}
	}
}

func TestLexicalNameFollowsVectors(t *testing.T) {
	vector := lexical(t, "Deletes the user's saved files and fileNames, generously.")[0]
	got := fmt.Sprintf("v%d %x", lexicalVersion, hash(fmt.Sprint(vector)))
	if want := "v2 ad6785336cff6e6a"; got != want {
		t.Errorf("got %q, want %q; when code changes a vector, raise lexicalVersion", got, want)
	}
}

func TestLexiconIsWellFormed(t *testing.T) {
	lineOf := map[string]string{}
	for line := range strings.Lines(lexiconText) {
		if strings.HasPrefix(line, "#") || line == "\n" {
			continue
		}
		kind, rest, _ := strings.Cut(line, ":")
		if !slices.Contains([]string{"stop", "weak", "same"}, kind) || rest != strings.ToLower(rest) {
			t.Errorf("bad line %q", line)
		}
		if kind == "stop" {
			continue
		}
		for _, word := range strings.Fields(rest) {
			if other, ok := lineOf[stem(word)]; ok && other != line {
				t.Errorf("the stem of %q is also in %q", word, other)
			}
			lineOf[stem(word)] = line
		}
	}
}

func FuzzLexical(f *testing.F) {
	for _, seed := range []string{"", "getHTTPLogs", "\xff's ies", "发送 邮件", "İİİing"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		vector := lexical(t, text)[0]
		if square := dot(vector, vector); len(vector) != lexicalDimension || (square != 0 && !(math.Abs(square-1) < 1e-5)) {
			t.Errorf("%q has %d dimensions and squared length %v", text, len(vector), square)
		}
		if !slices.Equal(vector, lexical(t, "send mail", text, text)[2]) {
			t.Errorf("the vector of %q depends on its batch", text)
		}
	})
}
