//go:build unix

package report

import (
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
)

// processorTime, unlike the clock, does not depend on what else the machine is doing.
func processorTime(b *testing.B) int64 {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// BenchmarkReport has ten times the turns in two ways: more goals, and longer goals.
func BenchmarkReport(b *testing.B) {
	for _, size := range []struct{ goals, turns int }{{100, 10}, {1000, 10}, {100, 100}} {
		path := fixture{goals: strings.Repeat("vahh", size.goals/4), refusals: size.turns - 2}.write(b)
		for _, format := range []Format{Text, HTML} {
			b.Run(fmt.Sprintf("%s/goals=%d/turns=%d", format, size.goals, size.turns), func(b *testing.B) {
				start := processorTime(b)
				for b.Loop() {
					r, err := Open(path, Options{})
					must(b, err)
					must(b, r.Write(io.Discard, format))
					must(b, r.Close())
				}
				b.ReportMetric(float64(processorTime(b)-start)/float64(b.N), "cpu-ns/op")
			})
		}
	}
}
