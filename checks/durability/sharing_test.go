package durability

import (
	"fmt"
	"slices"
	"testing"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/neo4j/neo4jtest"
	"github.com/pivotmap/pivotmap/taxonomy"
)

func TestProcessesShareAWorkspace(t *testing.T) {
	u := newUser(t)
	workTogether(u, u)
}

func TestWorkspacesShareANeo4j(t *testing.T) {
	first, second := newUser(t), newUser(t)
	first.neo4j = neo4jtest.Config(t).URL
	second.neo4j = first.neo4j
	workTogether(first, second)
}

func renameJob(u user, id string) job {
	name := "Our word for " + id
	return job{args: []string{"taxonomy", "rename", id, name}, whole: func(s *graph.Snapshot) {
		trees, err := taxonomy.Read(s)
		u.check(err)
		if c, _ := trees.Concept(id); c.Name != name {
			u.Errorf("the renaming of %s was lost: it is called %q", id, c.Name)
		}
	}}
}

// workTogether has both users start at once on an empty graph, and then write in every way at once.
func workTogether(first, second user) {
	jobs := atOnce([]user{first, second}, func(u user, n int) []job { return []job{importJob(u, n), importJob(u, n+2)} })
	first.importOffice()
	concepts := taxonomy.Starter().Leaves(taxonomy.Dimensions()[0])
	jobs = append(jobs, atOnce([]user{first, second}, func(u user, n int) []job {
		backup := job{args: []string{"backup", fmt.Sprint(n, ".zip")}, whole: func(*graph.Snapshot) {}}
		return []job{importJob(u, n+4), renameJob(u, concepts[n].ID), runJob(u, n), ingestJob(u, n), renameJob(u, concepts[n+2].ID), backup}
	})...)
	first.healthy(jobs...)
	second.healthy(jobs...)

	// A backup made amid the writers holds all that came before it.
	restored := newUser(first.T)
	restored.do("restore", first.dir+"/0.zip")
	restored.healthy(jobs[:4]...)
}

func atOnce(users []user, jobsOf func(u user, n int) []job) []job {
	planned := make([][]job, len(users))
	for n, u := range users {
		planned[n] = jobsOf(u, n)
	}
	var running []*process
	for i := range planned[0] {
		for n, u := range users {
			running = append(running, u.start(planned[n][i].args...))
		}
	}
	for _, p := range running {
		if !p.acknowledged() {
			users[0].Error(p)
		}
	}
	return slices.Concat(planned...)
}
