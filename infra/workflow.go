package main

import (
	cdk "github.com/aws/aws-cdk-go/awscdk/v2"
	apigw "github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	integrations "github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2integrations"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseventstargets"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	"github.com/aws/jsii-runtime-go"

	"ecsodus/pkg/approval"
	"ecsodus/pkg/hosted"
	"ecsodus/pkg/run"
	"ecsodus/workflow"
)

// machineName is fixed, so that policies can name the state machine without depending on it.
const machineName = "ecsodus"

type workflowStack struct {
	cdk.Stack
	assets     assets
	parameters parameters
	artefacts  awss3.Bucket
	state      awss3.Bucket
	// ownState is the bucket that a run may name as its stateBucket: the workflow's own if none is set.
	ownState  string
	functions map[string]awslambda.Function
	// roles has each function's and the build's.
	roles   map[string]awsiam.Role
	notices awssns.Topic
	// buildSource is the ARN of the build's binary.
	buildSource string
}

func newWorkflowStack(app cdk.App, assets assets) {
	s := &workflowStack{assets: assets, functions: map[string]awslambda.Function{}, roles: map[string]awsiam.Role{}}
	s.Stack = cdk.NewStack(app, jsii.String(run.WorkflowStack), &cdk.StackProps{
		Description: jsii.String("ecsodus: the workflow that moves AWS Copilot apps to Terraform in place"),
	})
	s.parameters = s.newParameters()

	s.artefacts = s.bucket("Artefacts")
	// Saved plans hold values from the state, and are of no use once their run is over.
	s.expire(run.BuildsFolder, days(30))
	// A run copies what it was handed among its own artefacts.
	s.expire(run.UploadsFolder, days(30))
	// Saved progress is believed for half an hour.
	s.expire(run.ProgressFolder, days(1))
	// A tally is written again at each pass of its step.
	s.expire(run.TalliesFolder, nil)
	s.state = s.bucket("State")
	s.ownState = *choice(s.parameters.hasOwnState, s.parameters.ownState, s.state.BucketName())

	s.notices = s.noticesTopic()
	for _, f := range hosted.Functions() {
		s.functions[f.Name] = s.function(f)
	}
	approvalURL := s.endpoint()
	s.functions["ask"].AddEnvironment(jsii.String(run.EnvApprovalURL), approvalURL, nil)
	machine := s.stateMachine()
	s.watchForAborts(machine)
	s.alarmOnFailures(machine)
	s.peoplePolicies()
	s.publishWithoutASender()
	s.limitStates()
	s.placeRoles()

	s.output(run.OutputStateMachine, machine.StateMachineArn())
	s.output(run.OutputArtefactBucket, s.artefacts.BucketName())
	s.output(run.OutputStateBucket, s.state.BucketName())
	s.output("ApprovalUrl", approvalURL)
}

func (s *workflowStack) output(name string, value *string) {
	cdk.NewCfnOutput(s.Stack, &name, &cdk.CfnOutputProps{Value: value})
}

func (s *workflowStack) bucket(id string) awss3.Bucket {
	bucket := awss3.NewBucket(s.Stack, &id, &awss3.BucketProps{
		Versioned:         jsii.Bool(true),
		Encryption:        awss3.BucketEncryption_S3_MANAGED,
		BlockPublicAccess: awss3.BlockPublicAccess_BLOCK_ALL(),
		ObjectOwnership:   awss3.ObjectOwnership_BUCKET_OWNER_ENFORCED,
		EnforceSSL:        jsii.Bool(true),
		RemovalPolicy:     cdk.RemovalPolicy_RETAIN,
	})
	suppress(bucket, "S1", "Versioning keeps every write. Access logs would need a further bucket that outlives the stack.")
	return bucket
}

// expire deletes the old versions in a folder of the artefact bucket after a day, and its objects after a time, if one is given.
func (s *workflowStack) expire(folder string, after cdk.Duration) {
	s.artefacts.AddLifecycleRule(&awss3.LifecycleRule{Id: &folder, Prefix: jsii.String(folder + "/"), Expiration: after, NoncurrentVersionExpiration: days(1)})
}

func days(n float64) cdk.Duration { return cdk.Duration_Days(&n) }

func (s *workflowStack) logGroup(id string) awslogs.LogGroup {
	return awslogs.NewLogGroup(s.Stack, jsii.String(id+"-logs"), &awslogs.LogGroupProps{
		Retention:     awslogs.RetentionDays_SIX_MONTHS,
		RemovalPolicy: cdk.RemovalPolicy_DESTROY,
	})
}

func (s *workflowStack) endpoint() *string {
	api := apigw.NewHttpApi(s.Stack, jsii.String("Approvals"), &apigw.HttpApiProps{
		ApiName: jsii.String("ecsodus-approvals"), CreateDefaultStage: jsii.Bool(false),
	})
	api.AddStage(jsii.String("Stage"), &apigw.HttpStageOptions{
		AutoDeploy: jsii.Bool(true),
		Throttle:   &apigw.ThrottleSettings{RateLimit: jsii.Number(5), BurstLimit: jsii.Number(20)},
	})
	api.AddRoutes(&apigw.AddRoutesOptions{
		Path:        jsii.String(approval.LinkPath + "{link+}"),
		Methods:     &[]apigw.HttpMethod{apigw.HttpMethod_GET, apigw.HttpMethod_HEAD, apigw.HttpMethod_POST},
		Integration: integrations.NewHttpLambdaIntegration(jsii.String("decide"), s.functions["decide"], nil),
	})
	suppress(api, "APIG1", "The path of a request is an approver's secret link, which must appear in no log.")
	suppress(api, "APIG4", "The random, personal link is the authorization: approvers need no AWS sign-in.")
	return api.ApiEndpoint()
}

func (s *workflowStack) stateMachine() sfn.StateMachine {
	definition := workflow.Define(s.Stack, s.functions, s.buildProject())
	machine := sfn.NewStateMachine(s.Stack, jsii.String("Machine"), &sfn.StateMachineProps{
		StateMachineName: jsii.String(machineName),
		DefinitionBody:   sfn.DefinitionBody_FromChainable(definition),
	})
	// CDK lists the role there too, which the machine refers to already, and cfn-lint objects.
	policy := cfnResource(machine.Role().Node().FindChild(jsii.String("DefaultPolicy")))
	cfnResource(machine).AddOverride(jsii.String("DependsOn"), list(*s.GetLogicalId(policy)))
	suppress(machine, "SF1", "A Standard workflow keeps its history, and each run's artefacts are its lasting record.")
	suppress(machine, "SF2", "One execution takes days and makes no calls that a trace would explain.")
	suppress(machine, "IAM5", "CDK grants each function's versions along with the function.")
	return machine
}

// watchForAborts gives an ending to the executions that never reach their own.
func (s *workflowStack) watchForAborts(machine sfn.StateMachine) {
	awsevents.NewRule(s.Stack, jsii.String("Aborts"), &awsevents.RuleProps{
		EventPattern: statusChanges(machine, map[string]any{"status": list("ABORTED", "TIMED_OUT", "FAILED")}),
		Targets:      &[]awsevents.IRuleTarget{awseventstargets.NewLambdaFunction(s.functions["aborted"], nil)},
	})
}

// statusChanges matches the events of the machine's executions that have this detail.
func statusChanges(machine sfn.StateMachine, detail map[string]any) *awsevents.EventPattern {
	detail["stateMachineArn"] = list(*machine.StateMachineArn())
	return &awsevents.EventPattern{Source: jsii.Strings("aws.states"), DetailType: jsii.Strings("Step Functions Execution Status Change"), Detail: &detail}
}
