package llmtest

import (
	"fmt"
	"slices"
)

// readAnswered reads a history in which each message must hold the results of
// exactly the calls in the one before it.
func readAnswered[M any](messages []M, into *Request, read func(M, *Request) (calls, results []string, err error)) error {
	var open []string
	for _, m := range messages {
		calls, results, err := read(m, into)
		if err != nil {
			return err
		}
		if !slices.Equal(open, results) {
			return fmt.Errorf("the results %q do not answer the calls %q", results, open)
		}
		open = calls
	}
	return nil
}
