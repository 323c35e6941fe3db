package cli
import "github.com/spf13/cobra"
func (a *app) proxyCommand() *cobra.Command { return &cobra.Command{Use:"proxy"} }
func (a *app) decideCommand() *cobra.Command { return &cobra.Command{Use:"decide"} }
