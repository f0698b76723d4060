package store

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"

	"ecsodus/pkg/gate"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/run"
)

// Record is record.json: what has been handed off of one app, over all executions.
type Record struct {
	run.Format
	App     string       `json:"app"`
	Account string       `json:"account"`
	Roots   []RootRecord `json:"roots"`
	// ByHand lists the roots that were handed off with no run. Only what they own is known of them.
	ByHand []inventory.EarlierRoot `json:"byHand,omitempty"`

	etag string
}

// RootRecord is one root whose import has started.
type RootRecord struct {
	gate.Root
	Stage Stage `json:"stage"`
	// Run is the run whose artefacts hold the root's Terraform, and FinalRun the one with its final copy.
	Run      string                   `json:"run"`
	FinalRun string                   `json:"finalRun,omitempty"`
	State    run.Location             `json:"state"`
	Stacks   []inventory.EarlierStack `json:"stacks"`
	// An edited root's Terraform is among the artefacts of EditedRun, and Run has what was generated, with GeneratedDigest.
	EditedRun       string `json:"editedRun,omitempty"`
	GeneratedDigest string `json:"generatedDigest,omitempty"`
	// StateDigest is that of the state as the import left it. Another shows that the team has applied the root.
	StateDigest string `json:"stateDigest,omitempty"`
	// A root that was written again has the runs that wrote it before, and what has changed since the first.
	FormerRuns  []string `json:"formerRuns,omitempty"`
	Differences []string `json:"differences,omitempty"`
	// Former holds its earlier imports for as long as its state may.
	Former []gate.Import `json:"former,omitempty"`
}

// Earlier returns the root in the form that an inventory holds.
func (r RootRecord) Earlier() inventory.EarlierRoot {
	earlier := r.AsEarlier(r.Stacks)
	if r.Stage != Finished {
		earlier.Differences = r.Differences
	}
	return earlier
}

// Stage is how far a root has come.
type Stage string

// The stages, in order.
const (
	// Importing is recorded before the apply, so that no later run puts the same objects into a second state.
	Importing Stage = "importing"
	// Imported roots have passed the state and steady gates.
	Imported Stage = "imported"
	// Finished roots have no stacks left, and are the team's.
	Finished Stage = "finished"
)

// Record returns an app's record, which is empty before its first import.
func (b *Bucket) Record(ctx context.Context, account, app string) (*Record, error) {
	record := &Record{Format: run.Current(), App: app, Account: account}
	etag, err := b.load(ctx, run.AppKey(account, app, run.RecordFile), record)
	if unlessMissing(err) != nil {
		return nil, err
	}
	record.etag = etag
	return record, nil
}

// Apps names those of an account's apps that have a record here.
func (b *Bucket) Apps(ctx context.Context, account string) (names []string, err error) {
	keys, err := b.list(ctx, path.Join(run.AppsFolder, account)+"/")
	for _, key := range keys {
		if path.Base(key) == run.RecordFile {
			names = append(names, path.Base(path.Dir(key)))
		}
	}
	return names, err
}

// SaveRecord writes a record back, unless it has changed since it was read.
func (b *Bucket) SaveRecord(ctx context.Context, record *Record) error {
	key := run.AppKey(record.Account, record.App, run.RecordFile)
	conflict := b.replace(ctx, key, record.etag, record)
	if !errors.Is(conflict, ErrConflict) {
		return conflict
	}
	// A write whose answer was lost is sent again, and then conflicts with itself.
	stored, err := b.Get(ctx, key)
	if err != nil {
		return err
	}
	if written, err := Encode(record); err != nil || !bytes.Equal(stored, written) {
		return errors.Join(conflict, err)
	}
	return nil
}

// Root returns the named root, or nil.
func (r *Record) Root(name string) *RootRecord {
	i := slices.IndexFunc(r.Roots, func(root RootRecord) bool { return root.Name == name })
	if i < 0 {
		return nil
	}
	return &r.Roots[i]
}

// Set adds a root, or replaces the one of its name.
func (r *Record) Set(root RootRecord) {
	if known := r.Root(root.Name); known != nil {
		*known = root
		return
	}
	r.Roots = append(r.Roots, root)
}

// Earlier returns the roots that are imported, in the form that an inventory holds.
func (r *Record) Earlier() []inventory.EarlierRoot {
	roots := slices.Clone(r.ByHand)
	for _, root := range r.Roots {
		if root.Stage != Importing {
			roots = append(roots, root.Earlier())
		}
	}
	return roots
}
