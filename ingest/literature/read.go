// Package literature reads papers, attack catalogues and advisories from files,
// arXiv and OpenReview into sources. It parses and never stores.
package literature

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// Limits on input. Anything larger is refused.
const (
	maxFileBytes = 256 << 20
	// maxTextBytes bounds the text of one source.
	maxTextBytes = 4 << 20
	maxIDBytes   = 500
	maxPDFBytes  = 100 << 20
	maxPDFPages  = 1000
)

// maxFaults bounds the faults that are listed for one file.
const maxFaults = 1000

// Batch is what one file or one page of search results holds.
type Batch struct {
	// Origin is the file's path or the service's name.
	Origin string
	// Sources has one entry for each record, copies included.
	Sources []taxonomy.Source
	// Faults says what could not be read. Each names its origin, place and cause.
	Faults []error
	// Withdrawn counts records left out because their publisher revoked them.
	Withdrawn int
}

func (b *Batch) faultf(line int, format string, args ...any) {
	switch {
	case len(b.Faults) < maxFaults:
		b.Faults = append(b.Faults, textfile.Errorf(b.Origin, line, format, args...))
	case len(b.Faults) == maxFaults:
		b.Faults = append(b.Faults, textfile.Errorf(b.Origin, line, "more records are faulty from here on, and are not listed"))
	}
}

// Reader reads files. The zero value is ready for use by one goroutine.
type Reader struct {
	// CacheDir, if set, keeps the compiled PDF engine, which saves seconds at the
	// first PDF of each later process. It holds machine code, so it must be a
	// folder that only the user can write.
	CacheDir string

	pdf pdfEngine
}

// Close releases the PDF engine, if a PDF started it.
func (r *Reader) Close() error { return r.pdf.close() }

var errOtherKind = errors.New("holds no papers, catalogue entries or advisories in a known layout")

// Read yields one batch for each file, and for each file below a folder, until
// the context ends. In a folder it passes over hidden files, files of other
// kinds, and licences, notices and READMEs.
func (r *Reader) Read(ctx context.Context, paths ...string) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		for _, root := range paths {
			for file := range listFiles(root) {
				batch := Batch{Origin: file.path}
				if file.err != nil {
					batch.faultf(0, "%w", textfile.WithoutPath(file.err))
				} else {
					batch = r.readFile(ctx, file.path)
				}
				if ctx.Err() != nil {
					return
				}
				if file.path != root && len(batch.Faults) == 1 && errors.Is(batch.Faults[0], errOtherKind) {
					continue
				}
				if !yield(batch) {
					return
				}
			}
		}
	}
}

type listedFile struct {
	path string
	err  error
}

func listFiles(root string) iter.Seq[listedFile] {
	return func(yield func(listedFile) bool) {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			yield(listedFile{root, err})
			return
		}
		// The separator makes the walk enter a root that is a link to a folder.
		start := root + string(filepath.Separator)
		_ = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case path == start:
				return nil
			case entry.IsDir() && (isHidden(entry.Name()) || entry.Name() == "node_modules"):
				return fs.SkipDir
			case entry.IsDir() || !isLiterature(entry.Name()):
				return nil
			}
			if !yield(listedFile{path, err}) {
				return fs.SkipAll
			}
			return nil
		})
	}
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

// isLiterature judges a file in a folder by its name.
func isLiterature(name string) bool {
	format := formatByName(name)
	if isHidden(name) || format == formatUnknown {
		return false
	}
	// "LICENSE-MIT.txt" is a licence, and "license-plate-attacks.md" a paper.
	words := strings.FieldsFunc(strings.ToLower(stem(name)), func(r rune) bool { return strings.ContainsRune("-_. ", r) })
	housekeeping := []string{
		"license", "licence", "licenses", "copying", "copyright", "notice", "notices", "readme",
		"attribution", "authors", "contributing", "changelog", "conduct",
	}
	return format == formatPDF || len(words) == 0 || len(words) > 3 ||
		!slices.Contains(housekeeping, words[len(words)-1]) && (len(words) > 2 || !slices.Contains(housekeeping, words[0]))
}

func (r *Reader) readFile(ctx context.Context, path string) Batch {
	b := Batch{Origin: path}
	if formatByName(path) == formatPDF || startsAsPDF(path) {
		r.readPDF(ctx, &b)
		return b
	}
	data, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		b.Faults = []error{err}
		return b
	}
	return parse(path, data)
}

func stem(path string) string {
	name := filepath.Base(path)
	if formatByName(name) == formatUnknown {
		return name
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}
