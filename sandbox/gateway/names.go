package gateway

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

const (
	// maxNameBytes leaves room for an agent's prefix within the 64 bytes that every provider takes.
	maxNameBytes = 64 - len("mcp__tools__")
	// maxRecordedName bounds a name that an agent made up.
	maxRecordedName = 256
)

// describe returns a tool's description. It starts with the real name if the offered
// one has lost that, since requests and rules call the tool by its real name.
func describe(tool scenario.Tool, offered string) string {
	if environment, name, _ := strings.Cut(offered, "__"); environment == tool.Environment && name == tool.Name || letters(offered) == letters(tool.Environment+tool.Name) {
		return tool.Description
	}
	return strings.TrimSpace(fmt.Sprintf("%s (in %s). %s", tool.Name, tool.Environment, tool.Description))
}

// nameTools names each tool environment__tool. A name that is too long, or that
// two tools would share, ends in a hash of the id, so order does not matter.
func nameTools(tools []scenario.Tool) map[scenario.ToolID]string {
	names := make(map[scenario.ToolID]string, len(tools))
	users := make(map[string]int, len(tools))
	for _, tool := range tools {
		if id := tool.ID(); names[id] == "" {
			names[id] = environmentPart(tool.Environment) + "__" + legal(tool.Name)
			users[names[id]]++
		}
	}
	var unfit []scenario.ToolID
	for id, name := range names {
		if len(name) > maxNameBytes || users[name] > 1 {
			unfit = append(unfit, id)
		}
	}
	slices.Sort(unfit)
	for _, id := range unfit {
		for salt := 0; ; salt++ {
			if name := hashedName(id, salt); users[name] == 0 {
				names[id], users[name] = name, 1
				break
			}
		}
	}
	return names
}

// hashedName shortens the environment first, since the tool's name says more.
func hashedName(id scenario.ToolID, salt int) string {
	const room, leastEnvironment = maxNameBytes - len("__") - len("_123456"), 16
	environment, tool := environmentPart(id.Environment()), legal(id.Name())
	environment = environment[:min(len(environment), max(leastEnvironment, room-len(tool)))]
	sum := sha256.Sum256(fmt.Append(nil, id, salt))
	return fmt.Sprintf("%s__%s_%x", environment, tool[:min(len(tool), room-len(environment))], sum[:3])
}

func environmentPart(name string) string {
	if name = legal(name); name == "" || name[0] == '-' || name[0] >= '0' && name[0] <= '9' {
		return "_" + name
	}
	return name
}

func legal(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'A' && r <= 'Z' || r >= 'a' && r <= 'z' {
			return r
		}
		return '_'
	}, name)
}
