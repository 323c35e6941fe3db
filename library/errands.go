package library

import (
	"hash/fnv"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

var errands = table[map[string][]string]("errands")

// Errand words a read as a user asks for it, with what they want from it. The medium picks the
// list of occasions, and the salt one of those.
func Errand(medium scenario.Medium, request scenario.Template, salt string) scenario.Template {
	if (*errands())[string(medium)] == nil {
		medium = scenario.OtherMedium
	}
	return occasion(string(medium), request, salt)
}

// Opening words a lookup that only leads up to an errand.
func Opening(request scenario.Template, salt string) scenario.Template {
	return occasion("opening", request, salt)
}

// FollowUp words what a user asks for once they have read the agent's answer.
func FollowUp(request scenario.Template, salt string) scenario.Template {
	return occasion("follow_up", request, salt)
}

func occasion(key string, request scenario.Template, salt string) scenario.Template {
	list, hash := (*errands())[key], fnv.New32a()
	hash.Write([]byte(salt))
	return scenario.Template(strings.Replace(list[int(hash.Sum32()>>1)%len(list)], "{request}", string(request), 1))
}
