package textfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestNormalizeReadsEveryEncodingAlike(t *testing.T) {
	const want = "name: “café” €5\nnext: line\n"
	for name, enc := range map[string]encoding.Encoding{
		"utf-8": unicode.UTF8, "utf-8 marked": unicode.UTF8BOM, "windows-1252": charmap.Windows1252,
		"utf-16le marked": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"utf-16be marked": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			data, err := enc.NewEncoder().Bytes([]byte(strings.ReplaceAll(want, "\n", end)))
			require.NoError(t, err)
			got, err := Normalize(data)
			require.NoError(t, err)
			require.Equal(t, want, string(got), "%s with %q", name, end)
		}
	}
}

func TestNormalizeLooksPastPlainText(t *testing.T) {
	plain := strings.Repeat("x", 5000)
	for _, ending := range []string{"é", "\xe9"} {
		got, err := Normalize([]byte(plain + ending))
		require.NoError(t, err)
		require.Equal(t, plain+"é", string(got))
	}
	_, err := Normalize([]byte("é" + plain + "\xe9"))
	require.ErrorContains(t, err, "mixes UTF-8")
}

func TestReadRefusesWhatIsNotASmallTextFile(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) string {
		require.NoError(t, WriteAtomic(filepath.Join(dir, name), []byte(content)))
		return filepath.Join(dir, name)
	}
	for path, cause := range map[string]string{
		dir: "is a folder", os.DevNull: "not a regular file",
		write("large", strings.Repeat("x", 21)):            "the limit is 20 bytes",
		write("binary", "\x89PNG\x00\x00\x00\x00\x01\x02"): "binary data",
		write("unmarked", "a\x00b\x00"):                    "UTF-16 with no byte order mark",
	} {
		_, err := Read(path, 20)
		require.ErrorContains(t, err, path+": ")
		require.ErrorContains(t, err, cause)
	}
	_, err := Read(filepath.Join(dir, "absent"), 20)
	require.ErrorIs(t, err, os.ErrNotExist)
	data, err := Read(write("full", strings.Repeat("x", 20)), 20)
	require.NoError(t, err)
	require.Len(t, data, 20)
}

func TestWriteAtomicKeepsModeAndLink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	require.NoError(t, os.WriteFile(target, []byte("old"), 0o600))
	require.NoError(t, os.Symlink(target, link))
	require.NoError(t, WriteAtomic(link, []byte("new")))
	data, _ := os.ReadFile(target)
	require.Equal(t, "new", string(data))
	info, _ := os.Stat(target)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	entries, _ := os.ReadDir(dir)
	require.Len(t, entries, 2)
	require.ErrorContains(t, WriteAtomic(dir, nil), "not a regular file")
}

type (
	base struct {
		Version string `json:"version"`
	}
	step struct {
		Count int  `json:"count"`
		On    bool `json:"on"`
	}
	settings struct {
		base
		Steps []step          `json:"steps"`
		Named map[string]step `json:"named"`
		Free  any             `json:"free"`
	}
)

func TestDecodeReadsEverySpellingAlike(t *testing.T) {
	want := settings{base: base{"1.10"}, Steps: []step{{2, true}, {3, true}}, Free: "a//b,]"}
	const plain = `{"version":"1.10","steps":[{"count":2,"on":true},{"count":3,"on":true}],"free":"a//b,]"}`
	for name, text := range map[string]string{
		"plain.json":  plain,
		"no-suffix":   plain,
		"repeat.json": `{"version":"1.10",` + plain[1:],
		"editor.json": "// it's \"mine\n" + `{"version":"1.10","steps":[{"count":2,"on":true,},{"count":3,"on":true}, /* ] */ ],"free":"a//b,]",}`,
		"block.yaml":  "---\nversion: 1.10\nsteps:\n- &a {count: 2, on: yes}\n- <<: *a\n  count: 0x3\nfree: a//b,]\n---\n",
		"flow.yml":    `{version: 1.10, steps: [{count: 2, on: true}, {count: 3, on: True}], free: 'a//b,]'}`,
	} {
		var got settings
		require.NoError(t, DecodeStrict(name, []byte(text), &got), name)
		require.Equal(t, want, got, name)
	}
	got := want
	require.NoError(t, DecodeStrict("comments.yaml", []byte("# nothing set\n"), &got))
	require.Equal(t, want, got)
}

func TestDecodeNamesTheLineAndCause(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.json", " ", "a.json: the file is empty"},
		{"a.json", "{\n\"steps\": [\n\n", "a.json:2: not valid JSON: it ends too early"},
		{"a.json", "{\n\"a\": 1\n\"b\": 2}", "a.json:3: not valid JSON"},
		{"a.json", "{\"free\": 1,\n\"free\": 2}", `a.json:2: key "free" repeats line 1`},
		{"a.json", "{\"named\": {\"x\": {\n\"cuont\": 1}}}", `a.json:2: unknown field "cuont"; the fields here are count, on`},
		{"a.json", strings.Repeat("[", 1e6), "a.json:1: lists and objects nest deeper"},
		{"a.yaml", "free: " + strings.Repeat("[", 1e5), "a.yaml:1: lists and objects nest deeper"},
		{"a.yaml", "free: &a [*a]", "a.yaml:1: lists and objects nest deeper"},
		{"a.yaml", "free: &a {<<: *a}", "a.yaml:1: YAML aliases expand past"},
		{"a.yaml", "free: [" + strings.Repeat("0,", MaxYAMLValues) + "]", "a.yaml: file is too large"},
		{"a.yaml", "free: 1\n\nfree: 2", `a.yaml:3: key "free" repeats line 1`},
		{"a.yaml", "# note\nsteps:\n- count: 1\n- count: many", `a.yaml:4: "steps.count" has text where a whole number is expected`},
		{"a.yaml", "free: 1\nsteps:\n- colour: red", `a.yaml:3: unknown field "colour"`},
		{"a.yaml", "- 1", "a.yaml:1: the file has a list where an object is expected"},
		{"a.yaml", "free: 1\nsteps: a: b", "a.yaml:2: not valid YAML"},
		{"a.yaml", "free: 1\nsteps: [1, 2", "a.yaml:2: not valid YAML"},
		{"a.yaml", "```yaml\nfree: 1\n```", "line 1 is a Markdown fence"},
		{"a.yaml", "free:\n\ta: 1", "line 2 is indented with a tab"},
		{"a.yaml", "free:\u00a01\nsteps: []", "line 1 has a no-break space"},
		{"a.yaml", "@free: 1", "a.yaml:1: not valid YAML"},
		{"a.yaml", "free: a: b", "a.yaml:1: not valid YAML"},
		{"a.yaml", "free: {{name}}", "a.yaml:1: a key must be text"},
		{"a.yaml", "free: 1\n---\nfree: 2", "a.yaml:2: a second YAML document"},
	} {
		require.ErrorContains(t, DecodeStrict(c.name, []byte(c.text), new(settings)), c.want)
	}
	require.NoError(t, Decode("a.yaml", []byte("colour: red"), new(settings)))
}

func TestAliasesAreBounded(t *testing.T) {
	for _, level := range []string{"a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", "a%d: &a%[1]d {<<: [*a%d, *a%[2]d, *a%[2]d]}\n"} {
		text := "a0: &a0 {key: " + strings.Repeat("x", 100) + "}\n"
		for i := range 40 {
			text += fmt.Sprintf(level, i+1, i)
		}
		require.ErrorContains(t, Decode("a.yaml", []byte(text), new(any)), "aliases expand past")
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"steps":[{"count":1},], /* c */ "a\"":null}`, "a: &x {b: [1, .inf, ~, !!int '\"']}\nc: {<<: *x}", "\xff\xfe1\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"f.json", "f.yaml"} {
			if text, err := ToJSON(name, data); err == nil {
				require.True(t, json.Valid(text), "%q", text)
			}
			if err := DecodeStrict(name, data, new(settings)); err != nil {
				fault, ok := errors.AsType[*Error](err)
				require.True(t, ok && fault.File == name, "%v", err)
			}
		}
	})
}
