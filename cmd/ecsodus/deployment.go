package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"ecsodus/pkg/approval"
	"ecsodus/pkg/cloud"
	"ecsodus/pkg/run"
	"ecsodus/pkg/store"
)

// deployment is the workflow in the account and region of the user's AWS configuration.
type deployment struct {
	cfg        aws.Config
	machine    *sfn.Client
	machineARN string
	bucket     *store.Bucket
	desk       *approval.Desk
	// stackStatus is that of the workflow's own stack.
	stackStatus string
}

const (
	listedRuns = 20
	signIn     = "  Sign in to the account that holds the workflow, with `aws sso login` or AWS_PROFILE"
)

// workflowFlag is for the commands that name a run. Where a command names an app, --region is the app's.
type workflowFlag struct {
	Region string `placeholder:"REGION" help:"The workflow's region, if not that of your AWS configuration."`
}

// ProvideDeployment is called by the parser, for a Run that takes one.
func (f workflowFlag) ProvideDeployment(ctx context.Context) (*deployment, error) {
	return findDeployment(ctx, f.Region)
}

func findDeployment(ctx context.Context, region string) (*deployment, error) {
	cfg, err := workflowConfig(ctx, region)
	if err != nil {
		return nil, err
	}
	return deploymentIn(ctx, cfg)
}

// command returns the command line that applies a verb to a run, in whichever shell it is pasted.
func (d *deployment) command(verb, name string, more ...string) string {
	return run.Command(verb, name, d.cfg.Region, more...)
}

func workflowConfig(ctx context.Context, region string) (aws.Config, error) {
	cfg, err := cloud.Load(ctx, region)
	if errors.Is(err, cloud.ErrNoRegion) {
		return cfg, fmt.Errorf("%w.\n  Set AWS_REGION to the region that the workflow was deployed in", cloud.ErrNoRegion)
	}
	if err != nil {
		return cfg, fmt.Errorf("%w\n  Check AWS_PROFILE against `aws configure list-profiles`", err)
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return cfg, fmt.Errorf("there are no usable AWS credentials: %w\n%s", err, signIn)
	}
	return cfg, nil
}

func deploymentIn(ctx context.Context, cfg aws.Config) (*deployment, error) {
	stack, err := cloud.DescribeStack(ctx, cfg, run.WorkflowStack)
	switch {
	case err == nil && stack.StackStatus == "":
		return nil, fmt.Errorf("there is no stack named %s in %s of this account.\n"+
			"  Deploy the workflow with `make deploy`, or set AWS_PROFILE and AWS_REGION to where it is", run.WorkflowStack, cfg.Region)
	case cloud.ErrorCode(err) == "AccessDenied":
		return nil, fmt.Errorf("you may not read a stack named %s in %s of this account.\n"+
			"  Set AWS_REGION to where the workflow is, and have the policy ecsodus-operator or ecsodus-approver attached to your role", run.WorkflowStack, cfg.Region)
	case err != nil:
		return nil, fmt.Errorf("finding the workflow: %w\n  Check your connection to AWS, and that your credentials have not expired", err)
	case stack.Output(run.OutputStateMachine) == "" || stack.Output(run.OutputArtefactBucket) == "":
		return nil, fmt.Errorf("the stack %s in %s is not a finished deployment of the workflow.\n  See its events, and run `make deploy` again", run.WorkflowStack, cfg.Region)
	}
	bucket := store.Open(cfg, stack.Output(run.OutputArtefactBucket))
	return &deployment{cfg, sfn.NewFromConfig(cfg), stack.Output(run.OutputStateMachine), bucket, approval.Open(cfg, bucket), string(stack.StackStatus)}, nil
}

// latestRuns returns the names of the latest runs, the newest first.
func (d *deployment) latestRuns(ctx context.Context) (names []string, err error) {
	latest, err := d.machine.ListExecutions(ctx, &sfn.ListExecutionsInput{StateMachineArn: &d.machineARN, MaxResults: listedRuns})
	if err != nil {
		return nil, fmt.Errorf("listing the runs: %w", err)
	}
	for _, execution := range latest.Executions {
		names = append(names, aws.ToString(execution.Name))
	}
	return names, nil
}

// execution describes a run.
func (d *deployment) execution(ctx context.Context, name string) (*sfn.DescribeExecutionOutput, error) {
	arn := strings.Replace(d.machineARN, ":stateMachine:", ":execution:", 1) + ":" + name
	out, err := d.machine.DescribeExecution(ctx, &sfn.DescribeExecutionInput{ExecutionArn: &arn})
	if code := cloud.ErrorCode(err); code == "ExecutionDoesNotExist" || code == "InvalidArn" {
		return nil, fmt.Errorf("there is no run named %q.\n  `ecsodus status --region %s` lists the runs", name, d.cfg.Region)
	}
	return out, err
}

// invoke calls one of the workflow's functions.
func (d *deployment) invoke(ctx context.Context, function string, input any) ([]byte, error) {
	payload, _ := json.Marshal(input) // The CLI's own structs always encode.
	out, err := lambda.NewFromConfig(d.cfg).Invoke(ctx, &lambda.InvokeInput{FunctionName: &function, Payload: payload})
	switch {
	case err != nil:
		return nil, fmt.Errorf("invoking %s: %w\n  If it is missing, run `make deploy` again", function, err)
	case out.FunctionError != nil:
		return nil, fmt.Errorf("the function %s failed: %s\n  Try again, or see its log", function, out.Payload)
	}
	return out.Payload, nil
}
