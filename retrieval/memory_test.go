package retrieval_test

import (
	"testing"

	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/retrieval/indextest"
)

func TestMemory(t *testing.T) {
	indextest.Run(t, func(*testing.T) retrieval.Index { return retrieval.NewMemory() })
}
