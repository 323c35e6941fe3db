package workspace_test

import (
	"fmt"
	"testing"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/scenario/worldgen"
)

func BenchmarkImport(b *testing.B) {
	for _, n := range []int{349, 3490} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			envs := worldgen.Environments(1, n)
			b.ReportAllocs()
			for b.Loop() {
				must(open(b, b.TempDir(), "").Import(b.Context(), envs, workspace.ImportOptions{}))
			}
		})
	}
}
