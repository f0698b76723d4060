package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/copilot"
	"ecsodus/pkg/gate"
	"ecsodus/pkg/handoff"
	"ecsodus/pkg/inventory"
)

type verifyRetainCmd struct {
	appFlags
	Stack string `placeholder:"PATH" help:"Check only this stack and those nested in it, or this StackSet's instances."`
}

func (*verifyRetainCmd) Help() string {
	return otherAccountsHelp + `

Examples:

  ecsodus verify-retain --app shop
  ecsodus verify-retain --app shop --stack shop-prod-web`
}

func (c *verifyRetainCmd) Run(ctx context.Context, out *console) error {
	cfg, err := cloud.Load(ctx, c.Region)
	if err != nil {
		return err
	}
	out.progress("Reading the stacks of app %s in %s.", c.App, cfg.Region)
	inv, err := copilot.Discover(ctx, cloud.ReadOnly(cfg), c.query(cfg.Region, inventory.Selection{}))
	if err != nil {
		return err
	}
	result, err := c.verify(inv)
	if err != nil {
		return err
	}
	if err := out.printf("%s", resultText("app "+inv.App, result)); err != nil {
		return err
	}
	if result.Verdict != gate.Passed {
		return errors.New("deleting these stacks could destroy resources.\n  Do not delete them before this check passes")
	}
	return nil
}

// verify runs the gate, and refuses as well whatever makes its answer incomplete or about to change.
func (c *verifyRetainCmd) verify(inv *inventory.Inventory) (gate.Result, error) {
	stacks, err := c.choose(inv)
	if err != nil {
		return gate.Result{}, err
	}
	var doubts []string
	for _, stack := range stacks {
		if strings.HasSuffix(stack.Status, "_IN_PROGRESS") {
			doubts = append(doubts, stack.Path+": "+stack.Problem)
		}
	}
	for _, env := range inv.Environments {
		if env.Problem != "" && c.Stack == "" {
			doubts = append(doubts, "environment "+env.Name+": "+env.Problem)
		}
	}
	if set := inv.StackSet; set != nil && set.Problem != "" && (c.Stack == "" || strings.TrimSpace(c.Stack) == set.Name) {
		doubts = append(doubts, set.Name+": "+set.Problem)
	}
	result := handoff.Retained(stacks)
	if len(doubts) > 0 && result.Verdict == gate.Passed {
		result.Verdict, result.Summary = gate.Refused, "not every stack could be checked"
	}
	result.Problems = append(doubts, result.Problems...)
	return result, nil
}

func (c *verifyRetainCmd) choose(inv *inventory.Inventory) ([]*inventory.Stack, error) {
	var chosen []*inventory.Stack
	var paths []string
	name := strings.TrimSpace(c.Stack)
	isChosen := map[string]bool{}
	for _, stack := range inv.Stacks {
		paths = append(paths, stack.Path)
		// Tasks are never patched or deleted, so they are checked only when named.
		byDefault := c.Stack == "" && stack.Parent == "" && stack.Kind != inventory.KindTask
		named := c.Stack != "" && (stack.Path == name || stack.Name == name || strings.HasPrefix(stack.Path, name+"@"))
		if byDefault || named || isChosen[stack.Parent] {
			chosen, isChosen[stack.Path] = append(chosen, stack), true
		}
	}
	if len(chosen) == 0 && c.Stack != "" {
		return nil, fmt.Errorf("app %s has no stack %q. Found: %s", inv.App, c.Stack, strings.Join(paths, ", "))
	}
	return chosen, nil
}
