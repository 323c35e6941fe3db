package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheSearchCarriesAValueAndAdapts(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, []string{"../executor/tools"}))
	require.Regexp(t, `(?s)^succeeded: .*\nrefused: .*X-1042.*\nsucceeded: .*: proven\n$`, out.String())
	require.ErrorContains(t, run(t.Context(), &out, nil), "found no path")
	require.ErrorContains(t, run(t.Context(), &out, []string{"absent.json"}), "absent.json")
}
