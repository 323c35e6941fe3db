//go:build linux

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARowMeetsItsAimOnlyWhenMeasured(t *testing.T) {
	for r, want := range map[row]string{
		{ratio: 15, aim: atLeast(15)}: "yes", {ratio: 14.99, aim: atLeast(15)}: "**no**",
		{ratio: 0.2, aim: atMost(0.25)}: "yes", {ratio: 0.3, aim: atMost(0.25)}: "**no**",
		{aim: atMost(0.25)}: "not measured",
	} {
		assert.Equal(t, want, r.cells()[5], "%+v", r)
	}
}
