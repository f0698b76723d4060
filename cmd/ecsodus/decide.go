package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"ecsodus/pkg/approval"
	"ecsodus/pkg/cloud"
)

type approveCmd struct {
	Name    string `arg:"" name:"run" help:"The run's name."`
	Confirm string `placeholder:"APP" help:"The app's name, which approving a teardown needs."`
	As      string `placeholder:"ADDRESS" help:"Which of the approvers you are, for the record."`
	Yes     bool   `short:"y" help:"Do not ask, even on a terminal."`

	workflowFlag
}

func (*approveCmd) Help() string {
	return `It answers the request that the run is waiting on, unless several must agree: then only the mailed links do. On a terminal it shows the request and asks first. "ecsodus download" gives the report and the Terraform to read first.

Examples:

  ecsodus approve shop-20260105-093000-k3qa
  ecsodus approve shop-20260105-093000-k3qa --confirm shop`
}

func (c *approveCmd) Run(ctx context.Context, out *console, d *deployment) error {
	request, earlier, err := d.latest(ctx, c.Name)
	if err != nil {
		return err
	}
	answer := approval.Answer{Approve: true, Confirm: c.Confirm, As: c.As}
	if earlier == nil && request.LinksOnly() {
		return d.useTheLink(request)
	}
	if earlier == nil {
		keys := keyboard(out)
		if c.Yes {
			keys = nil
		}
		if err := confirm(ctx, keys, out, request, &answer); err != nil {
			return err
		}
	}
	return d.decide(ctx, out, request, earlier, answer)
}

type rejectCmd struct {
	Name    string `arg:"" name:"run" help:"The run's name."`
	Reason  string `required:"" placeholder:"TEXT" help:"Why, for whoever started the run."`
	Confirm string `hidden:"" help:"Not needed: rejecting changes nothing."`

	workflowFlag
}

func (*rejectCmd) Help() string {
	return `It ends the run. A new one continues from there, and asks again. After the deciding vote it ends nothing: it mails the operators, and says how to stop the run.

Example:

  ecsodus reject shop-20260105-093000-k3qa --reason "Not before Friday's release"`
}

func (c *rejectCmd) Run(ctx context.Context, out *console, d *deployment) error {
	request, earlier, err := d.latest(ctx, c.Name)
	if err != nil {
		return err
	}
	return d.decide(ctx, out, request, earlier, approval.Answer{Reason: c.Reason})
}

// latest returns the last request that a run made, and its decision if it has one.
func (d *deployment) latest(ctx context.Context, name string) (request *approval.Request, earlier *approval.Decision, err error) {
	execution, err := d.execution(ctx, name)
	if err == nil {
		request, err = d.desk.Latest(ctx, name)
	}
	if err == nil && request == nil {
		err = fmt.Errorf("run %s has not asked for an approval.\n  An operator can see where it is with: %s", name, d.command("status", name))
	}
	if err == nil {
		earlier, err = d.desk.Decision(ctx, name, request.Gate)
	}
	if err == nil && earlier == nil && execution.Status != types.ExecutionStatusRunning {
		err = fmt.Errorf("run %s has ended, and is not waiting for an answer.\n  An operator can see how with: %s", name, d.command("status", name))
	}
	return request, earlier, err
}

func (d *deployment) decide(ctx context.Context, out *console, request *approval.Request, earlier *approval.Decision, answer approval.Answer) (err error) {
	name, verdict := request.Run, approval.Rejected
	if answer.Approve {
		verdict = approval.Approved
	}
	if answer.By, err = d.caller(ctx); err != nil {
		return err
	}
	answer.Through = approval.ThroughCLI

	standing, err := d.desk.Decide(ctx, request, answer)
	switch {
	case errors.Is(err, approval.ErrUnconfirmed):
		flags := []string{"--confirm", request.App}
		if answer.As != "" {
			flags = append(flags, "--as", answer.As)
		}
		return fmt.Errorf("nothing was decided. This approval deletes stacks of %s, which cannot be undone.\n  To give it: %s", request.App, d.command("approve", name, flags...))
	case errors.Is(err, approval.ErrNoReason):
		return errors.New("nothing was decided, because --reason is blank.\n  Say why, for whoever started the run")
	case errors.Is(err, approval.ErrWhichApprover):
		return fmt.Errorf("%w.\n  The approvers are %s", err, strings.Join(request.Approvers, ", "))
	case standing.Late:
		return errors.Join(d.tooLate(ctx, request, standing.Decision), err)
	// Success would let a script believe that it had answered the request that comes next.
	case earlier != nil || err == nil && standing.Decision != nil && standing.Decision.Verdict != verdict:
		return errors.Join(fmt.Errorf("run %s is not waiting for an answer. %s", name, cmp.Or(earlier, standing.Decision)), err)
	case cloud.ErrorCode(err) == "AccessDenied" && standing.Decision == nil && request.LinksOnly():
		return d.useTheLink(request)
	case cloud.ErrorCode(err) == "AccessDenied" && standing.Decision == nil:
		return fmt.Errorf("%s may not decide: %w\n  It takes the policy ecsodus-approver, or the link in an approver's mail", answer.By, err)
	case err != nil:
		return err
	}
	return out.printf("%s\n", standing.Decision)
}

func (d *deployment) useTheLink(request *approval.Request) error {
	return fmt.Errorf("nothing was decided: %d different people must agree, and only their links tell them apart.\n"+
		"  Use the link in your mail, to approve or to reject. An operator can also end the run: %s", request.Required, d.command("stop", request.Run))
}

// tooLate has the workflow mail an objection that is stored, and says what is under way. It is an error, since the rejection did not take effect.
func (d *deployment) tooLate(ctx context.Context, request *approval.Request, decision *approval.Decision) error {
	told := "and the operators have been mailed"
	if _, err := d.invoke(ctx, approval.Function, approval.Event{Announce: &approval.Announcement{Run: request.Run, Gate: request.Gate}}); err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		told = fmt.Sprintf("but the operators could not be mailed (%s), so tell them yourself", cause)
	}
	late := fmt.Sprintf("run %s is not waiting for an answer. %s\n  Your rejection came after the deciding vote, and did not change it. It is recorded, %s.", request.Run, decision, told)
	outlook, err := d.desk.Outlook(ctx, request.Run)
	if err != nil {
		return fmt.Errorf("%s\n  What is under way is not known (%w). An operator can stop it: %s", late, err, d.command("stop", request.Run))
	}
	return fmt.Errorf("%s\n  %s", late, outlook)
}

// caller returns the ARN of the user's identity.
func (d *deployment) caller(ctx context.Context) (string, error) {
	caller, err := cloud.Caller(ctx, d.cfg)
	return caller.String(), err
}
