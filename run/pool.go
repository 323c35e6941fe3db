package run

import (
	"context"
	"iter"
	"sync"
)

// each hands the items to a pool of workers until the context ends. An item waits until those of other waves are done.
func each[T any](ctx context.Context, workers int, items iter.Seq[T], wave func(T) int, work func(T)) {
	queue := make(chan T)
	var pool, playing sync.WaitGroup
	for range workers {
		pool.Go(func() {
			for item := range queue {
				if ctx.Err() == nil {
					work(item)
				}
				playing.Done()
			}
		})
	}
	current := 0
	for item := range items {
		if next := wave(item); next != current {
			playing.Wait()
			current = next
		}
		if ctx.Err() != nil {
			break
		}
		playing.Add(1)
		queue <- item
	}
	close(queue)
	pool.Wait()
}
