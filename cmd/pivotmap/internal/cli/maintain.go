package cli

import "github.com/spf13/cobra"

func (a *app) maintenanceCommands() []*cobra.Command {
	return []*cobra.Command{a.doctorCommand(), a.backupCommand(), a.restoreCommand(), a.completionCommand(), a.versionCommand()}
}
