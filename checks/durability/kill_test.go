package durability

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestKills(t *testing.T) {
	const perWorkspace = 6
	kills := 12
	if text := os.Getenv("PIVOTMAP_TEST_KILLS"); text != "" {
		var err error
		if kills, err = strconv.Atoi(text); err != nil {
			t.Fatalf("PIVOTMAP_TEST_KILLS: %v", err)
		}
	}
	for done := 0; done < kills; done += perWorkspace {
		t.Run(strconv.Itoa(done), func(t *testing.T) {
			t.Parallel()
			k := killer{random: rand.New(rand.NewPCG(1, uint64(done))), took: map[string]time.Duration{}, landed: map[string]int{}}
			k.harass(newUser(t), min(perWorkspace, kills-done))
			t.Logf("kills by command: %v; %d came after the command had begun to write", k.landed, k.whileWriting)
		})
	}
}

type killer struct {
	random *rand.Rand
	// took is how long each command is thought to last.
	took         map[string]time.Duration
	landed       map[string]int
	whileWriting int
}

// harass kills that many commands in one workspace. A kill that comes too late does not count.
func (k *killer) harass(u user, kills int) {
	var jobs []job
	for n, landed := 0, 0; landed < kills; n++ {
		if n > 20*kills {
			u.Fatal("the commands end before they can be killed")
		}
		// The first kill may hit the making of the workspace, and runs need the office.
		if n == 1 {
			u.importOffice()
		}
		j := jobKinds[landed%len(jobKinds)](u, n)
		p := k.kill(u, j)
		if p.code() == -1 {
			landed++
		} else if !p.acknowledged() {
			u.Fatal(p)
		}
		u.healthy()
		j.recover(p)
		jobs = append(jobs, j)
	}
	u.healthy(jobs...)
}

// kill strikes at a random time, or, as writing is a small part of most commands, soon after a write.
func (k *killer) kill(u user, j job) *process {
	name, size := j.args[0], u.bytesStored()
	if k.took[name] == 0 {
		k.took[name] = 200 * time.Millisecond
	}
	wait, writes := time.Duration(k.random.Float64()*float64(k.took[name])), 0
	if k.random.IntN(3) > 0 {
		wait, writes = time.Duration(k.random.IntN(2000))*time.Microsecond, 1+k.random.IntN(3)
	}
	began, wrote := time.Now(), false
	p := u.start(j.args...)
	for writes > 0 && !p.endsWithin(time.Millisecond) {
		if now := u.bytesStored(); now != size {
			size, writes, wrote = now, writes-1, true
		}
	}
	if p.endsWithin(wait) {
		k.took[name] = time.Since(began)
	}
	wrote = wrote || u.bytesStored() != size
	_ = p.Process.Kill() // fails only if the process has ended
	if p.code() == -1 {
		k.landed[name]++
		k.took[name] += k.took[name] / 4
		if wrote {
			k.whileWriting++
		}
	}
	return p
}

func (p *process) endsWithin(wait time.Duration) bool {
	select {
	case <-p.ended:
		return true
	case <-time.After(wait):
		return false
	}
}

// bytesStored leaves out SQLite's shared memory, which readers make too.
func (u user) bytesStored() (total int64) {
	_ = filepath.WalkDir(u.workspace, func(path string, entry fs.DirEntry, err error) error {
		// Files come and go meanwhile.
		if err == nil && !entry.IsDir() && filepath.Ext(path) != ".db-shm" {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
