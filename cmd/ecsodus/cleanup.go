package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"ecsodus/pkg/cleanup"
	"ecsodus/pkg/cloud"
	"ecsodus/pkg/run"
)

type cleanupCmd struct {
	Dir    string `arg:"" help:"The folder that migrate, download or generate wrote."`
	Delete bool   `help:"Delete the leftovers. Without it they are only listed."`
}

func (*cleanupCmd) Help() string {
	return `It refuses while one of the leftovers' stacks exists. It can be run again, and passes over what is gone. It covers every part of a migration that went into the folder; for one part alone, give DIR/earlier/RUN.

` + otherAccountsHelp + `

Examples:

  ecsodus cleanup ecsodus-shop
  ecsodus cleanup ecsodus-shop --delete`
}

func (c *cleanupCmd) Run(ctx context.Context, out *console) error {
	list, err := cleanup.Read(c.Dir)
	if err != nil {
		return err
	}
	if len(list.Leftovers)+len(list.Retired) == 0 {
		out.progress("This migration has no leftovers to delete.")
		return nil
	}
	cleaner, err := cleanup.Check(ctx, list, reachChecked(list.Region()))
	if err != nil {
		return fmt.Errorf("nothing was deleted: %w", err)
	}
	byHand := 0
	for _, l := range list.Leftovers {
		outcome, name := "would delete", l.Name
		if l.ByHand {
			outcome, byHand = "delete by hand", byHand+1
		} else if c.Delete {
			existed, err := cleaner.Delete(ctx, l)
			if err != nil {
				return err
			}
			outcome = map[bool]string{true: "deleted", false: "already gone"}[existed]
		}
		if l.Type == run.PatchesType {
			name = "s3://" + name + "/" + cloud.PatchesFolder
		}
		if err := listLeftover(out, outcome, l, name); err != nil {
			return err
		}
	}
	if err := c.retire(ctx, out, cleaner, list.Retired); err != nil {
		return err
	}
	if !c.Delete {
		out.progress("Nothing was deleted. To delete these, run it again with --delete.")
	}
	if byHand > 0 {
		out.progress("Leftovers that ecsodus cannot delete, and that are yours to delete by hand: %d.", byHand)
	}
	return nil
}

// retire lists Copilot's administrator roles, and deletes those that nothing shows to be in use.
func (c *cleanupCmd) retire(ctx context.Context, out *console, cleaner *cleanup.Cleaner, roles []cleanup.RetiredRole) error {
	for _, role := range roles {
		use, err := cleaner.Retire(ctx, role, time.Now(), c.Delete)
		if err != nil {
			return err
		}
		outcome, says := "would delete", role.Name+" (IAM knows of no use)"
		if !use.Last.IsZero() {
			says = role.Name + " (last used " + use.Last.UTC().Format(cleanup.TimeLayout) + ")"
		}
		switch {
		case use.Gone:
			outcome, says = "already gone", role.Name
		case use.Keep != "":
			outcome, says = "kept", says+"\n  "+use.Keep
		case c.Delete:
			outcome = "deleted"
		}
		if err := listLeftover(out, outcome, run.Leftover{Type: "AWS::IAM::Role", Named: run.Named{Account: role.Account, Region: "global"}}, says); err != nil {
			return err
		}
	}
	return nil
}

func listLeftover(out *console, outcome string, l run.Leftover, name string) error {
	return out.printf("%s\n", printable(fmt.Sprintf("%-14s  %s  %-9s  %-22s  %s", outcome, l.Account, l.Region, l.Type, name)))
}

// reachChecked leads to each account through its profile, or else the usual credentials, if those are for that account.
func reachChecked(region string) cloud.Reach {
	return func(ctx context.Context, account string) (cfg aws.Config, err error) {
		if profile := os.Getenv(cloud.ProfileVariable + account); profile != "" {
			cfg, err = cloud.LoadProfile(ctx, profile, region)
		} else {
			cfg, err = cloud.Load(ctx, region)
		}
		if err != nil {
			return cfg, err
		}
		actual, err := cloud.Caller(ctx, cfg)
		if err == nil && actual.AccountID != account {
			err = fmt.Errorf("it needs account %s, and the credentials are for %s.\n  Use that account's credentials, or name a profile for it: %s%s=NAME",
				account, actual.AccountID, cloud.ProfileVariable, account)
		}
		return cfg, err
	}
}
