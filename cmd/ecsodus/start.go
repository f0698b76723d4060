package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"ecsodus/pkg/doctor"
	"ecsodus/pkg/run"
)

type startCmd struct{ run.Options }

func (*startCmd) Help() string {
	return `Nothing in the app changes until a person approves. A run continues from where earlier ones left the app.

Examples:

  ecsodus start
  ecsodus start --app shop --account 123456789012 --stop-after assess
  ecsodus start --app shop --account 123456789012 --env test
  ecsodus start --app shop --account 123456789012 --keep-on-copilot prod/mailer
  ecsodus start --app shop --account 123456789012 --supply shop-prod-web/AddonsStack/Cache=cache.tf
  ecsodus start --app shop --account 123456789012 --terraform shop/final`
}

func startCommand(workflowRegion string, options run.Options) string {
	return run.CommandLine(run.StartArguments(workflowRegion, options)...)
}

func (c *startCmd) Run(ctx context.Context, out *console) error {
	if strings.TrimSpace(c.App) == "" {
		return c.offerApps(ctx)
	}
	if c.Account == "" {
		return usagef("--account is missing.\n  Give the id of the account that holds %s. `ecsodus start` alone lists the apps in the workflow's own", c.App)
	}
	input, err := c.Checked()
	if err != nil {
		return exitError{exitUsage, err}
	}
	upload, digest, err := collect(input)
	if err != nil {
		return err
	}
	d, err := findDeployment(ctx, "")
	if err != nil {
		return err
	}
	// The run makes the same checks, so it is started all the same if they cannot be made now.
	if answer, err := d.askDoctor(ctx, doctor.Question{Start: &input}); err == nil && answer.Refusal != "" {
		return fmt.Errorf("nothing was started: %s", answer.Refusal)
	}
	if input.StartedBy, err = d.caller(ctx); err != nil {
		return err
	}
	if input.Upload = digest; upload != nil {
		if err := d.bucket.Put(ctx, run.UploadKey(digest), upload); err != nil {
			return fmt.Errorf("uploading your Terraform: %w\n  Check that your role has the policy ecsodus-operator", err)
		}
	}
	document, err := json.Marshal(input)
	if err != nil {
		return err
	}
	name := run.NewName(input.App, time.Now())
	if _, err := d.machine.StartExecution(ctx, &sfn.StartExecutionInput{StateMachineArn: &d.machineARN, Name: &name, Input: aws.String(string(document))}); err != nil {
		return fmt.Errorf("starting the run: %w", err)
	}
	if err := out.printf("%s\n", name); err != nil {
		return err
	}
	out.progress("Started. Follow it with: %s", d.command("status", name, "--watch"))
	return nil
}

// offerApps always gives an error, so that a script whose --app is empty does not go on.
func (c *startCmd) offerApps(ctx context.Context) error {
	q, err := question(c.Account, c.Region)
	if err != nil {
		return err
	}
	var answer *doctor.Answer
	d, err := findDeployment(ctx, "")
	if err == nil {
		answer, err = d.askDoctor(ctx, q)
	}
	if err == nil && len(answer.Apps) == 0 {
		err = errors.New("the workflow found none.\n  `ecsodus doctor` says why")
		for _, finding := range answer.Findings {
			if !finding.OK && (finding.Check == doctor.CheckRoles || finding.Check == doctor.CheckApps) {
				err = errors.New(finding.Detail + ".\n  " + strings.ReplaceAll(finding.Fix, "\n", "\n  "))
			}
		}
	}
	if err != nil {
		return usagef("--app is missing, and there are no apps to list: %w", err)
	}
	offers := startCommands(d.cfg.Region, answer, c.Options)
	return usagef("--app is missing, so nothing was started. Account %s has these apps in %s:%s", answer.Account, answer.Region, offers)
}

type stopCmd struct {
	Name string `arg:"" name:"run" help:"The run's name."`

	workflowFlag
}

func (*stopCmd) Help() string {
	return `What CloudFormation has begun will finish. A new run continues from there.

Example:

  ecsodus stop shop-20260105-093000-k3qa`
}

func (c *stopCmd) Run(ctx context.Context, out *console, d *deployment) error {
	execution, err := d.execution(ctx, c.Name)
	if err != nil {
		return err
	}
	if execution.Status != types.ExecutionStatusRunning {
		out.progress("Run %s has ended already.", c.Name)
		return nil
	}
	_, err = d.machine.StopExecution(ctx, &sfn.StopExecutionInput{ExecutionArn: execution.ExecutionArn, Cause: aws.String("Stopped with the ecsodus CLI.")})
	if err != nil {
		return fmt.Errorf("stopping the run: %w", err)
	}
	out.progress("Stopped %s. What CloudFormation has begun will finish, and a new run continues from there.", c.Name)
	return nil
}
