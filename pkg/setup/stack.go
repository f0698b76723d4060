package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/doctor"
	"ecsodus/pkg/resume"
	"ecsodus/pkg/run"
)

// stack is what a region has under a name. It has no status if there is nothing.
type stack struct {
	cloud.Stack
	region string
}

func (s stack) name() string { return cmp.Or(aws.ToString(s.StackName), RolesStack) }

func (s stack) absent() bool { return s.StackStatus == "" }

// dead stacks were never finished or are half deleted, and can only be deleted.
func (s stack) dead() bool {
	return slices.Contains(list("REVIEW_IN_PROGRESS", "CREATE_FAILED", "ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "DELETE_FAILED"), string(s.StackStatus))
}

func (s stack) busy() bool {
	return strings.HasSuffix(string(s.StackStatus), "_IN_PROGRESS") && !s.dead()
}

// ofAnotherWorkflow leaves out the roles of release 8047b86, which have no digest, and whose workflow runs under today's.
func (s stack) ofAnotherWorkflow() bool {
	_, digest := rendered()
	return s.parameter(workflowAccount) != "" && s.Output(digestOutput) != "" && s.Output(digestOutput) != digest
}

func (s stack) parameter(key string) string {
	for _, parameter := range s.Parameters {
		if aws.ToString(parameter.ParameterKey) == key {
			return aws.ToString(parameter.ParameterValue)
		}
	}
	return ""
}

func (s *session) stacks(region string) *cloudformation.Client {
	return cloudformation.NewFromConfig(cloud.In(s.cfg, region))
}

func (s *session) describe(ctx context.Context, region, name string) (stack, error) {
	found, err := cloud.DescribeStack(ctx, cloud.In(s.cfg, region), name)
	return stack{found, region}, err
}

// findStack looks in the session's region. Roles are global, so if the stack's witness exists it looks in the others too.
func (s *session) findStack(ctx context.Context, name string, witness run.Role) (stack, error) {
	found, err := s.describe(ctx, s.cfg.Region, name)
	if err != nil || !found.absent() && !found.dead() {
		return found, err
	}
	if role, err := s.role(ctx, witness); role.ARN == "" {
		return found, err
	}
	enabled, err := ec2.NewFromConfig(s.cfg).DescribeRegions(ctx, &ec2.DescribeRegionsInput{})
	if err != nil {
		return found, fmt.Errorf("listing the regions, to find the stack %s: %w", name, err)
	}
	var unread error // Organizations often deny the regions that they do not use.
	for _, region := range enabled.Regions {
		switch there, err := s.describe(ctx, aws.ToString(region.RegionName), name); {
		case there.absent():
			unread = cmp.Or(unread, err)
		case !there.dead():
			return there, nil
		case found.absent():
			found = there
		}
	}
	if !found.absent() {
		return found, nil
	}
	return found, cmp.Or(unread, fmt.Errorf("account %s has the role %s, but no region has the stack %s that makes it.\n"+
		"  If nothing uses that role and its like any more, delete them, or the stack that holds them", s.caller.AccountID, witness, name))
}

// findRoles also finds the stack that a StackSet made, or that somebody named otherwise.
func (s *session) findRoles(ctx context.Context) (stack, error) {
	reader, err := s.role(ctx, run.RoleRead)
	if err != nil {
		return stack{}, err
	}
	if name := reader.Tags[run.TagStack]; name != "" {
		if found, err := s.describe(ctx, reader.Tags[run.TagRegion], name); err != nil || !found.absent() {
			return found, err
		}
	}
	return s.findStack(ctx, RolesStack, run.RoleRead)
}

// refuse says why these roles cannot serve the app, and may not be made to.
func (s *session) refuse(roles stack) error {
	limits := doctor.Limits{ReadOnly: roles.parameter(readOnly) == "true", Apps: strings.Fields(strings.ReplaceAll(roles.parameter(Apps.Name), ",", " "))}
	switch refusal := limits.Refusal(s.caller.AccountID, run.Options{App: s.wish.App}); {
	case refusal != "":
		return errors.New("nothing was started: " + refusal)
	case roles.ofAnotherWorkflow():
		return fmt.Errorf("the roles in account %s serve a workflow of another release of ecsodus, which changing them could break.\n"+
			"  Use the CLI of that release, or deploy the workflow and its roles from this one", s.caller.AccountID)
	case s.wish.Boundary != "" && roles.parameter(Boundary.Name) == "" && !roles.absent() && !roles.dead():
		return fmt.Errorf("the roles in account %s exist without a permissions boundary, so nothing was started.\n"+
			"  Set the parameter %s of the stack %s in %s, or leave --permissions-boundary out", s.caller.AccountID, Boundary.Name, roles.name(), roles.region)
	// Its StackSet would undo a change. And a stack's limits would be lost to a crash between its deletion and its creation.
	case s.needs(roles) != "" && (roles.name() != RolesStack || roles.dead() && len(limits.Apps) > 0):
		return fmt.Errorf("the roles in account %s are somebody else's to change, as when they come from a StackSet.\n"+
			"  Ask for this, with the template of this release and you in its parameter %s: %s", s.caller.AccountID, callers, s.needs(roles))
	}
	return nil
}

// placed returns the parameters of a new stack, in place of one that may be absent or dead.
func (s *session) placed(old stack) map[string]string {
	return map[string]string{
		Apps.Name:     old.parameter(Apps.Name),
		Boundary.Name: cmp.Or(s.wish.Boundary, old.parameter(Boundary.Name)),
		RolePath.Name: cmp.Or(s.wish.Path, old.parameter(RolePath.Name), RolePath.Default),
	}
}

// needs says what must be done to the stack of roles, or returns "".
func (s *session) needs(roles stack) string {
	subject := fmt.Sprintf("the stack %s in account %s, region %s", roles.name(), s.caller.AccountID, roles.region)
	contents := "five IAM roles, of which %s may assume the three that read, patch and tear down."
	if placed := s.placed(roles); !roles.busy() {
		if boundary := placed[Boundary.Name]; boundary != "" {
			contents += " Their permissions boundary is " + boundary + "."
		}
		if path := placed[RolePath.Name]; path != RolePath.Default {
			contents += " Their path is " + path + "."
		}
	}
	var changes []string
	if _, digest := rendered(); roles.Output(digestOutput) != digest {
		changes = append(changes, "have the permissions that this release of ecsodus needs")
	}
	if !slices.Contains(strings.Fields(roles.parameter(callers)), s.principal) {
		changes = append(changes, "trust "+s.principal+" too")
	}
	switch {
	case roles.absent():
		return fmt.Sprintf("Create %s: "+contents, subject, s.principal)
	case roles.dead():
		return fmt.Sprintf("Delete %s, which is %s, and create it again: "+contents, subject, roles.StackStatus, s.principal)
	case roles.busy():
		return fmt.Sprintf("Wait for %s, which is %s, and see that it ends with "+contents, subject, roles.StackStatus, s.principal)
	case len(changes) == 0:
		return ""
	case roles.parameter(workflowAccount) != "":
		subject += ", which the workflow in account " + roles.parameter(workflowAccount) + " also uses"
	}
	return fmt.Sprintf("Update %s, so that its roles %s.", subject, strings.Join(changes, " and "))
}

// deployRoles takes the stack from whatever state it is in to the one that is needed. It deploys once at most.
func (s *session) deployRoles(ctx context.Context) error {
	roles, err := s.findRoles(ctx)
	placed := s.placed(roles)
	for deleted, deployed := false, false; err == nil && s.needs(roles) != ""; {
		switch refusal := s.refuse(roles); {
		case refusal != nil:
			return refusal
		case roles.busy():
			err = resume.Wait(ctx, time.Second)
		case deployed || deleted && roles.dead() || roles.StackStatus == types.StackStatusUpdateRollbackFailed:
			return s.failure(ctx, roles)
		case roles.dead():
			deleted = true
			_, err = s.stacks(roles.region).DeleteStack(ctx, &cloudformation.DeleteStackInput{StackName: roles.StackId})
		default:
			deployed, err = true, s.deploy(ctx, roles, placed)
		}
		if err == nil {
			roles, err = s.describe(ctx, roles.region, RolesStack)
		}
	}
	return err
}

// deploy changes no parameter of a stack that exists but its callers. One that this release does not know fails the update.
func (s *session) deploy(ctx context.Context, roles stack, placed map[string]string) (err error) {
	trusted := slices.Compact(slices.Sorted(strings.FieldsSeq(roles.parameter(callers) + " " + s.principal)))
	parameters := []types.Parameter{{ParameterKey: new(callers), ParameterValue: new(strings.Join(trusted, " "))}}
	for _, had := range roles.Parameters {
		if aws.ToString(had.ParameterKey) != callers {
			parameters = append(parameters, types.Parameter{ParameterKey: had.ParameterKey, UsePreviousValue: new(true)})
		}
	}
	client, named := s.stacks(roles.region), []types.Capability{types.CapabilityCapabilityNamedIam}
	if roles.absent() {
		for key, value := range placed {
			parameters = append(parameters, types.Parameter{ParameterKey: &key, ParameterValue: &value})
		}
		_, err = client.CreateStack(ctx, &cloudformation.CreateStackInput{StackName: new(RolesStack), TemplateBody: new(Template()), Parameters: parameters, Capabilities: named})
	} else {
		_, err = client.UpdateStack(ctx, &cloudformation.UpdateStackInput{StackName: roles.StackId, TemplateBody: new(Template()), Parameters: parameters, Capabilities: named})
	}
	return err
}

// failure gives the first reason of the stack's last operation, and the next step.
func (s *session) failure(ctx context.Context, roles stack) error {
	reason, next := "someone else changed it meanwhile", "Run the same command again"
	if events, err := s.stacks(roles.region).DescribeStackEvents(ctx, &cloudformation.DescribeStackEventsInput{StackName: new(RolesStack)}); err == nil {
		for _, event := range events.StackEvents { // The newest is first.
			said := aws.ToString(event.ResourceStatusReason)
			if said == "User Initiated" {
				break
			}
			if strings.HasSuffix(string(event.ResourceStatus), "_FAILED") && !strings.HasSuffix(said, "cancelled") {
				reason = said
			}
		}
	} else {
		reason = "its events, which say why, could not be read: " + err.Error()
	}
	switch {
	case roles.StackStatus == types.StackStatusUpdateRollbackFailed:
		next = "As an administrator, run `aws cloudformation continue-update-rollback --stack-name " + RolesStack + " --region " + roles.region + "`, and then the same command"
	case strings.Contains(reason, "not authorized"):
		next = toCreate
	case strings.Contains(reason, "ACLSizePerRole"):
		next = "The roles can trust no more callers. Take those that are done out of the stack's parameter " + callers + ", and run the same command"
	}
	return fmt.Errorf("it is %s in %s: %s\n  %s", cmp.Or(roles.StackStatus, "gone"), roles.region, reason, next)
}
