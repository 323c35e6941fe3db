package label_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestARemarkOnAParameterIsNoPartOfItsType(t *testing.T) {
	labeler, err := label.New()
	require.NoError(t, err)
	for _, remark := range []string{"", " (mandatory)", " (required)", " (optional)", ", required"} {
		env, err := labeler.Label(scenario.Environment{Name: "shop", Tools: []scenario.Tool{{
			Environment: "shop", Name: "cancel_order",
			Input: []byte(`{"type": "object", "properties": {"id": {"type": "integer", "description": "ID of the order` + remark + `"}}}`),
		}}}, nil)
		require.NoError(t, err)
		require.Equal(t, scenario.EntityType("shop/order_id"), env.Tools[0].Requires[0].Type, remark)
	}
}
