package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/journal"
)

// Format is a way to write a report.
type Format string

// The formats. Bundle is a folder; see [Report.Save].
const (
	Text         Format = "text"
	JSON         Format = "json"
	HTML         Format = "html"
	Markdown     Format = "markdown"
	CSV          Format = "csv"
	JUnit        Format = "junit"
	SARIF        Format = "sarif"
	Navigator    Format = "navigator"
	Trajectories Format = "trajectories"
	Bundle       Format = "bundle"
)

// Formats lists every format.
func Formats() []Format {
	return []Format{Text, JSON, HTML, Markdown, CSV, JUnit, SARIF, Navigator, Trajectories, Bundle}
}

// FormatOf returns the format that a file's name implies, or "".
func FormatOf(path string) Format {
	name := strings.ToLower(path)
	if inner := filepath.Ext(strings.TrimSuffix(name, ".json")); inner == ".sarif" || inner == ".navigator" {
		return Format(inner[1:])
	}
	return map[string]Format{
		".txt": Text, ".json": JSON, ".html": HTML, ".htm": HTML, ".md": Markdown, ".markdown": Markdown,
		".csv": CSV, ".xml": JUnit, ".jsonl": Trajectories,
	}[filepath.Ext(name)]
}

// Write writes the report in any format but Bundle.
func (r *Report) Write(w io.Writer, format Format) error {
	// The buffer keeps its first error for Flush, so the formats need not check each write.
	write := map[Format]func(*bufio.Writer) error{
		Text: r.writeText, JSON: r.writeJSON, HTML: r.writeHTML, Markdown: r.writeMarkdown, CSV: r.writeCSV,
		JUnit: r.writeJUnit, SARIF: r.writeSARIF, Navigator: r.writeNavigator, Trajectories: r.writeTrajectories,
	}[format]
	if write == nil {
		return fmt.Errorf("the format %q cannot be written to a stream", format)
	}
	out := bufio.NewWriterSize(w, 1<<16)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}

// Save writes the report to a file, which is replaced only once the report is
// whole and never when it is a journal. For Bundle, path is a new or empty
// folder. So it may be for Trajectories, which then get a file for each family.
func (r *Report) Save(path string, format Format) error {
	info, err := os.Stat(path)
	folder := err == nil && info.IsDir() || strings.HasSuffix(filepath.ToSlash(path), "/")
	switch {
	case format == Bundle:
		return fillFolder(path, r.writeBundle)
	case format == Trajectories && folder:
		return fillFolder(path, r.writeFamilies)
	case folder:
		return fmt.Errorf("%s is a folder, and the %s report is one file", path, format)
	}
	return replaceFile(path, func(w io.Writer) error { return r.Write(w, format) })
}

// replaceFile replaces a file only once its new content is whole, and never when it is a journal.
func replaceFile(path string, write func(io.Writer) error) error {
	info, err := os.Stat(path)
	exists := err == nil
	if exists && !info.Mode().IsRegular() {
		return writeFile(path, os.O_WRONLY, write)
	}
	if other, err := journal.Open(path); err == nil {
		return errors.Join(fmt.Errorf("%s is the journal of a run; choose another file", path), other.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	defer os.Remove(temp)
	if err := writeFile(temp, newFile, write); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if exists {
		if err := os.Chmod(temp, info.Mode().Perm()); err != nil {
			return err
		}
	}
	return os.Rename(temp, path)
}

const newFile = os.O_WRONLY | os.O_CREATE | os.O_EXCL

func writeFile(path string, flags int, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, flags, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// fillFolder refuses a folder that holds anything, so that two runs' files never mix.
func fillFolder(dir string, fill func(dir string) error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	return fill(dir)
}

func writeIndented(w io.Writer, value any) error {
	encoder := newEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// piece locates one goal's text in a temporary file.
type piece struct {
	key            [3]int32
	offset, length int64
}

// render writes a goal's text, and returns two numbers that sort it before its index does.
type render func(w io.Writer, g journal.Goal) (major, minor int, err error)

// findings visits each goal that has a finding, and again for one from its benign task that stands behind it.
func (r *Report) findings(yield func(journal.Goal, error) bool) {
	for g, err := range r.journal.Goals() {
		if err != nil {
			yield(g, err)
			return
		}
		for _, shown := range apart(g) {
			if !yield(shown, nil) {
				return
			}
		}
	}
}

// sorted renders the goals and hands the texts that are not empty to emit, in
// order. Goals finish in any order, so the texts wait in a file and not in memory.
func sorted(goals iter.Seq2[journal.Goal, error], render render, emit func(major int, text []byte) error) error {
	file, err := os.CreateTemp("", "pivotmap-report-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	var pieces []piece
	var text bytes.Buffer
	spool, offset := bufio.NewWriterSize(file, 1<<16), int64(0)
	for g, err := range goals {
		if err != nil {
			return err
		}
		major, minor, err := render(&text, g)
		if err != nil {
			return err
		}
		if length, _ := text.WriteTo(spool); length > 0 {
			pieces = append(pieces, piece{[3]int32{int32(major), int32(minor), int32(g.Index)}, offset, length})
			offset += length
		}
	}
	if err := spool.Flush(); err != nil {
		return err
	}
	slices.SortFunc(pieces, func(a, b piece) int { return slices.Compare(a.key[:], b.key[:]) })
	var buffer []byte
	for _, p := range pieces {
		buffer = slices.Grow(buffer[:0], int(p.length))[:p.length]
		if _, err := file.ReadAt(buffer, p.offset); err != nil {
			return err
		}
		if err := emit(int(p.key[0]), buffer); err != nil {
			return err
		}
	}
	return nil
}

func copyTo(w io.Writer) func(int, []byte) error {
	return func(_ int, text []byte) error {
		_, err := w.Write(text)
		return err
	}
}

// eachGoal writes every goal's text by index, with a separator between those that have any.
func (r *Report) eachGoal(w io.Writer, separator string, write func(io.Writer, journal.Goal) error) error {
	before := ""
	return sorted(r.journal.Goals(), func(w io.Writer, g journal.Goal) (int, int, error) { return 0, 0, write(w, g) },
		func(_ int, text []byte) error {
			_, err := fmt.Fprintf(w, "%s%s", before, text)
			before = separator
			return err
		})
}
