package main

import "ecsodus/pkg/handoff"

type reportCmd struct {
	Inventory string `arg:"" help:"The file that \"ecsodus inventory\" wrote."`
	JSON      bool   `name:"json" help:"Print each resource's fate, the stacks and the teardown order as JSON."`

	choiceFlags
}

func (*reportCmd) Help() string {
	return `Examples:

  ecsodus report inventory.json
  ecsodus report inventory.json --json`
}

func (c *reportCmd) Run(out *console) error {
	inv, err := c.readInventory(c.Inventory)
	if err != nil {
		return err
	}
	assessment, err := handoff.Describe(inv)
	if err != nil {
		return err
	}
	if c.JSON {
		return out.printJSON(assessment.Plan)
	}
	_, err = out.Stdout.Write(assessment.Markdown())
	return err
}
