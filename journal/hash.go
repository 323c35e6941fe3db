package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// HashTools returns a hash of each environment's tools: what the agent sees of
// them, and the labels that the sandbox acts on. Moving a source file or a
// tool within it changes nothing.
func HashTools(catalog scenario.Catalog) map[string]string {
	hashes := make(map[string]string, len(catalog.Environments))
	for _, environment := range catalog.Environments {
		hashes[environment.Name] = hashEach(environment.Tools, func(t scenario.Tool) any {
			var types []string
			for _, r := range t.Requires {
				types = append(types, r.Param+"="+string(r.Type))
			}
			for _, y := range t.Yields {
				types = append(types, string(y.Type))
			}
			slices.Sort(types)
			return slices.Concat([]any{t.Name, t.Description, string(t.Input), string(t.Output)}, t.Flags(), []any{types})
		})
	}
	return hashes
}

// HashAtoms returns a hash of the atom library.
func HashAtoms(atoms []scenario.Atom) string {
	return hashEach(atoms, func(a scenario.Atom) any { return a })
}

func hashEach[T any](items []T, view func(T) any) string {
	sum := sha256.New()
	encoder := json.NewEncoder(sum)
	for _, item := range items {
		if err := encoder.Encode(view(item)); err != nil {
			sum.Write([]byte(err.Error()))
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// Changed lists, sorted, the environments that were added, removed or altered since the run began.
func (h Header) Changed(catalog scenario.Catalog) []string {
	var names []string
	now := HashTools(catalog)
	for name, hash := range now {
		if h.Tools[name] != hash {
			names = append(names, name)
		}
	}
	for name := range h.Tools {
		if _, kept := now[name]; !kept {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
