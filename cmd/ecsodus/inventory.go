package main

import (
	"context"
	"os"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/handoff"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/run"
)

type inventoryCmd struct {
	appFlags
	Env           []string `placeholder:"NAME" help:"Hand off only this environment. Repeat it for several."`
	KeepOnCopilot []string `placeholder:"ENV/NAME" help:"Keep this workload on Copilot. Repeat it for several."`
	Output        string   `short:"o" default:"inventory.json" placeholder:"FILE" help:"Where to write the inventory (default: inventory.json)."`

	ImportRootZoneRecords bool `help:"Also import the alias and validation records that Copilot wrote in your root zone."`

	choiceFlags
}

func (*inventoryCmd) Help() string {
	return otherAccountsHelp + `

Examples:

  ecsodus inventory --app shop
  ecsodus inventory --app shop --env test -o test.json
  ECSODUS_PROFILE_210987654321=prod ecsodus inventory --app shop`
}

func (c *inventoryCmd) Run(ctx context.Context, out *console) error {
	if info, err := os.Lstat(c.Output); err == nil && !info.Mode().IsRegular() {
		return usagef("%s is not a plain file.\n  Give -o a file's name, such as inventory.json", c.Output)
	}
	selection := inventory.Selection{Environments: c.Env, KeepOnCopilot: c.KeepOnCopilot, ImportRootZoneRecords: c.ImportRootZoneRecords}
	if err := c.addTo(&selection); err != nil {
		return err
	}
	cfg, err := cloud.Load(ctx, c.Region)
	if err != nil {
		return err
	}
	out.progress("Reading app %s in %s.", c.App, cfg.Region)
	inv, err := handoff.Take(ctx, cfg, c.query(cfg.Region, selection))
	if err != nil {
		return err
	}
	if len(c.LeaveUnmanaged)+len(c.Supply) > 0 {
		// An inventory with a misspelt name in it could not be used.
		if _, err := handoff.Decide(inv); err != nil {
			return err
		}
	}
	for _, env := range inv.Environments {
		if env.Problem != "" {
			out.progress("Environment %s keeps the app stack and the StackSet on Copilot. %s", env.Name, env.Problem)
		}
	}
	data, err := inv.Marshal()
	if err != nil {
		return err
	}
	if err := writePrivate(c.Output, data); err != nil {
		return err
	}
	out.progress("Wrote %s. It holds the deployed templates, so keep it out of version control.\nNext: ecsodus report %s", c.Output, run.ShellWord(c.Output))
	return nil
}
