package paths

// queue is a heap with the best candidate first. Most of a search is spent in it,
// so it holds the sort keys itself and does not go through container/heap.
type queue []entry

type entry struct {
	merit float64
	// ending breaks ties: by tool, then by hub, then with injections last.
	ending    uint64
	candidate *candidate
	// band is the status, and within it whether the candidate is grave.
	band uint8
}

func entryOf(c *candidate) entry {
	return entry{c.merit, uint64(c.sink)<<32 | uint64(c.hub)<<1 | uint64(count(c.injected)), c, 2*uint8(c.status) + uint8(count(c.grave))}
}

func (a entry) before(b entry) bool {
	if a.band != b.band {
		return a.band > b.band
	}
	if a.merit != b.merit {
		return a.merit > b.merit
	}
	return a.ending < b.ending
}

// order makes a heap of entries in any order.
func (q *queue) order() {
	for i := len(*q)/2 - 1; i >= 0; i-- {
		siftDown(*q, i, (*q)[i])
	}
}

func (q *queue) put(c *candidate) {
	e, i := entryOf(c), len(*q)
	heap := append(*q, e)
	for ; i > 0 && e.before(heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i], *q = e, heap
}

// take removes the best candidate. It returns nil when there is none.
func (q *queue) take() *candidate {
	heap := *q
	if len(heap) == 0 {
		return nil
	}
	best, last := heap[0].candidate, len(heap)-1
	if *q = heap[:last]; last > 0 {
		siftDown(*q, 0, heap[last])
	}
	return best
}

// siftDown fills the place i, moving the entry down past all that come before it.
func siftDown(heap []entry, i int, e entry) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(e) {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = e
}
