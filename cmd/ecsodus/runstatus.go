package main

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"ecsodus/pkg/approval"
	"ecsodus/pkg/phase"
	"ecsodus/pkg/run"
)

// The states of a run, which scripts rely on.
const (
	stateRunning   = "running"
	stateAwaiting  = "awaiting-approval"
	stateSucceeded = "succeeded"
	stateFailed    = "failed"
	// stateStopped is for a run that a person ended, by stopping, rejecting or not answering it.
	stateStopped = "stopped"
)

// runStatus is what `status --json` prints.
type runStatus struct {
	Run       string    `json:"run"`
	App       string    `json:"app,omitempty"`
	State     string    `json:"state"`
	Step      run.Step  `json:"step,omitempty"`
	StartedAt time.Time `json:"startedAt"`
	// Extent says which stacks move and which stay, once the run has decided that.
	Extent *run.Extent `json:"extent,omitempty"`
	// Objections are the rejections that came after a deciding vote.
	Objections approval.Objections `json:"objections,omitempty"`
	// While it waits for an approval:
	Gate      run.Gate  `json:"gate,omitempty"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// Once it has ended:
	Outcome run.Outcome `json:"outcome,omitempty"`
	Reached run.Reached `json:"reached,omitempty"`
	Message string      `json:"message,omitempty"`
	Changed string      `json:"changed,omitempty"`
	Deleted []string    `json:"deleted,omitempty"`
	Deploys string      `json:"deploys,omitempty"`
	// Continue is the command that goes on from where the run ended, if there is further to go.
	Continue string `json:"continue,omitempty"`

	Steps []stepStatus `json:"steps,omitempty"`

	// region is the workflow's.
	region  string
	input   run.Options
	request *approval.Request
}

func (s runStatus) ended() bool { return s.State != stateRunning && s.State != stateAwaiting }

// detailedStatus is status with the objections, and the progress of each long step.
func (d *deployment) detailedStatus(ctx context.Context, name string) (runStatus, error) {
	status, err := d.status(ctx, name)
	if err != nil {
		return status, err
	}
	if status.Objections, err = d.desk.Objections(ctx, name, run.Adopt, run.Teardown); err != nil {
		return status, err
	}
	return status, d.addTallies(ctx, status)
}

func (d *deployment) status(ctx context.Context, name string) (runStatus, error) {
	execution, err := d.execution(ctx, name)
	if err != nil {
		return runStatus{}, err
	}
	status := runStatus{Run: name, State: stateRunning, StartedAt: aws.ToTime(execution.StartDate).UTC(), region: d.cfg.Region}
	if input, err := run.ParseInput([]byte(aws.ToString(execution.Input))); err == nil {
		status.App, status.input = input.App, input
	}
	var stored run.StoredExtent
	if err := d.bucket.LoadIfThere(ctx, run.Key(name, run.ExtentFile), &stored); err != nil {
		return status, err
	}
	status.Extent = stored.Extent
	entered, err := d.entered(ctx, execution.ExecutionArn)
	if err != nil {
		return status, err
	}
	if execution.Status != types.ExecutionStatusRunning {
		err = d.addEnding(ctx, &status, execution)
	} else if status.request, err = d.desk.Pending(ctx, name); status.request != nil {
		status.State, status.Gate, status.ExpiresAt = stateAwaiting, status.request.Gate, status.request.ExpiresAt
	}

	// A rejection is noticed by the step after its approval, which then does nothing.
	if n := len(entered); status.Outcome == run.Rejected && n > 0 && phase.Named(entered[n-1].Step).Needs != "" {
		entered = entered[:n-1]
	}
	// The request may have been posted since the history was read.
	if n := len(entered); status.Gate != "" && n > 0 && entered[n-1].Step != status.Gate.Step() {
		status.State, status.Gate, status.ExpiresAt = stateRunning, "", time.Time{}
	}
	if n := len(entered); n > 0 {
		status.Step = entered[n-1].Step
	}
	status.Steps = timeline(entered, status.State, aws.ToTime(execution.StopDate).UTC())
	status.Continue = status.continuation()
	return status, err
}

func (d *deployment) addEnding(ctx context.Context, status *runStatus, execution *sfn.DescribeExecutionOutput) error {
	summary := run.Summary{Ending: run.Ending{Message: aws.ToString(execution.Cause)}} // For a run that has none.
	if err := d.bucket.LoadIfThere(ctx, run.Key(status.Run, run.SummaryFile), &summary); err != nil {
		return err
	}
	status.Outcome, status.Message, status.Changed = summary.Outcome, summary.Message, summary.Changed
	status.Reached, status.Deleted, status.Deploys = summary.Reached, summary.Deleted, summary.Deploys
	switch {
	case execution.Status == types.ExecutionStatusSucceeded || summary.Outcome == run.Succeeded:
		status.State = stateSucceeded
	case execution.Status == types.ExecutionStatusAborted || summary.Outcome == run.Rejected || summary.Outcome == run.Expired:
		status.State = stateStopped
	default:
		status.State = stateFailed
	}
	return nil
}

func (s runStatus) continuation() string {
	ending := run.Ending{Reached: s.Reached}
	if s.State == stateSucceeded {
		ending.Outcome = run.Succeeded
	}
	if next, further := ending.Onward(s.input); further && s.ended() && next.App != "" {
		return startCommand(s.region, next)
	}
	return ""
}
