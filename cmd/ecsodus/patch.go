package main

import (
	"fmt"

	"ecsodus/pkg/retain"
	"ecsodus/pkg/textfile"
)

type patchCmd struct {
	Template         string `arg:"" help:"A CloudFormation template in YAML or JSON."`
	MetadataFallback bool   `help:"Also add an ecsodus:retain Metadata key to each resource whose policies change."`
}

func (*patchCmd) Help() string {
	return `Example:

  ecsodus patch template.yml > retained.yml`
}

func (c *patchCmd) Run(out *console) error {
	text, err := textfile.Read(c.Template)
	if err != nil {
		return err
	}
	patched, err := retain.Patch(text, retain.Options{MetadataFallback: c.MetadataFallback})
	if err != nil {
		return fmt.Errorf("%s: %w", c.Template, err)
	}
	_, err = out.Stdout.Write(patched)
	return err
}
