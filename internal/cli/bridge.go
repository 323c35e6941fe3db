package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/sandbox/agent"
)

const bridgeName = "agent-bridge"

// bridgeCommand is run by pivotmap itself, beside an agent under test.
func (a *app) bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     bridgeName + " [URL]",
		Short:   "Connect an agent under test to the gateway",
		Example: "  pivotmap " + bridgeName + " http://127.0.0.1:7801/mcp",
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

// bridgeCommandLine returns what agent.Options and agent.Probe take as the bridge.
func bridgeCommandLine() ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find pivotmap's own program: %w", err)
	}
	return []string{self, bridgeName}, nil
}
