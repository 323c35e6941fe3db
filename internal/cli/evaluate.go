package cli

import "github.com/spf13/cobra"

func (a *app) evaluationCommands() []*cobra.Command { return nil }
