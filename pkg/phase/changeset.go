package phase

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"ecsodus/pkg/copilot"
	"ecsodus/pkg/gate"
	"ecsodus/pkg/handoff"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/resume"
	"ecsodus/pkg/retain"
	"ecsodus/pkg/run"
)

// changeSets is changesets.json: the change sets that passed, which an approval then covers.
type changeSets struct {
	run.Format
	// IDs holds each change set's id, by its stack's path.
	IDs map[string]string `json:"ids"`
}

// ChangeSet uploads the patches, creates a change set for each stack and gates it, and diffs the
// StackSet's template. It executes nothing.
func ChangeSet(ctx context.Context, w *Workflow, state run.State) (run.State, error) {
	return w.step(ctx, run.StepChangeSet, state, (*call).changeSet)
}

func (c *call) changeSet(ctx context.Context) (run.Next, error) {
	if err := c.holdsLock(ctx); err != nil {
		return "", err
	}
	accounts := c.targets(run.RolePatch, run.RolePatch)
	if !c.Progress.Prepared {
		return c.publish(ctx, accounts)
	}
	a, err := c.assessed(ctx)
	if err != nil {
		return "", err
	}
	if set := a.manifest.StackSet; set != nil && set.URL != "" {
		if err := c.diffStackSet(ctx, a.manifest, a.inventory.StackSet.Template); err != nil {
			return "", err
		}
	}
	return c.reconcile(ctx, func() (bool, error) { return c.propose(ctx, accounts, a) })
}

// publish uploads the patches and writes the manifest again, since a parent's patch must name the
// version of its child's. It is a call of its own, so that a retry of what follows keeps these URLs.
func (c *call) publish(ctx context.Context, accounts targets) (run.Next, error) {
	inv, err := c.inventory(ctx)
	if err != nil {
		return "", err
	}
	options := c.options()
	// Two stacks can have the same patch, and then share one version of it.
	var uploads sync.Map
	options.Publish = func(bucket, key string, patch []byte) (string, error) {
		upload, _ := uploads.LoadOrStore(bucket+"/"+key, sync.OnceValues(func() (string, error) {
			return resume.Do(ctx, "upload "+bucket+"/"+key, func() (string, error) {
				return accounts.of(bucketPlace(inv, bucket)).Upload(ctx, bucket, key, patch)
			})
		}))
		return upload.(func() (string, error))()
	}
	bundle, err := handoff.Patches(inv, options)
	if err != nil {
		return "", err
	}
	manifest, files := bundle.Manifest, maps.Clone(bundle.Files)
	delete(files, run.ManifestFile)
	// Pausing takes the adopt approval, even when nothing else is left for it to cover.
	unpaused, err := accounts.unpaused(ctx, manifest.Pauses)
	if err != nil {
		return "", err
	}
	if len(files) == 0 && len(manifest.Roots) == 0 && len(unpaused) == 0 {
		if c.Input.StopAfter == run.StopAfterImport {
			return "", end(run.Succeeded, "Earlier runs have retained and imported all that is selected. Start a run without stopAfter to delete the stacks.")
		}
		return run.Skip, nil
	}
	if err := c.canBackUp(ctx, assessed{inv, manifest}); err != nil {
		return "", err
	}
	if err := c.bucket.PutFolder(ctx, c.key(""), files); err != nil {
		return "", err
	}
	c.Progress.Prepared = true
	return run.Again, c.pin(ctx, run.ManifestFile, bundle.Files[run.ManifestFile])
}

// bucketPlace says where an artifact bucket is. Those of all regions are in the app's account.
func bucketPlace(inv *inventory.Inventory, bucket string) inventory.Place {
	at := inventory.Place{Account: inv.Account, Region: inv.Region}
	for _, stack := range inv.Stacks {
		if inv.ArtifactBucket(stack.Region) == bucket {
			at.Region = stack.Region
		}
	}
	return at
}

func (c *call) changeSetName(stack gate.Stack) string {
	return run.Name(c.Execution, stack.ID, stack.URL)
}

// proposal is a change set that CloudFormation has worked out, after which it cannot be altered.
type proposal struct {
	ID     string
	Result gate.Result
}

func (c *call) propose(ctx context.Context, accounts targets, a assessed) (done bool, err error) {
	var paths []string
	for _, stack := range a.manifest.Proposed() {
		paths = append(paths, stack.Path)
	}
	proposals, err := advance(ctx, paths, func(path string) (none proposal, done bool, err error) {
		stack := *a.manifest.Stack(path)
		account, name := accounts.of(stack.Place), c.changeSetName(stack)
		set, err := account.ChangeSet(ctx, stack.ID, name)
		if err == nil && set == nil {
			err = a.createChangeSet(ctx, account, stack, name)
		}
		if err != nil || set == nil || set.Creating {
			return none, false, err
		}
		return proposal{set.ID, gate.ChangeSet(a.manifest, path, set.Documents...)}, true, nil
	})
	c.tally(ctx, "change sets created", len(proposals), len(paths))
	if err != nil || len(proposals) < len(paths) {
		return false, err
	}
	passed := changeSets{run.Current(), map[string]string{}}
	var results []gate.Result
	for _, path := range paths {
		passed.IDs[path], results = proposals[path].ID, append(results, proposals[path].Result)
	}
	if err := c.judge(ctx, results...); err != nil {
		return false, err
	}
	return true, c.pinDocument(ctx, run.ChangeSetsFile, passed)
}

// createChangeSet proposes a stack's patch, unless the stack has moved on: the patch would undo that.
func (a assessed) createChangeSet(ctx context.Context, account target, stack gate.Stack, name string) error {
	now, err := copilot.RecallStack(ctx, account.reader, stack.ID, a.inventory)
	if err != nil {
		return err
	}
	if change := a.obstacleIn(stack, now); change != "" {
		return changed(change)
	}
	return account.CreateChangeSet(ctx, a.inventory.Stack(stack.Path), name, stack.URL)
}

// diffStackSet applies the template diff gate, which is all that a StackSet can have: it has no change sets.
func (c *call) diffStackSet(ctx context.Context, manifest *gate.Manifest, deployed string) error {
	set := manifest.StackSet
	patched, err := c.artefact(ctx, set.File, set.PatchedDigest)
	if err != nil {
		return err
	}
	return c.judge(ctx, gate.TemplateDiff(set.Name, []byte(deployed), patched, retain.Options{MetadataFallback: manifest.MetadataFallback}))
}

// Withdraw deletes the change sets that an ending run has not executed, so that nobody else does.
// It leaves the state as it is.
func Withdraw(ctx context.Context, w *Workflow, state run.State) (run.State, error) {
	c := &call{Workflow: w, State: state}
	_, created := c.Digests[run.ChangeSetsFile]
	if !created && (c.Step != run.StepChangeSet || !c.Progress.Prepared) || c.Ending.Outcome == run.Succeeded {
		return state, nil
	}
	// The ending's mail matters more than this, so a failure is not retried.
	if err := c.withdraw(ctx); err != nil {
		slog.WarnContext(ctx, "change sets may be left", "error", err)
	}
	return state, nil
}

func (c *call) withdraw(ctx context.Context) error {
	manifest, err := c.manifest(ctx)
	if err != nil {
		return err
	}
	accounts := c.targets(run.RolePatch, run.RolePatch)
	var failures []error
	began := time.Now()
	for _, stack := range manifest.Proposed() {
		account := accounts.of(stack.Place)
		set, err := account.ChangeSet(ctx, stack.ID, c.changeSetName(stack))
		// CloudFormation will not delete one that it is still working out.
		for ; err == nil && set != nil && set.Creating && time.Since(began) < patience; time.Sleep(time.Second) {
			set, err = account.ChangeSet(ctx, stack.ID, c.changeSetName(stack))
		}
		if err == nil && set != nil && !set.Executed() && !set.Deleting {
			err = account.DeleteChangeSet(ctx, stack.ID, c.changeSetName(stack))
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
