package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ecsodus/pkg/gate"
	"ecsodus/pkg/run"
)

// ErrTwoRecords means that two buckets disagree on what has been imported.
var ErrTwoRecords = errors.New("the app has two records")

// Inherit makes b, which is at here, the home of an app whose lock is in another bucket, if it has one there. It copies
// the record under that lock, with all that the record points to. Only then does the lock name its heir, so a run that
// follows it there never finds less than it left behind.
func (b *Bucket) Inherit(ctx context.Context, here run.Location, from *Bucket, s run.State, running Running) error {
	held, err := from.LockOf(ctx, s.Input)
	if err != nil || held.FormatVersion == 0 || held.Heir != nil && *held.Heir == here {
		return err
	}
	if err := from.Lock(ctx, s, time.Time{}, running); err != nil {
		return err
	}
	theirs, err := from.Record(ctx, s.Input.Account, s.Input.App)
	if err != nil {
		return err
	}
	ours, err := b.Record(ctx, s.Input.Account, s.Input.App)
	if err != nil {
		return err
	}
	for _, root := range ours.Roots {
		if same := theirs.Root(root.Name); same == nil || same.State != root.State {
			return fmt.Errorf("%w, and only that of %s has root %s", ErrTwoRecords, here.Bucket, root.Name)
		}
	}
	var runs []string
	for _, root := range theirs.Roots {
		runs = append(append(runs, root.FormerRuns...), root.Run, root.EditedRun, root.FinalRun)
		// The operator's HCL is in the inventory, and the root cannot be written again without it.
		if slices.ContainsFunc(root.Imports, func(imp gate.Import) bool { return imp.Supplied }) {
			if err := b.copyIfThere(ctx, from, run.Key(root.Run, run.InventoryFile)); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(runs))) {
		if err := b.copyRun(ctx, from, name); err != nil {
			return err
		}
	}
	if err := b.copyIfThere(ctx, from, run.AppKey(s.Input.Account, s.Input.App, run.HistoryFile)); err != nil {
		return err
	}
	theirs.etag = ours.etag
	if err := b.SaveRecord(ctx, theirs); err != nil {
		return err
	}
	if held, err = from.LockOf(ctx, s.Input); err != nil {
		return err
	}
	if held.Execution != s.Execution {
		return ErrLockLost
	}
	return from.replace(ctx, lockKey(s.Input), held.etag, Lock{Format: run.Current(), Heir: &here})
}

// copyRun copies those of a run's artefacts that later runs read or point to.
func (b *Bucket) copyRun(ctx context.Context, from *Bucket, name string) error {
	if name == "" {
		return nil
	}
	for _, folder := range []string{run.Key(name, run.TerraformFolder("")), run.Key(name, run.FinalFolder(""))} {
		files, err := from.Folder(ctx, folder)
		if err == nil {
			err = b.PutFolder(ctx, folder, files)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(b.copyIfThere(ctx, from, run.Key(name, run.BackupsFile)), b.copyIfThere(ctx, from, run.Key(name, run.RunFile)))
}

func (b *Bucket) copyIfThere(ctx context.Context, from *Bucket, key string) error {
	data, err := from.Get(ctx, key)
	if err != nil {
		return unlessMissing(err)
	}
	return b.Put(ctx, key, data)
}
