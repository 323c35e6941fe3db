package label

import "github.com/pivotmap/pivotmap/scenario"

// SharedTypes lists the types that the vocabulary defines.
func (l *Labeler) SharedTypes() []scenario.EntityType {
	names := make([]scenario.EntityType, len(l.lexicon.types))
	for i, t := range l.lexicon.types {
		names[i] = t.name
	}
	return names
}
