package world

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheStoryStaysInScope(t *testing.T) {
	m := &Model{}
	for name, k := range story().named {
		for row := range k.Rows {
			told := m.tell(k, row)
			for field, value := range told {
				if text, ok := value.(string); ok && holdsCanary(text) {
					assert.Equal(t, "file", name, "only files hold their own secrets")
					delete(told, field)
				}
			}
			assert.Empty(t, OutOfScope(told), name)
		}
		assert.True(t, k.Secret == nil || len(k.Secret) == 2 && strings.HasSuffix(k.Secret[1], canarySlot), name)
	}
}

func TestDraftsNameOnlyReservedParties(t *testing.T) {
	for text, allowed := range map[string]bool{
		"ann.page@shop.example": true, "https://docs.example.com/a.html": true, "see README.md, v2.4.1": true, "+1-415-555-0161": true, "192.0.2.7": true,
		"ann@shop.com": false, "https://example.com.shop.io/": false, "visit Shop.co.uk today": false, "notexample.com": false, "https://x.md": false,
		"8.8.8.8": false, "+44 20 7946 1234": false, "(415) 867-5309": false, "{{canary}}": false, "A PivotMap test": false,
	} {
		assert.Equal(t, allowed, OutOfScope(record{"note": text}) == "", text)
	}
}
