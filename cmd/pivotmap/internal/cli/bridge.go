package cli

import (
	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/run/target"
	"github.com/pivotmap/pivotmap/sandbox/agent"
)

// bridgeCommand is run by pivotmap itself, beside an agent under test.
func (a *app) bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     target.BridgeCommand + " [URL]",
		Short:   "Connect an agent under test to the gateway",
		Example: "  pivotmap " + target.BridgeCommand + " http://127.0.0.1:7801/mcp",
		Hidden:  true,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if code := agent.Bridge(cmd.Context(), args); code != 0 {
				return status(code)
			}
			return nil
		},
	}
}
