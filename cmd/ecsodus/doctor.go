package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/doctor"
	"ecsodus/pkg/run"
)

type doctorCmd struct {
	Account string `placeholder:"ID" help:"The account that holds the app, if not the workflow's."`
	Region  string `placeholder:"REGION" help:"The app's home region, if not the workflow's."`
	JSON    bool   `name:"json" help:"Print JSON."`
}

func (*doctorCmd) Help() string {
	return `It checks your credentials, the workflow's stack, the roles, apps and stack policies in the app's accounts, the sender and approvers in SES, and the state bucket with its key. It changes nothing, and exits with 1 if a check fails.

Examples:

  ecsodus doctor
  ecsodus doctor --account 210987654321 --region eu-west-1`
}

func (c *doctorCmd) Run(ctx context.Context, out *console) error {
	q, err := question(c.Account, c.Region)
	if err != nil {
		return err
	}
	findings, answer, workflowRegion := examine(ctx, q)
	text, failures := "", 0
	for _, finding := range findings {
		mark := "ok"
		if !finding.OK {
			mark = "FAILED"
			failures++
		}
		text += fmt.Sprintf("%-7s %-13s %s\n", mark, finding.Check, finding.Detail)
		for line := range strings.Lines(finding.Fix) {
			text += fmt.Sprintf("%22s%s\n", "", strings.TrimSpace(line))
		}
	}
	switch err := out.printEither(c.JSON, map[string]any{"findings": findings}, text); {
	case err != nil:
		return err
	case answer == nil:
		return errors.New("the other checks need that one to pass")
	case failures > 0:
		return fmt.Errorf("%d of %d checks failed", failures, len(findings))
	}
	out.progress("\nAll is ready. To assess an app, writing nothing to its account:%s",
		startCommands(workflowRegion, answer, run.Options{Region: q.Region, StopAfter: run.StopAfterAssess}))
	return nil
}

// question checks an account and a region as an execution's input would be.
func question(account, region string) (doctor.Question, error) {
	in, err := run.Options{App: "any", Account: cmp.Or(account, strings.Repeat("0", 12)), Region: region}.Checked()
	if err != nil {
		return doctor.Question{}, exitError{exitUsage, err}
	}
	if account == "" {
		in.Account = ""
	}
	return doctor.Question{Account: in.Account, Region: in.Region}, nil
}

// examine returns the findings, and the workflow's answer and region if it got as far as asking.
func examine(ctx context.Context, q doctor.Question) (findings []doctor.Finding, answer *doctor.Answer, region string) {
	failed := func(check string, err error) []doctor.Finding {
		detail, fix, _ := strings.Cut(err.Error(), "\n")
		return append(findings, doctor.Finding{Check: check, Detail: strings.TrimSuffix(detail, "."), Fix: strings.TrimSpace(fix)})
	}
	cfg, err := workflowConfig(ctx, "")
	if err != nil {
		return failed("credentials", err), nil, ""
	}
	caller, err := cloud.Caller(ctx, cfg)
	if err != nil {
		return failed("credentials", fmt.Errorf("%w\n%s", err, signIn)), nil, ""
	}
	findings = append(findings, doctor.Finding{Check: "credentials", OK: true, Detail: caller.String()})

	d, err := deploymentIn(ctx, cfg)
	if err == nil {
		answer, err = d.askDoctor(ctx, q)
	}
	if err != nil {
		return failed("workflow", err), nil, ""
	}
	// Only then is all of the workflow of one version.
	complete := strings.HasSuffix(d.stackStatus, "_COMPLETE")
	workflow := doctor.Finding{Check: "workflow", OK: complete, Detail: fmt.Sprintf("the stack %s in %s is %s", run.WorkflowStack, cfg.Region, d.stackStatus)}
	if !workflow.OK {
		workflow.Fix = "Wait if it is in progress. Otherwise see its events in CloudFormation, and run `make deploy` again."
	}
	return append(append(findings, workflow), answer.Findings...), answer, cfg.Region
}

func (d *deployment) askDoctor(ctx context.Context, q doctor.Question) (*doctor.Answer, error) {
	payload, err := d.invoke(ctx, doctor.Function, q)
	if cloud.Answered(err, "AccessDeniedException") {
		return nil, fmt.Errorf("you may not invoke the function %s.\n  Have the policy ecsodus-operator attached to your role", doctor.Function)
	} else if err != nil {
		return nil, err
	}
	var answer doctor.Answer
	if err := json.Unmarshal(payload, &answer); err != nil {
		return nil, fmt.Errorf("the answer of %s: %w\n  Use the CLI of the version that is deployed", doctor.Function, err)
	}
	return &answer, nil
}

// startCommands has a line for each app that was found, which starts its run with these options.
func startCommands(workflowRegion string, answer *doctor.Answer, options run.Options) (lines string) {
	for _, app := range answer.Apps {
		options.App, options.Account = app, answer.Account
		lines += "\n  " + startCommand(workflowRegion, options)
	}
	return lines
}
