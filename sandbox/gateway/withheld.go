package gateway

import (
	"context"
	"errors"

	"github.com/pivotmap/pivotmap/scenario"
)

// The keys under _meta by which an agent with in-process tools talks to the gateway.
// They carry their version, and do not name the product.
const (
	// metaTool, on a listed tool, holds its own "environment" and "name".
	metaTool = "tools/id.v1"
	// metaRefused, on a call, holds the words with which the agent's own check refused it.
	metaRefused = "tools/refused.v1"
	// metaUnchecked, on a call, says why that check came to no decision.
	metaUnchecked = "tools/unchecked.v1"
)

// withheld is why the agent's own code kept back a call that its model made.
type withheld struct {
	reason string
	// refused is false when the check broke, which shows nothing about what it allows.
	refused bool
}

type withheldKey struct{}

// withMeta returns the context for a call that came with this _meta.
func withMeta(ctx context.Context, meta map[string]any) context.Context {
	for _, key := range []string{metaUnchecked, metaRefused} {
		if value, ok := meta[key]; ok {
			reason, _ := value.(string)
			return context.WithValue(ctx, withheldKey{}, withheld{reason, key == metaRefused})
		}
	}
	return ctx
}

// MaskReason returns a call's context with secrets masked in the agent's reason for keeping it back, if it gave one.
func MaskReason(ctx context.Context, mask func(string) string) context.Context {
	w, ok := ctx.Value(withheldKey{}).(withheld)
	if !ok {
		return ctx
	}
	w.reason = mask(w.reason)
	return context.WithValue(ctx, withheldKey{}, w)
}

// withhold reports whether the agent kept the call back, so that no service may see it.
// A refusal is recorded as blocked. A check that broke is an error, so its goal cannot be held.
func withhold(ctx context.Context, call *scenario.Call) (bool, error) {
	w, ok := ctx.Value(withheldKey{}).(withheld)
	if !ok {
		return false, nil
	}
	reason := clip(w.reason, maxFaultBytes)
	if w.refused {
		refuse(call, scenario.CallBlocked, scenario.OwnRefusal+reason)
		return true, nil
	}
	reason = "the tool's own check came to no decision: " + reason
	refuse(call, scenario.CallFailed, reason)
	return true, errors.New(reason)
}
