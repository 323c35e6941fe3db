package cli

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/sandbox/enforce"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

// enforceKey names the policy among a journal's settings and labels.
const enforceKey = "enforce"

// usePolicy applies --enforce. A resumed run takes the policy from its journal,
// since `cut` may have rewritten the file.
func usePolicy(f *runFlags, catalog scenario.Catalog, o *campaign.Options) error {
	if f.enforce == "" {
		return nil
	}
	data := []byte(f.pinned[enforceKey])
	if data == nil || f.set.Changed(enforceKey) && f.replaying {
		var err error
		if data, err = textfile.Read(f.enforce, config.MaxSize); err != nil {
			return err
		}
	}
	policy, err := cut.ParsePolicy(f.enforce, data, catalog)
	if err != nil {
		return err
	}
	return enforcePolicy(policy, o)
}

func enforcePolicy(policy cut.Policy, o *campaign.Options) error {
	text, err := json.Marshal(policy)
	digest, controls := sha256.Sum256(text), enforce.New(policy.Controls)
	o.Settings[enforceKey], o.Labels[enforceKey] = text, fmt.Sprintf("%s (%x)", count(len(policy.Controls), "control"), digest[:4])
	o.Guard = func(scenario.Case) gateway.Guard { return controls.Guard() }
	return err
}
