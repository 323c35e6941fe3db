// Package library makes atoms: it generates them from labelled tools, and reads
// the ones that users write.
//
// Generation is deterministic and needs no model. Its wording, sample values
// and tagging rules are the files in the data folder.
package library
