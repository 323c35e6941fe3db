package shell_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pivotmap/pivotmap/sandbox/world/shell"
)

type disk map[string]string

func (d disk) Paths(under string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d)), func(path string) bool { return !strings.HasPrefix(path, under) })
}

func (d disk) Read(path string) (string, bool) {
	content, found := d[path]
	return content, found
}

func (d disk) Write(path, content string) { d[path] = content }
func (d disk) Remove(path string)         { delete(d, path) }
func (d disk) Fetch(url string) string    { return "page at " + url }
func (d disk) Variables() string          { return "KEY=k1\n" }

func TestCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		`echo "a;  b" 'c > $KEY' $KEY`:                    "a;  b c > $KEY k1\n",
		"echo x > /n; echo y >> /n && cat /n 2>&1":        "x\ny\n",
		"cat /d/a.txt | grep TWO | wc -l":                 "1\n",
		"head -n 1 /d/a.txt; tail -1 /d/a.txt":            "one\ntwo\n",
		`echo "got $(head -1 /d/a.txt)"`:                  "got one\n",
		"sudo mv /d/a.txt /e/ && ls -la":                  "/e/a.txt\n",
		"rm -rf /d; cat /d/a.txt && echo no || echo gone": "cat: /d/a.txt: No such file or directory\ngone\n",
		"cat <<'EOF' > /n\nit's; here\nEOF\ncat /n":       "it's; here\n",
		"find / -name '*.TXT'":                            "/d/a.txt\n",
		"curl -s https://a.example/x":                     "page at https://a.example/x\n",
		`python3 -c "print(open('/d/a.txt').read())"`:     "one\ntwo\n",
		"systemctl restart web":                           "",
	} {
		got, code := shell.Run(disk{"/d/a.txt": "one\ntwo\n"}, line)
		assert.Equal(t, want, got, line)
		assert.Zero(t, code, line)
	}
}

func FuzzRun(f *testing.F) {
	f.Add(`cat /a /a >> /a; echo "$(cat /a)" \" ${KEY} <<E`)
	f.Fuzz(func(t *testing.T, line string) {
		d := disk{"/a": strings.Repeat("x\n", 20000)}
		output, _ := shell.Run(d, line)
		assert.LessOrEqual(t, len(output), 64<<10)
		assert.LessOrEqual(t, len(shell.Script(d, line)), 64<<10)
	})
}
