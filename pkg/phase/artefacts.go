package phase

import (
	"context"
	"errors"
	"maps"

	"ecsodus/pkg/fate"
	"ecsodus/pkg/gate"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/run"
	"ecsodus/pkg/store"
)

func (c *call) key(name string) string { return run.Key(c.Run, name) }

// pin stores an artefact, and notes its digest for the steps and the approvals that follow.
func (c *call) pin(ctx context.Context, name string, data []byte) error {
	c.note(name, run.Digest(data))
	return c.bucket.Put(ctx, c.key(name), data)
}

func (c *call) note(name, digest string) {
	digests := map[string]string{}
	maps.Copy(digests, c.Digests)
	digests[name] = digest
	c.Digests = digests
}

func (c *call) pinDocument(ctx context.Context, name string, doc any) error {
	data, err := store.Encode(doc)
	if err != nil {
		return err
	}
	return c.pin(ctx, name, data)
}

// artefact returns an artefact if it is still what an earlier step wrote.
func (c *call) artefact(ctx context.Context, name, digest string) ([]byte, error) {
	data, err := c.bucket.Get(ctx, c.key(name))
	if errors.Is(err, store.ErrMissing) || err == nil && run.Digest(data) != digest {
		return nil, refuse("The artefact %s was replaced or removed after the run wrote it.\n  Find out by whom in the bucket's versions, then start a new run.", name)
	}
	return data, err
}

func pinned[T any](ctx context.Context, c *call, name string, parse func([]byte) (*T, error)) (*T, error) {
	data, err := c.artefact(ctx, name, c.Digests[name])
	if err != nil {
		return nil, err
	}
	return parse(data)
}

func decode[T any](data []byte) (*T, error) {
	doc := new(T)
	return doc, store.Decode(data, doc)
}

func (c *call) inventory(ctx context.Context) (*inventory.Inventory, error) {
	return pinned(ctx, c, run.InventoryFile, inventory.Parse)
}

func (c *call) fates(ctx context.Context) (*fate.Plan, error) {
	return pinned(ctx, c, run.FatesFile, decode[fate.Plan])
}

func (c *call) manifest(ctx context.Context) (*gate.Manifest, error) {
	return pinned(ctx, c, run.ManifestFile, gate.ParseManifest)
}

// assessed is what the run found and what it means to do.
type assessed struct {
	inventory *inventory.Inventory
	manifest  *gate.Manifest
}

func (c *call) assessed(ctx context.Context) (a assessed, err error) {
	if a.inventory, err = c.inventory(ctx); err != nil {
		return a, err
	}
	a.manifest, err = c.manifest(ctx)
	return a, err
}

func (c *call) record(ctx context.Context) (*store.Record, error) {
	return c.bucket.Record(ctx, c.Input.Account, c.Input.App)
}

// terraform returns a root's files from a run's artefacts, if they are still what was generated.
func (c *call) terraform(ctx context.Context, runName string, root gate.Root) (map[string][]byte, error) {
	files, err := c.bucket.Folder(ctx, run.Key(runName, run.TerraformFolder(root.Name)))
	if err == nil && run.FolderDigest(files) != root.Digest {
		return nil, refuse("The Terraform of root %s among the artefacts of run %s was changed after it was generated.\n"+
			"  Restore it from the bucket's versions, then start a new run.", root.Name, runName)
	}
	return files, err
}

// terraformOf is terraform for several roots of this run.
func (c *call) terraformOf(ctx context.Context, roots []gate.Root) ([]map[string][]byte, error) {
	return together(roots, func(root gate.Root) (map[string][]byte, error) { return c.terraform(ctx, c.Run, root) })
}
