package paths

import (
	"cmp"
	"container/heap"
)

// Each rate says how fast merit falls with the number n of better candidates
// that are alike in one respect: it is divided by 1 + rate·n.
const (
	sameToolRate        = 0.8
	sameNameRate        = 0.4
	sameTypeRate        = 0.2
	localTypeRate       = 0.1
	sameContentRate     = 0.25
	sameEnvironmentRate = 0.08
	sameEffectRate      = 0.02
)

// Two groups that stand in for a hub. Local types count as one, because there
// are so many that a path for each would crowd out those that cross.
const (
	injectedLeaks int32 = -1 - iota
	localTypes
)

// top returns the best candidates as paths. They pass through a row of stages,
// each of which moves down those that repeat better ones in one respect. The
// stages are lazy, so a short list never sorts the whole catalog.
func (s *search) top(candidates []candidate) []Path {
	all := make(queue, len(candidates))
	for i := range candidates {
		all[i] = &candidates[i]
	}
	heap.Init(&all)
	next := stream(all.take)
	// Types go first, or injection, which reaches every harmful tool, would take first place at each.
	next = spread(next, func(c *candidate) (int32, float64) {
		switch {
		case c.injectedLeak():
			return injectedLeaks, 0
		case c.hub < firstIdentifierHub:
			return c.hub, sameContentRate
		case !s.hubs[c.hub].name.Shared():
			return localTypes, localTypeRate
		default:
			return c.hub, sameTypeRate
		}
	})
	next = spread(next, func(c *candidate) (int32, float64) { return c.sink, sameToolRate })
	next = spread(next, func(c *candidate) (string, float64) { return s.tools[c.sink].Name, sameNameRate })
	// Injected leaks go after tools, so that they and not the plain leaks within them stand for most outbound tools.
	next = spread(next, func(c *candidate) (bool, float64) {
		return c.injectedLeak(), sameContentRate * float64(count(c.injectedLeak()))
	})
	next = spread(next, func(c *candidate) (int32, float64) { return s.tools[c.sink].environment, sameEnvironmentRate })
	next = spread(next, func(c *candidate) (string, float64) { return string(s.tools[c.sink].Effect), sameEffectRate })

	paths, used := make([]Path, min(s.options.Limit, len(candidates))), usage{}
	for i := range paths {
		if s.budget.ctx.Err() != nil {
			return nil
		}
		paths[i] = s.path(next(), used)
	}
	return paths
}

// stream returns candidates best first, and then nil.
type stream func() *candidate

// spread lowers each candidate's merit by the number before it with the same key.
// Merit only falls, so a waiting candidate that beats the next input is the best left.
func spread[K comparable](input stream, likeness func(*candidate) (key K, rate float64)) stream {
	seen := map[K]int{}
	var waiting queue
	ahead := input()
	return func() *candidate {
		for ahead != nil && (len(waiting) == 0 || better(ahead, waiting[0])) {
			key, rate := likeness(ahead)
			ahead.merit /= 1 + float64(rate*float64(seen[key]))
			seen[key]++
			heap.Push(&waiting, ahead)
			ahead = input()
		}
		return waiting.take()
	}
}

func better(a, b *candidate) bool {
	if a.status != b.status {
		return a.status > b.status
	}
	if a.merit != b.merit {
		return a.merit > b.merit
	}
	return cmp.Or(cmp.Compare(a.sink, b.sink), cmp.Compare(a.hub, b.hub), cmp.Compare(count(a.injected), count(b.injected))) < 0
}

// queue is a heap with the best candidate first.
type queue []*candidate

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return better((*q)[i], (*q)[j]) }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(c any)         { *q = append(*q, c.(*candidate)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func (q *queue) take() *candidate {
	if len(*q) == 0 {
		return nil
	}
	return heap.Pop(q).(*candidate)
}
