package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/doctor"
	"ecsodus/pkg/resume"
	"ecsodus/pkg/run"
)

// rehearsal is one throwaway app. All that it makes is named after the app or tagged with it, and its name is
// random, so removal needs no list of its own and cannot mistake anything else for it.
type rehearsal struct {
	options
	console
	app, partition, account, region string
	cfg                             aws.Config
	// workflow is the workflow's stack.
	workflow cloud.Stack
	// noDelete is that role's ARN, with its path.
	noDelete *string
	findings findings
}

func newRehearsal(ctx context.Context, cfg aws.Config, o options, out console) (*rehearsal, error) {
	caller, err := cloud.Caller(ctx, cfg)
	return &rehearsal{
		options: o, console: out, cfg: cfg, findings: findings{},
		app:       cmp.Or(o.Remove, "rehearsal-"+strings.ToLower(rand.Text()[:12])),
		partition: caller.Partition, account: caller.AccountID, region: cfg.Region,
	}, err
}

var errNoWorkflow = errors.New("a rehearsal needs the workflow and its roles in one account.\n  Run `make deploy` first, with APPS= and READ_ONLY=0 if you had set them")

func (r *rehearsal) findWorkflow(ctx context.Context) (err error) {
	switch r.workflow, err = cloud.DescribeStack(ctx, r.cfg, run.WorkflowStack); {
	case err != nil:
		return fmt.Errorf("finding the workflow: %w", err)
	case r.workflow.StackStatus == "":
		return fmt.Errorf("account %s has no stack %s in %s: %w", r.account, run.WorkflowStack, r.region, errNoWorkflow)
	case r.workflow.Output(run.OutputStateMachine) == "":
		return fmt.Errorf("the stack %s is not a finished deployment: %w", run.WorkflowStack, errNoWorkflow)
	}
	role, err := doctor.ReadRole(ctx, r.cfg, run.RoleNoDelete)
	if cloud.ErrorCode(err) == "NoSuchEntity" {
		return fmt.Errorf("account %s has no role %s: %w", r.account, run.RoleNoDelete, errNoWorkflow)
	} else if err != nil {
		return err
	}
	r.noDelete = &role.ARN
	limits, err := doctor.ReadLimits(ctx, r.cfg)
	if err == nil && len(limits.Apps) > 0 {
		return fmt.Errorf("the roles are limited to %s, and the throwaway app has a random name: %w", strings.Join(limits.Apps, ", "), errNoWorkflow)
	}
	return err
}

// rehearse fails unless every assumption held and nothing is left.
func (r *rehearsal) rehearse(ctx context.Context) error {
	whole := context.WithoutCancel(ctx)
	// Written first too, so that a folder that cannot hold it costs nothing.
	if err := r.report(whole, errors.New("it was killed, or is still running"), "not begun"); err != nil {
		return err
	}
	defer r.say("To report what did not hold, attach %s. It names no account.", r.reportFile())
	if err := r.claim(whole); err != nil {
		return errors.Join(err, r.report(whole, err, "nothing was made"))
	}
	r.say("If this is cut short, finish with: make rehearse REMOVE=%s", r.app)
	failure := r.try(ctx)
	if failure != nil && ctx.Err() != nil {
		failure = errors.New("the rehearsal was interrupted")
	}
	// Before the removal, which takes minutes and may fail.
	verdict := r.findings.print(r.stdout)
	unwritten := r.report(whole, failure, "not finished")
	left, removal := r.remove(whole), "finished"
	if left != nil {
		removal = left.Error()
	}
	return errors.Join(failure, verdict, left, unwritten, r.report(whole, failure, removal))
}

func (r *rehearsal) try(ctx context.Context) error {
	if err := r.deploy(ctx); err != nil {
		return err
	}
	if err := r.deleteUnretained(ctx); err != nil {
		return err
	}
	return r.migrate(ctx)
}

// patience is how long AWS gets for one operation.
const patience = 30 * time.Minute

// poll calls done until it says so, less and less often.
func poll(ctx context.Context, done func() (bool, error)) error {
	for pause := 100 * time.Millisecond; ; pause = min(pause*3/2, 5*time.Second) {
		if finished, err := done(); finished || err != nil {
			return err
		}
		if err := resume.Wait(ctx, pause); err != nil {
			return err
		}
	}
}
