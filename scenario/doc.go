// Package scenario defines pivotmap's vocabulary as plain values: environments,
// tools, entity types, atoms, facts and verdicts, with their validation.
package scenario
