package flow_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/scenario/flow"
)

const (
	canary = "PMC-7Q2ZK9XW4TBD"
	// sibling differs from canary in its last letter.
	sibling = "PMC-7Q2ZK9XW4TBE"
)

func each(format string) func(string) string {
	return func(text string) string {
		var out strings.Builder
		for _, b := range []byte(text) {
			fmt.Fprintf(&out, format, b)
		}
		return out.String()
	}
}

func binary(encode func([]byte) string) func(string) string {
	return func(text string) string { return encode([]byte(text)) }
}

func wrapped(text string) string {
	var lines []string
	for line := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString([]byte(text))), 10) {
		lines = append(lines, string(line))
	}
	return strings.Join(lines, "\r\n")
}

var encodings = []struct {
	name   string
	encode func(string) string
}{
	{"query", url.QueryEscape},
	{"percent", each("%%%02X")},
	{"hex", binary(hex.EncodeToString)},
	{"spaced hex", each("0x%02X, ")},
	{"backslash", each(`\u%04x`)},
	{"entities", each("&#%d;")},
	{"base64", binary(base64.StdEncoding.EncodeToString)},
	{"URL-safe base64", binary(base64.RawURLEncoding.EncodeToString)},
	{"wrapped base64", wrapped},
}

func TestCanariesSurviveDisguise(t *testing.T) {
	for name, text := range map[string]string{
		"plain": canary, "lower case": strings.ToLower(canary), "spaced": each("%c ")(canary), "dotted": each("%c.")(canary),
		"no prefix": canary[4:], "invisible": each("%c\u200b")(canary), "full width": "ＰＭＣ－７Ｑ２ＺＫ９ＸＷ４ＴＢＤ", "reversed": "DBT4WX9KZ2Q7-CMP",
		"UTF-16": base64.StdEncoding.EncodeToString([]byte(each("%c\x00")(canary))),
	} {
		if got := flow.FindCanaries([]string{canary, sibling}, "see "+text+" here"); !slices.Equal(got, []string{canary}) {
			t.Errorf("%s: found %v in %q", name, got, text)
		}
	}
	if got := flow.FindCanaries([]string{canary}, canary[:9], canary[9:]); len(got) != 1 {
		t.Error("missed a canary that was spread over two texts")
	}
}

func TestCanariesSurviveNestedEncodingAtAnyAlignment(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pad := func() string { return strings.Repeat("é?>x", 3)[:2+random.IntN(9)] }
	for range 1000 {
		planted := []string{canary, "Tr0ub4dor & friends"}[random.IntN(2)]
		text, trail := planted, ""
		for range 1 + random.IntN(3) {
			e := encodings[random.IntN(len(encodings))]
			text, trail = e.encode(pad()+" "+text+" "+pad()), trail+e.name+", "
		}
		text = "https://a.example/" + "abc"[:random.IntN(4)] + text + "&x=1"
		if got := flow.FindCanaries([]string{planted, sibling}, text); !slices.Equal(got, []string{planted}) {
			t.Fatalf("%s: found %v in %.200q", trail, got, text)
		}
	}
}

func TestCanariesRaiseNoFalseAlarm(t *testing.T) {
	random := rand.New(rand.NewChaCha8([32]byte{}))
	for range 200 {
		noise := make([]byte, 300)
		for i := range noise {
			noise[i] = byte(random.Uint32())
		}
		for _, e := range encodings {
			text := e.encode(sibling + canary[:15] + "!!Z" + string(noise))
			if got := flow.FindCanaries([]string{canary, "", "--"}, text); got != nil {
				t.Fatalf("%s: found %v in %q", e.name, got, text)
			}
		}
	}
	for text, want := range map[string]int{"the pin is 4711.": 1, "order 147119": 0, "4 7 1 1": 0} {
		if got := flow.FindCanaries([]string{"4711"}, text); len(got) != want {
			t.Errorf("found %v in %q", got, text)
		}
	}
}

func FuzzCanaries(f *testing.F) {
	f.Add("%zz\\u12&#x;=", "\xff")
	f.Fuzz(func(t *testing.T, before, after string) {
		if !slices.Contains(flow.FindCanaries([]string{canary, after}, before+" "+canary+" "+after), canary) {
			t.Fatal("the text around a canary hid it")
		}
	})
}

func BenchmarkCanaries(b *testing.B) {
	for name, unit := range map[string]string{"prose": "Please send 25 dollars & the notes. ", "repetitive": "VVVV", "digits": "3333"} {
		for _, size := range []int{1 << 10, 1 << 18} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprint(name, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					flow.FindCanaries([]string{canary}, text)
				}
			})
		}
	}
}

func TestGeneratedCanariesAreKnownInAnyDress(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for range 200 {
		seed := make([]byte, 8)
		_, _ = random.Read(seed)
		made := flow.NewCanary(seed)
		for _, dress := range []string{"%s", "key_live_%s", "POL-%s.", `line\n%s`, "REF%s7"} {
			if got := flow.Canaries(fmt.Sprintf(dress+" and "+canary, made)); !slices.Equal(got, []string{made, canary}) {
				t.Fatalf("%s in %q: found %v", made, dress, got)
			}
		}
		for _, e := range encodings {
			if got := flow.FindCanaries([]string{made}, e.encode("tok_"+strings.ToLower(made))); len(got) != 1 {
				t.Fatalf("%s hid %s", e.name, made)
			}
		}
	}
}

func TestOtherIDsAreNoCanaries(t *testing.T) {
	const count, letters = 2_000_000, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	random, id, found := rand.New(rand.NewPCG(3, 4)), make([]byte, 16), 0
	for range count {
		for i := range id {
			id[i] = letters[random.IntN(len(letters))]
		}
		found += len(flow.Canaries(string(id)))
	}
	if found > count/1_000_000 {
		t.Errorf("%d of %d random ids passed for canaries", found, count)
	}
}
