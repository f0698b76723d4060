package main

import (
	cdk "github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"ecsodus/pkg/setup"
)

// parameters are set when the workflow is deployed. No execution's input can change them.
type parameters struct {
	approvers, sender, approvalSeconds, pollSeconds, ownState *string
	requiredApprovals, operators                              *string
	apps, boundary, rolePath                                  *string
	hasOwnState, oneApproves, hasApps, noSender               cdk.CfnCondition
}

const addressPattern = `[^@,\s]+@[^@,\s]+`

func (s *workflowStack) newParameters() parameters {
	const addresses = addressPattern + `(\s*,\s*` + addressPattern + `)*`
	shared := func(setting setup.Setting) *string {
		return s.parameter(setting.Name, setting.Description, cdk.CfnParameterProps{
			Default: setting.Default, AllowedPattern: &setting.Pattern, ConstraintDescription: &setting.Constraint, MaxLength: jsii.Number(setting.MaxLength),
		})
	}
	p := parameters{
		apps: shared(setup.Apps), boundary: shared(setup.Boundary), rolePath: shared(setup.RolePath),
		approvers: s.parameter("Approvers", "Who is asked to approve, and told how each run ends: addresses, with commas between them", cdk.CfnParameterProps{
			AllowedPattern:        jsii.String(addresses),
			ConstraintDescription: jsii.String("must be one or more addresses, with commas between them"),
		}),
		requiredApprovals: s.parameter("RequiredApprovals", "How many of the approvers must approve each request. One rejection ends the run", cdk.CfnParameterProps{
			Type: jsii.String("Number"), Default: 1, MinValue: jsii.Number(1),
		}),
		operators: s.parameter("Operators", "Who else is told how each run ends, and why it was rejected: addresses, with commas between them (optional)", cdk.CfnParameterProps{
			Default:               "",
			AllowedPattern:        jsii.String(`(` + addresses + `)?`),
			ConstraintDescription: jsii.String("must be empty, or addresses with commas between them"),
		}),
		sender: s.optionalAddress("Sender", "The address that mail comes from, which SES must have verified in this region. Without one, requests go through SNS"),
		// An execution lasts a year at most, and waits twice.
		approvalSeconds: s.parameter("ApprovalSeconds", "How long an approval waits before it stops the run", cdk.CfnParameterProps{
			Type: jsii.String("Number"), Default: 7 * 24 * 3600, MinValue: jsii.Number(1), MaxValue: jsii.Number(180 * 24 * 3600),
		}),
		pollSeconds: s.parameter("PollSeconds", "How long a step waits between looks at a stack or a backup", cdk.CfnParameterProps{
			Type: jsii.String("Number"), Default: 10, MinValue: jsii.Number(1), MaxValue: jsii.Number(60),
		}),
		ownState: s.parameter("OwnStateBucket", "A bucket of yours that a run may name with --state-bucket (optional)", cdk.CfnParameterProps{Default: ""}),
	}
	noSender, oneApproves := cdk.Fn_ConditionEquals(p.sender, ""), cdk.Fn_ConditionEquals(p.requiredApprovals, "1")
	p.hasOwnState, p.hasApps = s.given("HasOwnStateBucket", p.ownState), s.given("HasApps", p.apps)
	p.noSender, p.oneApproves = s.condition("HasNoSender", noSender), s.condition("OneApprovalIsEnough", oneApproves)
	cdk.NewCfnRule(s.Stack, jsii.String("SeveralApproveByMail"), &cdk.CfnRuleProps{RuleCondition: noSender}).AddAssertion(oneApproves,
		jsii.String("Only mailed links tell several approvers apart. Give a Sender, or set RequiredApprovals to 1"))
	return p
}

func (s *workflowStack) parameter(name, description string, props cdk.CfnParameterProps) *string {
	props.Description = &description
	return cdk.NewCfnParameter(s.Stack, &name, &props).ValueAsString()
}

func (s *workflowStack) optionalAddress(name, description string) *string {
	return s.parameter(name, description, cdk.CfnParameterProps{
		Default: "", AllowedPattern: jsii.String(`(` + addressPattern + `)?`), ConstraintDescription: jsii.String("must be one address, or empty"),
	})
}

func (s *workflowStack) condition(id string, expression cdk.ICfnConditionExpression) cdk.CfnCondition {
	return cdk.NewCfnCondition(s.Stack, &id, &cdk.CfnConditionProps{Expression: expression})
}

func (s *workflowStack) given(id string, parameter *string) cdk.CfnCondition {
	return s.condition(id, cdk.Fn_ConditionNot(cdk.Fn_ConditionEquals(parameter, "")))
}

func choice(condition cdk.CfnCondition, then, otherwise any) *string {
	return cdk.Fn_ConditionIf(condition.LogicalId(), then, otherwise).ToString()
}
