package literature

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/text/unicode/norm"

	"github.com/pivotmap/pivotmap/internal/textfile"
)

const (
	pdfTimeout = 2 * time.Minute
	// pdfMemoryPages is 1 GiB in WebAssembly pages.
	pdfMemoryPages = 1 << 14
	// A scan may carry a stamp or page numbers as text, but no more than this a page.
	scanLettersPerPage = 20
	// pdfHyphen is what PDFium writes for a hyphen at the end of a line.
	pdfHyphen = "\x02"
)

// pdfEngine is PDFium in a WebAssembly sandbox that sees no files.
type pdfEngine struct {
	pool pdfium.Pool
}

func (e *pdfEngine) start(cacheDir string) (err error) {
	if e.pool != nil {
		return nil
	}
	runtime := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(pdfMemoryPages).WithCloseOnContextDone(true)
	// An unset FSConfig would mount the whole disk.
	config := webassembly.Config{MaxIdle: 1, MaxTotal: 1, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard}
	// A cache that cannot be used costs only time.
	if cacheDir != "" {
		if cache, err := wazero.NewCompilationCacheWithDir(cacheDir); err == nil {
			config.RuntimeConfig = runtime.WithCompilationCache(cache)
			e.pool, _ = webassembly.Init(config)
		}
	}
	if e.pool == nil {
		config.RuntimeConfig = runtime
		e.pool, err = webassembly.Init(config)
	}
	return err
}

func (e *pdfEngine) close() error {
	pool := e.pool
	if e.pool = nil; pool == nil {
		return nil
	}
	return pool.Close()
}

func startsAsPDF(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 5)
	_, err = io.ReadFull(file, head)
	return err == nil && string(head) == "%PDF-"
}

func loadPDF(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, textfile.WithoutPath(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("is not a regular file; save its content to a file first")
	case info.Size() > maxPDFBytes:
		return nil, fmt.Errorf("the PDF is larger than the limit of %d MiB", maxPDFBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err == nil && !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")) {
		err = errors.New("is not a PDF: it lacks the %PDF header, as a failed download does")
	}
	return data, textfile.WithoutPath(err)
}

type pdfDocument struct {
	title string
	pages []string
}

func (r *Reader) readPDF(ctx context.Context, b *Batch) {
	data, err := loadPDF(b.Origin)
	if err == nil {
		err = r.pdf.start(r.CacheDir)
	}
	var document pdfDocument
	if err == nil {
		document, err = r.pdf.extract(ctx, data)
	}
	if err != nil {
		b.faultf(0, "%w", err)
		return
	}
	text := strings.ReplaceAll(strings.Join(document.pages, "\n"), "\r\n", "\n")
	if countLetters(arxivStamp().ReplaceAllString(text, "")) < scanLettersPerPage*max(1, len(document.pages)) {
		b.faultf(0, "the PDF has no text layer, so it is probably a scan; run it through OCR first")
		return
	}
	title := oneLine(mendPDFText(document.title))
	if title == "" || len(title) > maxTitleBytes {
		title, _ = splitTitle(text)
	}
	body := oneLine(mendPDFText(withoutReferences(text)))
	b.addDocument(record{"title": title}, strings.TrimSpace(strings.TrimPrefix(body, title)), document.pages[0])
}

func countLetters(text string) (n int) {
	for _, r := range text {
		if unicode.IsLetter(r) {
			n++
		}
	}
	return n
}

var brokenWord = pattern(`\pL+` + pdfHyphen + `\s*\pL+`)

// mendPDFText spells out ligatures and joins words broken at line ends. A word
// keeps its hyphen when the text has it so elsewhere.
func mendPDFText(text string) string {
	text = norm.NFKC.String(strings.ReplaceAll(text, "\ufffe", pdfHyphen))
	hyphenated := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '-' && !unicode.IsLetter(r) }) {
		if strings.Contains(word, "-") {
			hyphenated[strings.ToLower(word)] = true
		}
	}
	return brokenWord().ReplaceAllStringFunc(text, func(word string) string {
		head, tail, _ := strings.Cut(word, pdfHyphen)
		if tail = strings.TrimSpace(tail); hyphenated[strings.ToLower(head+"-"+tail)] {
			return head + "-" + tail
		}
		return head + tail
	})
}

// extract gives each file an instance of its own, which a hostile file can only
// spoil for itself.
func (e *pdfEngine) extract(ctx context.Context, data []byte) (pdfDocument, error) {
	instance, err := e.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return pdfDocument{}, fmt.Errorf("the PDF engine did not start: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, pdfTimeout)
	defer cancel()
	killed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(killed)
		_ = instance.Kill()
	})
	document, err := readPages(instance, data)
	if !stop() {
		<-killed
		return document, fmt.Errorf("reading the PDF took longer than the limit of %v", pdfTimeout)
	}
	_ = instance.Close()
	return document, err
}

func readPages(instance pdfium.Pdfium, data []byte) (document pdfDocument, err error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	switch {
	case errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity):
		return document, errors.New("the PDF is encrypted; save a copy without the password")
	case err != nil:
		return document, fmt.Errorf("the PDF is damaged or cut short (%w)", err)
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	switch {
	case err != nil:
		return document, fmt.Errorf("the PDF is damaged (%w)", err)
	case count.PageCount > maxPDFPages:
		return document, fmt.Errorf("the PDF has %d pages, more than the limit of %d", count.PageCount, maxPDFPages)
	}
	size := 0
	for i := range count.PageCount {
		page, err := instance.GetPageText(&requests.GetPageText{Page: pageAt(opened.Document, i)})
		if err != nil {
			return document, fmt.Errorf("page %d of the PDF is damaged (%w)", i+1, err)
		}
		if size += len(page.Text); size > maxTextBytes {
			return document, errTooLong
		}
		document.pages = append(document.pages, page.Text)
	}
	document.title = largestPrint(instance, opened.Document)
	return document, nil
}

func pageAt(document references.FPDF_DOCUMENT, index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: index}}
}

// largestPrint returns the first run of upright text in the largest type on the
// first page, which is the title more often than the file's metadata is.
func largestPrint(instance pdfium.Pdfium, document references.FPDF_DOCUMENT) string {
	page, err := instance.GetPageTextStructured(&requests.GetPageTextStructured{
		Page: pageAt(document, 0), Mode: requests.GetPageTextStructuredModeChars, CollectFontInformation: true,
	})
	if err != nil {
		return ""
	}
	// Small capitals are about four fifths as tall as the capitals beside them.
	const sameLine = 0.79
	var title []byte
	largest, open := 0.0, false
	for _, char := range page.Chars {
		if strings.TrimSpace(char.Text) == "" || char.FontInformation == nil {
			if open {
				title = append(title, ' ')
			}
			continue
		}
		size := cmp.Or(char.FontInformation.RenderedSize, char.FontInformation.Size)
		upright := char.Angle < 0.5 || char.Angle > 5.8
		switch {
		case upright && size > largest*1.05 && (open || len(title) < 10 || size > largest*1.3) && countLetters(char.Text) > 0:
			title, largest, open = []byte(char.Text), size, true
		case open && upright && (size > largest*0.95 || size > largest*sameLine && strings.ToUpper(string(title)+char.Text) == string(title)+char.Text):
			title = append(title, char.Text...)
		default:
			open = false
		}
	}
	if countLetters(string(title)) < 4 {
		return ""
	}
	return string(title)
}
