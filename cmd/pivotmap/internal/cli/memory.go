package cli

import (
	"os"
	"runtime/debug"
)

// collectLess lets the heap grow by this percentage between collections, unless the user has set GOGC, and returns
// what undoes that. It suits a command through which much passes while little stays in memory.
func collectLess(percent int) (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(before) }
}
