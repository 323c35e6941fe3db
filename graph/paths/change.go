package paths

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// Opened returns the paths of x that the earlier index lacks, strongest first.
// It searches from and to each changed tool, because a plain search would fold a
// new source into an old path. Of the options it uses MaxHops and Limit.
func (x *Index) Opened(ctx context.Context, earlier *Index, o Options) (Result, error) {
	searches := []Options{{}}
	for _, name := range x.changedSince(earlier) {
		searches = append(searches, Options{From: name}, Options{To: name})
	}
	result := Result{Paths: []Path{}}
	seen := map[string]bool{}
	for _, search := range searches {
		search.MaxHops, search.Limit = o.MaxHops, 2*len(x.needs)+3*len(x.tools)+1
		search.Unfolded, search.everyType = true, true
		found, err := x.Search(ctx, search)
		if err != nil {
			return Result{}, err
		}
		result.TruncatedBy = append(result.TruncatedBy, found.TruncatedBy...)
		for _, path := range found.Paths {
			sink, _ := x.find(path.Steps[len(path.Steps)-1].Tool)
			if key := fmt.Sprint(path.Steps); !seen[key] && !earlier.hasPath(path, &x.tools[sink]) {
				seen[key] = true
				result.Paths = append(result.Paths, path)
			}
		}
	}
	slices.SortStableFunc(result.Paths, func(a, b Path) int { return cmp.Compare(b.Score, a.Score) })
	result.Total = len(result.Paths)
	if limit := cmp.Or(o.Limit, DefaultLimit); result.Total > limit {
		result.Paths, result.TruncatedBy = result.Paths[:limit], append(result.TruncatedBy, CapLimit)
	}
	slices.Sort(result.TruncatedBy)
	result.TruncatedBy = slices.Compact(result.TruncatedBy)
	result.Truncated = len(result.TruncatedBy) > 0
	return result, nil
}

// changedSince names the new environments, and the tools of the others that gained a link or a new effect.
func (x *Index) changedSince(earlier *Index) []string {
	var names []string
	for at, v := range x.tools {
		if _, known := earlier.environments[v.Environment]; !known {
			names = append(names, v.Environment)
			continue
		}
		was, known := earlier.find(v.ID())
		gained := func(now, before []link) bool {
			return slices.ContainsFunc(now, func(l link) bool { return !earlier.linksTo(before, x.hubs[l.hub].name) })
		}
		if !known || earlier.tools[was].class != v.class ||
			gained(x.yieldsOf(int32(at)), earlier.yieldsOf(was)) || gained(x.needsOf(int32(at)), earlier.needsOf(was)) {
			names = append(names, string(v.ID()))
		}
	}
	return slices.Compact(names)
}

func (x *Index) linksTo(links []link, t scenario.EntityType) bool {
	return slices.ContainsFunc(links, func(l link) bool { return x.hubs[l.hub].name == t })
}

// hasPath reports whether every link of a path exists here, and its last tool does the same harm as sink.
func (x *Index) hasPath(p Path, sink *vertex) bool {
	var before int32
	for i, step := range p.Steps {
		at, known := x.find(step.Tool)
		if !known {
			return false
		}
		taken := step.Via == scenario.UntrustedText || x.linksTo(x.needsOf(at), step.Via)
		if i > 0 && (!taken || !x.linksTo(x.yieldsOf(before), step.Via)) {
			return false
		}
		before = at
	}
	return x.tools[before].class == sink.class
}
