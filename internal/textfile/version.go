package textfile

import "fmt"

// NewerVersion returns the cause for refusing a file whose format came after the newest known.
func NewerVersion(found, newest int) error {
	return fmt.Errorf("format version %d is newer than this release reads (%d); upgrade pivotmap", found, newest)
}
