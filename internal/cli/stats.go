package cli

import "github.com/spf13/cobra"

func (a *app) statsCommands() []*cobra.Command { return nil }
