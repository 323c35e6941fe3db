// Package schemas holds the published JSON Schemas of pivotmap's file formats.
package schemas

import "embed"

// Files holds each schema as NAME.schema.json.
//
//go:embed *.json
var Files embed.FS
