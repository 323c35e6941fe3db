package cli

import "github.com/spf13/cobra"

func (a *app) literatureCommands() []*cobra.Command { return nil }
