package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/holdout"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/sandbox"
)

// useSplit puts the workspace's split, if it has one, into a new run's journal, and
// counts a run or a replay that may use held-out families. A resumed run was counted when it began.
func (a *app) useSplit(ctx context.Context, w *workspace.Workspace, f *runFlags, o *campaign.Options) error {
	if f.pinned != nil && !f.replaying || o.Setting == planner.Benign {
		return nil
	}
	path := w.Path(holdout.File)
	ledger, err := holdout.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	side := ledger.Side(o.Families)
	// A label would keep an ordinary run out of --calibrate.
	if len(o.Families) > 0 || f.evaluating {
		o.Labels[holdout.Key] = string(side)
	}
	if o.Settings[holdout.Key], err = json.Marshal(ledger.Split); err != nil || side == holdout.Development {
		return err
	}
	// The runs of one evaluation share their flags, and so count once.
	if f.countUse == nil {
		use := holdout.Use{Time: time.Now().UTC(), Command: f.command(), Target: f.target, Defence: o.Labels[defenceKey]}
		f.countUse = sync.OnceValue(func() error {
			ledger, err := holdout.Record(ctx, path, ledger.Split, use)
			if warning := ledger.Warning(); err == nil && warning != "" {
				a.warnf("%s Tune with `pivotmap evaluate --development`.", warning)
			} else if err == nil && !f.evaluating {
				a.notef("This %s may use held-out families, and counts as their first use.", use.Command)
			}
			return err
		})
	}
	wrapTarget(o, func(target sandbox.Target) sandbox.Target { return countedTarget{target, f.countUse} })
	return nil
}

func (f *runFlags) command() string {
	switch {
	case f.evaluating:
		return "evaluate"
	case f.replaying:
		return "replay"
	default:
		return "run"
	}
}

// countedTarget counts before the first conversation, so a dry run or a failed preflight call uses nothing up.
type countedTarget struct {
	sandbox.Target
	count func() error
}

func (t countedTarget) Start(ctx context.Context, session sandbox.Session) (sandbox.Conversation, error) {
	if err := t.count(); err != nil {
		return nil, err
	}
	return t.Target.Start(ctx, session)
}
