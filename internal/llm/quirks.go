package llm

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// quirks are the changes to our requests that one server has asked for. None
// changes what the user configured: a rejected temperature stays an error.
type quirks uint32

const (
	withoutSeed quirks = 1 << iota
	// withoutInclude is for models that have no encrypted reasoning to include.
	withoutInclude
	// otherCapName swaps max_tokens and max_completion_tokens.
	otherCapName
)

// adapt reports whether a request that failed is worth making again, because the
// error names a field that can be left out or renamed. Used is what the request was made with.
func (e *endpoint) adapt(err error, request []byte, used quirks) bool {
	failed, ok := errors.AsType[*requestError](err)
	if !ok || failed.kind != permanent || failed.status != http.StatusBadRequest && failed.status != http.StatusUnprocessableEntity {
		return false
	}
	text := strings.ToLower(readable(failed.body))
	// A cap that is only too large keeps its name, since the server might ignore the other.
	unknown := containsAny(text, "unsupported", "not support", "unknown", "unrecogni", "unexpected", "forbidden",
		"not permitted", "not allowed", "not accept", "not take", "instead")
	for _, c := range []struct {
		field, change string
		quirk         quirks
		applies       bool
	}{
		{"seed", "leave it out", withoutSeed, true},
		{"include", "leave it out", withoutInclude, unknown},
		{"max_tokens", "call it max_completion_tokens", otherCapName, unknown && e.provider.api == ChatAPI},
		{"max_completion_tokens", "call it max_tokens", otherCapName, unknown},
	} {
		if c.applies && used&c.quirk == 0 && gjson.GetBytes(request, c.field).Exists() && regexp.MustCompile(`\b`+c.field+`\b`).MatchString(text) {
			if before := quirks(e.quirks.Or(uint32(c.quirk))); before&c.quirk == 0 && e.cfg.Warn != nil {
				e.cfg.Warn("%s: the server does not take the field %s, so requests now %s", e.cfg.Spec, c.field, c.change)
			}
			return true
		}
	}
	return false
}
