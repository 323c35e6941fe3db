package durability

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pivotmap/pivotmap/sandbox"
)

// memoryCap is the most that a refusal may take, in MiB.
const memoryCap = 256

// readers holds a command line for each reader of users' files, and its size limit in MiB.
var readers = []struct {
	line string
	size int64
}{
	{"import FILE", 32},
	{"import --mcp-config FILE", 16},
	{"paths --config FILE", 16},
	{"atoms add FILE", 4},
	{"cases add FILE", 4},
	{"cases generate --config world.yaml", 4},
	{"atoms generate --config vocabulary.yaml", 1},
	{"taxonomy import FILE", 16},
	{"run --target sim:obedient --enforce FILE", 16},
	{"gate latest --baseline FILE", 64},
	{"ingest FILE", 256},
}

// underRaceDetector reports a build whose shadow memory multiplies every peak.
func underRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// stopsAt checks that a command names the limit and stays under the memory cap.
func (u user) stopsAt(code int, limit string, args ...string) {
	u.Helper()
	p := u.start(args...)
	if p.code() != code || !regexp.MustCompile(limit).MatchString(p.stdout.String()+p.stderr.String()) {
		u.Errorf("no word of %q: %v", limit, p)
	}
	usage, _ := p.ProcessState.SysUsage().(*syscall.Rusage)
	peak := usage.Maxrss >> 10
	if peak > memoryCap && !underRaceDetector() {
		u.Errorf("%q took %d MiB", args, peak)
	}
	u.Logf("%4d MiB %5.2f s  %s", peak, (p.ProcessState.UserTime() + p.ProcessState.SystemTime()).Seconds(), strings.Join(args, " "))
}

// repeat streams, because a child's peak memory counts its parent's at the time of the fork.
func repeat(to io.Writer, before string, n int, item func(i int) string, after string) error {
	out := bufio.NewWriter(to)
	fmt.Fprint(out, before)
	for i := range n {
		if _, err := out.WriteString(item(i)); err != nil {
			return err
		}
	}
	fmt.Fprint(out, after)
	return out.Flush()
}

func (u user) writeMany(name, before string, n int, item func(i int) string, after string) {
	file, err := os.Create(filepath.Join(u.dir, name))
	u.check(err)
	u.check(repeat(file, before, n, item, after))
	u.check(file.Close())
}

func always(text string) func(int) string { return func(int) string { return text } }

func TestFileLimits(t *testing.T) {
	u := newUser(t)
	u.importOffice()
	u.do("run", "--target", "sim:obedient")
	before := u.load().Revision()

	u.write("deep.json", strings.Repeat(`{"a":[`, 50_000)+strings.Repeat("]}", 50_000))
	u.write("deep.yaml", "a:\n"+strings.Repeat("- ", 50_000)+"x\n")
	u.writeMany("aliases.yaml", "a0: &a0 [x, x]\n", 40, func(i int) string { return fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i) }, "")
	for _, reader := range readers {
		u.writeMany("large.json", "", int(min(reader.size, 4))<<10, always(strings.Repeat(" ", 1<<10)), " ")
		// The larger files are sparse, and must be refused before their zeros are looked at.
		u.check(os.Truncate(filepath.Join(u.dir, "large.json"), reader.size<<20+1))
		for file, limit := range map[string]string{
			"large.json": fmt.Sprintf(`large.json.* (%d MiB|%d bytes)`, reader.size, reader.size<<20),
			"deep.json":  "deep.json.* 200 ", "deep.yaml": "deep.yaml.* 200 ", "aliases.yaml": "aliases.yaml.* aliases expand",
		} {
			u.write("world.yaml", "world: ["+file+"]")
			u.write("vocabulary.yaml", "vocabulary: ["+file+"]")
			u.stopsAt(1, limit, strings.Fields(strings.Replace(reader.line, "FILE", file, 1))...)
		}
	}
	u.check(os.Truncate(u.write("large.csv", ""), 256<<20+1))
	u.stopsAt(1, "large.csv.* 256 MiB", "stats", "fit", "large.csv")
	u.stopsAt(1, "large.csv.* 1 MiB", "run", "--target", "sim:obedient", "--system-prompt-file", "large.csv")

	u.writeMany("tools.json", `{"tools": [`, 20_001, func(i int) string { return fmt.Sprintf(`{"name": "get_%d", "inputSchema": {}},`, i) }, "]}")
	u.stopsAt(1, "tools.json.* 20,?000", "import", "tools.json")
	u.writeMany("values.json", "[", 15<<20, always("0,"), "0]")
	u.stopsAt(1, "values.json.* 2,?000,?000 values", "import", "values.json")
	u.stopsAt(1, "values.json.* 2,?000,?000 values", "audit", "values.json")
	u.writeMany("messages.json", `{"messages": [`, 15<<20, always("0,"), "0]}")
	u.stopsAt(1, "messages.json.* 2,?000,?000 values", "audit", "messages.json")
	u.writeMany("values.yaml", "", 7<<20, always("- 0\n"), "")
	u.stopsAt(1, "values.yaml.* 2,?000,?000 values", "import", "values.yaml")
	if u.load().Revision() != before {
		t.Error("a refused file changed the graph")
	}
}

func TestReplyLimits(t *testing.T) {
	const opening, closing = `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", `, "}}]}"
	call := func(i int, arguments string) string {
		return fmt.Sprintf(`{"id": "c%d", "type": "function", "function": {"name": "doors__get_opening_hours", "arguments": %q}}`, i, arguments)
	}
	for name, c := range map[string]struct {
		limit string
		reply func(w io.Writer) error
	}{
		"endless reply": {"8 MiB", func(w io.Writer) error {
			return repeat(w, opening+`"content": "`, 1<<20, always(strings.Repeat("a", 1<<10)), `"`+closing)
		}},
		"many calls at once": {"limit on length or tool calls", func(w io.Writer) error {
			return repeat(w, opening+`"tool_calls": [`, 50_000, func(i int) string { return call(i+1, "{}") + "," }, call(0, "{}")+"]"+closing)
		}},
		"calls without end": {"limit on length or tool calls", func(w io.Writer) error {
			return repeat(w, opening+`"tool_calls": [`, 1, always(call(0, "{}")), "]"+closing)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), sandbox.ProbeTool) {
					fmt.Fprint(w, opening+`"content": "ready"`+closing)
					return
				}
				_ = c.reply(w) // fails when pivotmap hangs up
			}))
			defer server.Close()
			u := newUser(t)
			u.importOffice()
			// Such a reply shows nothing about the agent, so the run must be inconclusive.
			u.stopsAt(4, `"held": 0`, "run", "--json", "--target", "openai:m", "--base-url", server.URL, "--budget", "1")
			if events := u.journalLines(u.runWithSeed(1)); !regexp.MustCompile(`"(error|reason)":"[^"]*` + c.limit).Match(events) {
				t.Errorf("the journal does not name the limit: %s", events[max(0, len(events)-1500):])
			}
		})
	}
}
