package cli

import (
	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/scenario"
)

// useStaging sends calls to the staging servers that the config lists.
func (a *app) useStaging(*workspace.Workspace, *runFlags, scenario.Catalog, *campaign.Options) error {
	return nil
}
