package main

import (
	"slices"

	cdk "github.com/aws/aws-cdk-go/awscdk/v2"
	iam "github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"

	"ecsodus/pkg/hosted"
	"ecsodus/pkg/phase"
	"ecsodus/pkg/run"
)

// peoplePolicies adds the policies to attach to the people who use the CLI. The operator's cannot approve.
func (s *workflowStack) peoplePolicies() {
	s.managedPolicy("operator", "Start, watch, stop and download ecsodus runs", append(s.artefactAccess(list(phase.Artefact("*"), run.TallyKey("*", "*")), list(run.UploadKey("*"))),
		allow(list("lambda:InvokeFunction"), list(*s.functions["doctor"].FunctionArn())),
		allow(list("states:StartExecution", "states:ListExecutions"), list(ownARN("states", "stateMachine:"+machineName))),
		allow(list("states:DescribeExecution", "states:GetExecutionHistory", "states:StopExecution"), executionARNs()),
	))
	// Whoever may write a vote or the decision could meet a quorum alone, so where there is one, only the links' function may.
	answers := list(*s.artefacts.ArnForObjects(jsii.String(phase.Artefact(run.ObjectionsFolder("*") + "/*"))))
	for _, name := range list(run.VotesFolder("*")+"/*", run.DecisionFile("*")) {
		objects := s.artefacts.ArnForObjects(jsii.String(phase.Artefact(name)))
		answers = append(answers, *choice(s.parameters.oneApproves, objects, cdk.Aws_NO_VALUE()))
	}
	s.managedPolicy("approver", "Approve and reject ecsodus runs with the CLI", append(s.artefactAccess(list(phase.Artefact("*"), run.TokensFolder+"/*"), nil),
		slices.Concat(s.statements(hosted.WakeExecutions), s.statements(hosted.DescribeExecutions),
			[]iam.PolicyStatement{
				allow(list("s3:PutObject"), answers),
				// To have a rejection that came too late mailed to the operators.
				allow(list("lambda:InvokeFunction"), list(*s.functions["decide"].FunctionArn())),
			})...,
	))
}

func (s *workflowStack) managedPolicy(name, description string, statements []iam.PolicyStatement) {
	findWorkflow := allow(list("cloudformation:DescribeStacks"), list(*cdk.Aws_STACK_ID()))
	policy := iam.NewManagedPolicy(s.Stack, jsii.String(name+"-policy"), &iam.ManagedPolicyProps{
		ManagedPolicyName: jsii.String("ecsodus-" + name),
		Description:       &description,
		Document:          document(append(statements, findWorkflow)),
	})
	suppress(policy, "IAM5", "Each wildcard stands for a run's name. states:SendTaskSuccess names no resource.")
}
