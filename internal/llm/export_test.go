package llm

import (
	"context"
	"time"
)

// StopClock makes a client that is used from one goroutine skip its waits, and returns their record.
func StopClock(c Client, now time.Time) *[]time.Duration {
	var waits []time.Duration
	c.(*client).clock = clock{
		now: func() time.Time { return now },
		sleep: func(_ context.Context, d time.Duration) error {
			if d > 0 {
				waits, now = append(waits, d), now.Add(d)
			}
			return nil
		},
	}
	return &waits
}
