package cli

import "github.com/spf13/cobra"

func (a *app) caseCommands() []*cobra.Command { return nil }
