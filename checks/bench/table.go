//go:build linux

package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

// section is what one part found, and how.
type section struct {
	name, method string
	rows         []row
}

// row is one ratio. Its base is the peer, the ideal or the smaller world.
type row struct {
	measure, ours, base string
	// ratio is 0 when the base is missing.
	ratio float64
	aim   aim
}

// aim bounds a ratio from below, or from above when most is set.
type aim struct {
	bound float64
	most  bool
}

func atLeast(bound float64) aim { return aim{bound: bound} }
func atMost(bound float64) aim  { return aim{bound: bound, most: true} }

func (r row) cells() []string {
	sign, met := "≥", r.ratio >= r.aim.bound
	if r.aim.most {
		sign, met = "≤", r.ratio <= r.aim.bound
	}
	ratio, verdict := fmt.Sprintf("%.3g", r.ratio), "**no**"
	if r.ratio == 0 {
		ratio, verdict = "", "not measured"
	} else if met {
		verdict = "yes"
	}
	return []string{r.measure, r.ours, r.base, ratio, fmt.Sprintf("%s %g", sign, r.aim.bound), verdict}
}

func markdown(sections []section) string {
	table, methods := "| Measure | pivotmap | Against | Ratio | Aim | Met |\n|---|---|---|---|---|---|\n", "\n"
	for _, s := range sections {
		for _, r := range s.rows {
			table += "| " + strings.Join(r.cells(), " | ") + " |\n"
		}
		methods += fmt.Sprintf("- **%s.** %s\n", s.name, s.method)
	}
	return table + methods
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

func mebibytes(kibibytes int64) string { return fmt.Sprintf("%d MiB", kibibytes/1024) }

func ratio[T ~int64](a, b T) float64 { return float64(a) / float64(b) }

// procField returns the text after a prefix and a colon in a file of /proc.
func procField(file, prefix string) string {
	data, _ := os.ReadFile("/proc/" + file) // an unreadable file has no such line
	for line := range strings.Lines(string(data)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			return strings.Trim(rest, ": \t\n")
		}
	}
	return "unknown"
}

func load() string { return strings.Fields(procField("loadavg", ""))[0] }

func hardware() string {
	var memory int64
	_, _ = fmt.Sscan(procField("meminfo", "MemTotal"), &memory) // it stays 0 when unknown
	return fmt.Sprintf("%d cores of %s, %d GiB, linux/%s, %s", runtime.NumCPU(), procField("cpuinfo", "model name"), memory>>20, runtime.GOARCH, runtime.Version())
}
