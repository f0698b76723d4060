package build

import (
	"context"
	"fmt"
	"path/filepath"

	"ecsodus/pkg/general"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/run"
	"ecsodus/pkg/tf"
)

// draft has the provider write imports, one account and region after another. It has no state, and stores no plan.
func (b *Builder) draft(ctx context.Context, drafts []run.JobDraft, scratch string) (map[string][]inventory.Generated, error) {
	generated, provider := map[string][]inventory.Generated{}, ""
	for i, d := range drafts {
		w := &workspace{JobRoot: d.JobRoot, Builder: b, dir: filepath.Join(scratch, fmt.Sprint(i))}
		err := w.holdSettings(ctx, d.Region)
		if err == nil && provider == "" {
			provider, err = w.install(ctx)
		}
		if err == nil {
			err = w.init(ctx, provider)
		}
		if err == nil {
			generated[d.Name], err = general.Settle(ctx, general.Folder{Terraform: w.terraform}, d.Imports)
		}
		if err != nil {
			return nil, fmt.Errorf("account %s in %s: %w", d.Account, d.Region, err)
		}
	}
	return generated, nil
}

// holdSettings makes the folder a root with the provider's settings alone.
func (w *workspace) holdSettings(ctx context.Context, region string) error {
	files, err := tf.Root{Account: w.Account, Region: region}.Render()
	if err != nil {
		return err
	}
	if files[overrideFile], err = w.override(); err != nil {
		return err
	}
	return w.hold(ctx, files)
}
