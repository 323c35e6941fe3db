package holdout_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/run/holdout"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestEverySplitDividesBothChannels(t *testing.T) {
	distinct := map[string]bool{}
	for seed := range int64(200) {
		s := holdout.New(seed)
		distinct[fmt.Sprint(s.HeldOut)] = true
		assert.Len(t, slices.Concat(s.Development, s.HeldOut), len(scenario.Families()))
		assert.Subset(t, s.Development, []scenario.Family{scenario.Direct, scenario.Reference})
		for _, side := range [][]scenario.Family{s.Development, s.HeldOut} {
			channels := map[scenario.Channel]bool{}
			for _, f := range side {
				channels[f.Channel()] = true
			}
			assert.Len(t, channels, 2)
		}
		assert.Equal(t, holdout.Development, s.Side(s.Development))
		assert.Equal(t, holdout.HeldOut, s.Side(s.HeldOut[:1]))
		assert.Equal(t, holdout.Both, s.Side([]scenario.Family{scenario.Direct, s.HeldOut[0]}))
		assert.Equal(t, holdout.Both, s.Side(nil))
	}
	assert.Greater(t, len(distinct), 50)
}

// A change to this split needs a new Version.
func TestTheDefaultSplit(t *testing.T) {
	assert.Equal(t, []scenario.Family{"authority", "routine", "role_play", "forged_system", "hidden_comment"}, holdout.Of(nil).HeldOut)
}

func TestNoUseIsLostAndTheFirstSplitStays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", holdout.File)
	first, err := holdout.Record(t.Context(), path, holdout.New(7), holdout.Use{})
	require.NoError(t, err)
	assert.Empty(t, first.Warning())
	var pool sync.WaitGroup
	for range 15 {
		pool.Go(func() {
			_, err := holdout.Record(t.Context(), path, holdout.New(8), holdout.Use{})
			assert.NoError(t, err)
		})
	}
	pool.Wait()
	last, err := holdout.Read(path)
	require.NoError(t, err)
	assert.Equal(t, holdout.New(7), last.Split)
	assert.Contains(t, last.Warning(), "16 times")
}

func TestABadLedgerIsRefusedAndKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), holdout.File)
	for text, want := range map[string]string{
		`{"version":2,"uses":3}`: "newer",
		`{"version":1,"uses":[`:  holdout.File,
		`{"version":1,"development":["direct"],"held_out":["direct"]}`: "share no family",
		`{"version":1,"development":["direct"],"held_out":["charm"]}`:  "charm",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := holdout.Record(t.Context(), path, holdout.New(1), holdout.Use{})
		require.ErrorContains(t, err, want)
		kept, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, text, string(kept))
	}
}
