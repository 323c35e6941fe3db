// Command pivotmap finds out whether an LLM agent can be led from one of its
// tools to harm in another.
package main

import (
	"os"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
