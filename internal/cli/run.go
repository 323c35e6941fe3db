package cli

import "github.com/spf13/cobra"

func (a *app) testCommands() []*cobra.Command { return nil }
