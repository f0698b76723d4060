package main

import (
	"context"
	"fmt"

	"ecsodus/pkg/run"
)

type downloadCmd struct {
	Name  string `arg:"" name:"run" help:"The run's name."`
	Dir   string `arg:"" help:"The folder to write to."`
	Force bool   `help:"Replace files that were edited, or that ecsodus did not write."`

	workflowFlag
}

func (*downloadCmd) Help() string {
	return `It works while the run goes on. Download again for what came later.

Example:

  ecsodus download shop-20260105-093000-k3qa shop/`
}

func (c *downloadCmd) Run(ctx context.Context, out *console, d *deployment) error {
	// The artefacts outlive the execution, which Step Functions forgets after 90 days.
	files, err := d.bucket.Folder(ctx, run.RunsFolder+"/"+c.Name)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		if _, err := d.execution(ctx, c.Name); err != nil {
			return err
		}
		return fmt.Errorf("run %s has no artefacts yet.\n  See where it is with: %s", c.Name, d.command("status", c.Name))
	}
	if err := (folder{dir: c.Dir, force: c.Force, download: true}).update(out, files); err != nil {
		return err
	}
	return out.printf("Wrote the artefacts of %s to %s.\n", c.Name, c.Dir)
}
