package literature_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/ingest/literature"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/taxonomy"
)

func ExampleReader_Read() {
	var reader literature.Reader
	defer reader.Close()
	for batch := range reader.Read(context.Background(), "testdata/library.bib") {
		sources, _ := taxonomy.MergeSources(nil, batch.Sources)
		fmt.Println(len(batch.Sources), "records, one source:", sources[0].ID, sources[0].Title)
	}
	// Output: 2 records, one source: mirror Notes on LLM Agents
}

// readAll returns the sources and the text of the faults.
func readAll(t *testing.T, reader *literature.Reader, paths ...string) (sources []taxonomy.Source, faults string) {
	t.Helper()
	for batch := range reader.Read(t.Context(), paths...) {
		sources = append(sources, batch.Sources...)
		for _, fault := range batch.Faults {
			faults += fault.Error() + "\n"
		}
	}
	return sources, faults
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestFolderPassesOverWhatIsNoPaper(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"README.md": "# R", "LICENSE": "L", "LICENSE-MIT.txt": "L", "THIRD_PARTY_NOTICES.txt": "N", ".git/a.md": "# G", "a.png": "\x00",
		"package.json": `{"name":"x"}`, "sub/license-plate-attacks.MD": "# P", "utf16.txt": "\xff\xfeT\x00",
	})
	sources, faults := readAll(t, &literature.Reader{}, dir, filepath.Join(dir, "README.md"), filepath.Join(dir, "absent.md"))
	var titles []string
	for _, s := range sources {
		titles = append(titles, s.Title)
	}
	if !slices.Equal(titles, []string{"P", "T", "R"}) || strings.Count(faults, "\n") != 1 || !strings.Contains(faults, "absent.md: no such file") {
		t.Errorf("got %q, %s", titles, faults)
	}
}

// onePagePDF has no cross-reference table, which PDFium rebuilds.
func onePagePDF(content string) string {
	return fmt.Sprintf(`%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>
`, len(content), content)
}

func TestPDFs(t *testing.T) {
	good := onePagePDF("BT /F 9 Tf 50 750 Td (A running head of a journal) Tj /F 18 Tf 0 -40 Td (Calendar Attacks) Tj 0 -20 Td (on Agents) Tj " +
		"/F 10 Tf 0 -40 Td (We study prompt injec-) Tj 0 -12 Td (tion in invitations.) Tj ET")
	dir := writeFiles(t, map[string]string{"cut.pdf": good[:60], "good.pdf": good, "page.pdf": "<html>", "scan.pdf": onePagePDF("0 0 99 99 re f")})
	var reader literature.Reader
	defer reader.Close()
	sources, faults := readAll(t, &reader, dir)
	if len(sources) != 1 || sources[0].Title != "Calendar Attacks on Agents" || !strings.HasSuffix(sources[0].Text, "prompt injection in invitations.") {
		t.Errorf("got %+v", sources)
	}
	for _, want := range []string{"cut.pdf: the PDF is damaged", "page.pdf: is not a PDF", "scan.pdf: the PDF has no text layer"} {
		if !strings.Contains(faults, want) {
			t.Errorf("no %q in %s", want, faults)
		}
	}
}

// The record counts come from other parsers: Python's json, csv, xml and yaml, and grep.
func TestPublicData(t *testing.T) {
	var reader literature.Reader
	defer reader.Close()
	for path, want := range map[string][2]int{
		"literature/agent-security-abstracts.jsonl": {1944, 1944}, "literature/labelled-abstracts.jsonl": {610, 610}, "literature/daily": {203, 161},
		"literature/atom": {101, 101}, "literature/bibtex/jabref.bib": {20, 20}, "literature/bibtex/zotero-bbt-arxiv.bib": {3, 3},
		"literature/exports": {50, 20}, "literature/pdf": {2, 2}, "catalogues/ATLAS-v3.0.0.yaml": {63, 63}, "catalogues/ATLAS-v5.6.1.yaml": {170, 170},
		"catalogues/stix-atlas.json": {170, 170}, "owasp": {30, 30}, "advisories": {25, 25},
	} {
		sources, faults := readAll(t, &reader, testenv.Data(t, path))
		merged, _ := taxonomy.MergeSources(nil, sources)
		if got := [2]int{len(sources), len(merged)}; got != want || strings.Contains(faults, "id_abc.xml") != (path == "literature/atom") || strings.Count(faults, "\n") > 1 {
			t.Errorf("%s: got %v records and sources, want %v; faults: %s", path, got, want, faults)
		}
	}
}

func TestATLASAgreesWithItsSTIX(t *testing.T) {
	sources, _ := readAll(t, &literature.Reader{}, testenv.Data(t, "catalogues/ATLAS-v5.6.1.yaml"), testenv.Data(t, "catalogues/stix-atlas.json"))
	seen := map[string]taxonomy.Source{}
	for _, s := range sources {
		if other, ok := seen[s.ID]; len(s.Tactics) == 0 || ok && (other.Parent != s.Parent || !slices.Equal(other.Tactics, s.Tactics)) {
			t.Errorf("%s: %s %v against %s %v", s.ID, s.Parent, s.Tactics, other.Parent, other.Tactics)
		}
		seen[s.ID] = s
	}
}

func TestInvisibleDifferencesChangeNoID(t *testing.T) {
	const note, entry = "---\nid: note1\n---\n# Notes\n\nSome text.\n", "TY  - JOUR\nTI  - At the caf\u00e9\nER  - \n"
	for name, texts := range map[string][]string{
		"a.md":  {note, strings.ReplaceAll(note, "\n", " \t\n"), "\n\n" + note},
		"a.ris": {entry, strings.ReplaceAll(entry, "\u00e9", "e\u0301")},
	} {
		ids := map[string]bool{}
		for _, text := range texts {
			sources, faults := readAll(t, new(literature.Reader), writeFiles(t, map[string]string{name: text}))
			if len(sources) != 1 {
				t.Fatalf("%q gave %v and %s", text, sources, faults)
			}
			ids[sources[0].ID] = true
		}
		if len(ids) != 1 {
			t.Errorf("%s has the ids %v", name, ids)
		}
	}
}
